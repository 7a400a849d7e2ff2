//! The views. Each has a file or a folder, with what it asks the history for, what it says, and its JSON.

mod active;
mod columns;
pub mod exit_code;
mod explain;
mod failed_tasks;
mod list;
mod options;
mod render;
mod report;
mod rows;
mod session;
mod summary;
mod wording;

use std::io::Write;

pub use columns::{Column, ColumnChoice};
pub use options::{ColorChoice, Format, Options, View};
use render::RenderOptions;
use session::Session;

use crate::config::Config;
use crate::console::Console;
use crate::environment::Environment;
use crate::error::Result;
use crate::history::Source;
use crate::input::Context;
use crate::scheduler::Schedulers;

pub fn show(
    options: &Options,
    schedulers: &Schedulers,
    config: &Config,
    console: &Console,
    environment: &Environment,
    out: &mut dyn Write,
) -> Result<()> {
    let query = options.query(config, environment)?;
    let cx = Context { config, console, environment, query: &query };
    let render = RenderOptions::new(options, config, environment);
    let session = source(options, schedulers, cx).map(|source| Session { options, source, cx, render });
    match options.view {
        View::List => list::show(&session?, out),
        View::Explain => explain::show(&session?, out),
        View::Summary => summary::show(&session?, out),
        View::Report => report::show(&session?, out),
        View::Active => active::show(&session?, out),
        View::FailedTasks => failed_tasks::show(session, options.format, out),
    }
}

fn source<'a>(options: &'a Options, schedulers: &'a Schedulers, cx: Context) -> Result<Source<'a>> {
    Ok(if options.demo {
        Source::Demo(schedulers)
    } else if options.files.is_empty() {
        Source::Live(schedulers.connect(options.scheduler.as_deref(), cx)?)
    } else {
        Source::Saved(schedulers, &options.files)
    })
}
