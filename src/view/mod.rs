//! The views. Each has a file or a folder, with what it asks the history for, what it says, and its JSON.

mod active;
mod by_id;
mod check;
mod columns;
pub mod exit_code;
mod explain;
mod failed_tasks;
mod footnotes;
mod history_page;
mod list;
mod log_alone;
mod options;
mod render;
mod report_writer;
mod rerun;
mod rows;
mod session;
mod sort;
mod summary;
mod tune;
pub mod wait;
mod wording;

use std::io::Write;
use std::path::PathBuf;

use crate::config::Config;
use crate::console::Console;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::history;
use crate::history::{Copies, Source};
use crate::input::Context;
use crate::query::{Depth, Query};
use crate::scheduler::Schedulers;
use crate::selector::{Ids, Selector};
pub use render::RenderOptions;
use session::Session;

pub use columns::{Column, ColumnChoice};
pub use options::{ColorChoice, Format, Options, View};
pub use sort::Sort;
pub use summary::is_column as is_column_of_summary;

pub fn show(
    options: &Options,
    schedulers: &Schedulers,
    config: &Config,
    console: &Console,
    environment: &Environment,
    copies: &Copies,
    out: &mut dyn Write,
) -> Result<()> {
    let render = RenderOptions::new(options, config, environment);
    let show_logs = |paths: &[PathBuf], out: &mut dyn Write| {
        log_alone::show(&log_alone::read(paths, copies, render)?, options.format, render, out)
    };
    let logs = &options.given.logs;
    if options.has_only_logs() {
        return show_logs(logs, out);
    }
    let query = options.query(config, environment)?;
    let cx = Context { config, console, environment, query: &query };
    let source = source(options, schedulers, copies, cx);
    if !options.scripts.is_empty() {
        return check::show(options, schedulers, source.ok().as_ref(), cx, render, out);
    }
    if let Err(error) = &source
        && options.suits_a_log()
        && options.scheduler.is_none()
        && !logs.is_empty()
        && logs.iter().all(|path| !path.is_dir())
    {
        console.hint(error);
        return show_logs(logs, out);
    }
    match show_jobs(options, source, cx, render, out) {
        Err(error @ Error::NoRecords(_)) if options.suits_a_log() && options.files.len() == 1 => {
            let outputs = log_alone::read(&options.files, copies, render)?;
            // Of a job that the scheduler ended, the record tells more, and the refusal says how to get it.
            if outputs
                .iter()
                .all(|output| output.cause.as_ref().is_none_or(|cause| cause.is_the_schedulers))
            {
                return Err(error);
            }
            log_alone::show(&outputs, options.format, render, out)
        }
        shown => shown,
    }
}

fn show_jobs(
    options: &Options,
    source: Result<Source>,
    cx: Context,
    render: RenderOptions,
    out: &mut dyn Write,
) -> Result<()> {
    let mut of_last = None;
    let session = source.and_then(|source| {
        let query = if options.wants_last {
            of_last.insert(query_for_last(&source, cx)?)
        } else {
            cx.query
        };
        Ok(Session { options, source, cx: Context { query, ..cx }, render })
    });
    match options.view {
        View::List => list::show(&session?, out),
        View::Explain => explain::show(&session?, out),
        View::Summary => summary::show(&session?, out),
        View::Report => by_id::show(&session?, out),
        View::Rerun => rerun::show(&session?, out),
        View::Tune(manager) => tune::show(manager, &session?, out),
        View::Active => active::show(&session?, out),
        View::FailedTasks => failed_tasks::show(session, options.format, out),
    }
}

fn source<'a>(options: &'a Options, schedulers: &'a Schedulers, copies: &'a Copies, cx: Context) -> Result<Source<'a>> {
    Ok(if options.demo {
        Source::Demo(schedulers)
    } else if options.files.is_empty() {
        Source::Live(schedulers.connect(options.scheduler.as_deref(), cx)?)
    } else {
        Source::Saved(schedulers, &options.files, copies)
    })
}

/// The filters choose which job is the last, and have then done their work.
fn query_for_last(source: &Source, cx: Context) -> Result<Query> {
    let mut last = None;
    let query = &Query { limit: Some(1), depth: Depth::Outline, ..cx.query.clone() };
    history::attempts(source, Context { query, ..cx }, &mut |attempt| {
        last = attempt.number().map(Selector::whole);
        Ok(())
    })?;
    let ids = Ids::new(last).ok_or(Error::Failed("there is no last job: none has finished, or none matches".into()))?;
    Ok(Query {
        ids: Some(ids),
        filters: Vec::new(),
        limit: None,
        reused_ids: false,
        ..cx.query.clone()
    })
}
