//! The `jobstats` command. This library exists for its binary; `docs/architecture.md` is the map.

mod cli;
mod clock;
mod config;
mod console;
mod error;
mod job;
mod query;
mod render;
mod report;
mod source;
mod sys;
mod text;
mod units;
mod views;

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};

use cli::{Args, ColorChoice, Format, Invocation};
use clock::Timestamp;
use config::Config;
use console::Console;
use error::{Error, Result};
use render::wording::catalogue;
use render::{Look, json};
use source::{Context, Source};
use views::Views;

const USUAL_WIDTH: usize = 80;

/// Runs the command with these arguments, and returns its exit status. Notes and errors go to stderr.
pub fn run(arguments: impl IntoIterator<Item = OsString>, out: &mut dyn Write) -> u8 {
    let (mut console, mut out, now) = (Console::default(), BufWriter::with_capacity(64 * 1024, out), Timestamp::now());
    let result = cli::parse(arguments, now.local().date())
        .and_then(|invocation| perform(invocation, now, &mut console, &mut out));
    let flushed = out.flush().map_err(Error::Output);
    let status = match result.and(flushed) {
        Ok(()) => 0,
        Err(error) if error.status() == 0 => return 0,
        Err(error) => {
            console.warn(&error);
            error.status()
        }
    };
    console.print_notes();
    status
}

fn perform(invocation: Invocation, now: Timestamp, console: &mut Console, out: &mut dyn Write) -> Result<()> {
    match invocation {
        Invocation::Print(document) => out.write_all(document.text().as_bytes()).map_err(Error::Output),
        Invocation::InstallDocs(prefix) => {
            out.write_all(cli::docs::install(&prefix)?.as_bytes()).map_err(Error::Output)
        }
        Invocation::ExitCode(code, args) => explain_code(&code, &args, &config::load(console)?, out),
        Invocation::Show(args) => {
            (console.quiet, console.verbose) = (args.quiet, args.verbose);
            let (config, console) = (config::load(console)?, &*console);
            let mut work = || show(&args, &config, now, console, out);
            if io::stderr().is_terminal() && !args.quiet { console.with_progress(work) } else { work() }
        }
    }
}

fn show(args: &Args, config: &Config, now: Timestamp, console: &Console, out: &mut dyn Write) -> Result<()> {
    let query = args.query(config, now)?;
    let cx = Context { config, console, query: &query, now };
    let source = match &args.files[..] {
        _ if args.demo => Ok(Source::Demo),
        [] => Source::detect(args.scheduler, cx),
        files => Ok(Source::Saved(files.to_vec())),
    };
    let is_terminal = io::stdout().is_terminal();
    let look = Look { config, has_color: has_color(args.color, is_terminal), now };
    let fit = (args.fit || (config.fit && is_terminal)).then(|| sys::terminal_width().unwrap_or(USUAL_WIDTH));
    let result = source.and_then(|source| Views { args, source, cx, look, fit, is_terminal }.show(out));
    // An empty `sbatch --array=` would run the script as a plain job.
    if result.is_err() && args.view == cli::View::FailedTasks && args.format == Format::Text {
        writeln!(out, "{}", views::NO_TASKS).map_err(Error::Output)?;
    }
    result
}

fn has_color(choice: ColorChoice, is_terminal: bool) -> bool {
    match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto if sys::variable("NO_COLOR").is_some() => false,
        ColorChoice::Auto => is_terminal || sys::variable("CLICOLOR_FORCE").is_some_and(|value| value != "0"),
    }
}

fn explain_code(code: &str, args: &Args, config: &Config, out: &mut dyn Write) -> Result<()> {
    let readings = catalogue::look_up(code, args.scheduler.or(config.scheduler), config);
    if readings.is_empty() {
        return Err(Error::Usage(format!(
            "--exit-code: '{code}' is not a code that jobstats knows; try 137, 0:9, -11, SIGBUS, TIMEOUT or failed:26"
        )));
    }
    match args.format {
        Format::Json => json::Array::write_all(out, readings),
        _ => readings
            .iter()
            .try_for_each(|reading| writeln!(out, "{}: {}", reading.code, text::visible(&reading.sentences()))),
    }
    .map_err(Error::Output)
}
