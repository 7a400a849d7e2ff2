//! `--exit-code`, and the manual's tables: endings looked up by their code, with no job at hand.

use std::io::Write;

use serde::Serialize;

use super::options::{Format, Options};
use super::render::RenderOptions;
use super::wording::endings::{self, SchedulerWording};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::dialect::Reading;
use crate::model::{Dialect, Ending, Outcome, RequestSyntax, SCRIPT_SIGNALS};
use crate::output::json;
use crate::output::report::Block;
use crate::output::style::Tone;
use crate::scheduler::{Schedulers, shell};
use crate::text::{sentence, visible};

const LAST_NAMED_SIGNAL: i32 = 31;

/// One way to read a code.
#[derive(Serialize)]
pub struct CodeMeaning {
    pub code: String,
    meaning: String,
    action: String,
}

impl CodeMeaning {
    fn new(reading: Reading, wording: &SchedulerWording, config: &Config) -> Self {
        let ending = if wording.is_of_any() {
            reading.ending.with_deletions_hidden()
        } else {
            reading.ending
        };
        let mut meaning = endings::meaning(ending, wording, config);
        // It would only repeat the plain reading.
        meaning
            .doubt
            .take_if(|_| meaning.gist == shell::of_status(ending.status.unwrap_or(0)).gist);
        Self {
            code: reading.label,
            meaning: format!("the job {}", meaning.in_full()),
            action: meaning.action,
        }
    }

    pub fn sentences(&self) -> String {
        format!("{} {}", sentence(&self.meaning), sentence(&self.action))
    }
}

pub fn show(
    code: &str,
    options: &Options,
    schedulers: &Schedulers,
    render: RenderOptions,
    out: &mut dyn Write,
) -> Result<()> {
    let config = render.config;
    let chosen = schedulers
        .chosen(options.scheduler.as_deref(), config)
        .map(|scheduler| scheduler.dialects());
    let entries = look_up(&code.trim().to_uppercase(), chosen, &schedulers.dialects(), config);
    if entries.is_empty() {
        let examples = "137, 0:9, -11, SIGBUS, TIMEOUT or failed:26";
        return Err(Error::Usage(format!("--exit-code: '{code}' is not a code that jobstats knows; try {examples}")));
    }
    let written = match options.format {
        Format::Json => json::Array::write_all(out, entries),
        _ if render.width.is_some() => {
            let item = |entry: &CodeMeaning| {
                Block::Item(entry.code.clone(), Tone::Strong, vec![Block::text(entry.sentences())])
            };
            render.page().with_blocks(&Vec::from_iter(entries.iter().map(item))).write(out)
        }
        _ => entries
            .iter()
            .try_for_each(|entry| writeln!(out, "{}: {}", entry.code, visible(&entry.sentences()))),
    };
    written.map_err(Error::Output)
}

fn look_up(
    code: &str,
    chosen: Option<&[&'static dyn Dialect]>,
    all: &[&'static dyn Dialect],
    config: &Config,
) -> Vec<CodeMeaning> {
    let usual = match chosen.and_then(<[_]>::last) {
        Some(&dialect) => SchedulerWording::new(dialect, &RequestSyntax::default()),
        None => SchedulerWording::of_any(all),
    };
    if let Some(reading) = by_name(code) {
        return vec![CodeMeaning::new(reading, &usual, config)];
    }
    let in_dialects = |dialects: &[&'static dyn Dialect]| -> Vec<CodeMeaning> {
        dialects
            .iter()
            .flat_map(|&dialect| entries_of(dialect, dialect.readings(code), config))
            .collect()
    };
    let mut entries = Vec::from_iter(by_status(code).map(|reading| CodeMeaning::new(reading, &usual, config)));
    let mut of_dialects = in_dialects(chosen.unwrap_or(all));
    if entries.is_empty() && of_dialects.is_empty() {
        of_dialects = in_dialects(all);
    }
    of_dialects.retain(|entry| entries.iter().all(|plain| plain.meaning != entry.meaning));
    entries.append(&mut of_dialects);
    entries
}

fn entries_of(dialect: &'static dyn Dialect, readings: Vec<Reading>, config: &Config) -> Vec<CodeMeaning> {
    let wording = SchedulerWording::new(dialect, &RequestSyntax::default());
    readings.into_iter().map(|reading| CodeMeaning::new(reading, &wording, config)).collect()
}

fn by_status(code: &str) -> Option<Reading> {
    let status = code
        .parse()
        .ok()
        .filter(|status| (0..=255).contains(status) || SCRIPT_SIGNALS.contains(status))?;
    Some(Reading { label: code.into(), ending: Ending::of_status(status) })
}

/// For `--state`: by an outcome's own name, its STATUS word, or a scheduler's state.
pub fn outcomes_named(name: &str, schedulers: &Schedulers) -> Vec<Outcome> {
    let name = name.trim().to_uppercase().replace(['-', ' '], "_");
    let all = [Outcome::Success, Outcome::Running, Outcome::Pending, Outcome::Held]
        .into_iter()
        .chain(Outcome::FAILURES);
    let mut outcomes: Vec<_> = all
        .filter(|outcome| outcome.status_word() == Some(&name) || outcome.key().eq_ignore_ascii_case(&name))
        .collect();
    if outcomes.is_empty() && !name.contains(char::is_numeric) {
        outcomes.extend(
            schedulers
                .dialects()
                .into_iter()
                .flat_map(|dialect| dialect.readings(&name))
                .map(|reading| reading.ending.outcome),
        );
    }
    outcomes
}

/// An outcome, a STATUS word or a signal.
fn by_name(code: &str) -> Option<Reading> {
    let is_outcome =
        |outcome: &Outcome| outcome.status_word() == Some(code) || outcome.key().eq_ignore_ascii_case(code);
    if let Some(outcome) = [Outcome::Success].into_iter().chain(Outcome::FAILURES).find(is_outcome) {
        return Some(Reading { label: code.into(), ending: Ending::new(outcome, None) });
    }
    let is_signal = |&number: &i32| [code.into(), format!("SIG{code}")].contains(&shell::signal_name(number));
    let status = 128 + (1..=shell::LAST_SIGNAL).find(is_signal)?;
    Some(Reading { label: format!("{code} (status {status})"), ending: Ending::of_status(status) })
}

/// Titled lists of codes and their meanings.
pub fn tables(schedulers: &Schedulers) -> Vec<(&'static str, Vec<CodeMeaning>)> {
    let config = Config::default();
    let dialects = schedulers.dialects();
    let any = SchedulerWording::of_any(&dialects);
    let of_status = |status: i32| {
        CodeMeaning::new(Reading { label: status.to_string(), ending: Ending::of_status(status) }, &any, &config)
    };
    let mut tables = vec![
        ("Exit statuses", shell::STATUSES.iter().map(|(status, _)| of_status(*status)).collect()),
        ("Signals", (1..=LAST_NAMED_SIGNAL).map(|signal| of_status(128 + signal)).collect()),
    ];
    for dialect in dialects {
        let table = dialect.code_table();
        let wording = SchedulerWording::new(dialect, &RequestSyntax::default());
        let entry = |reading: Reading| {
            // The code is in the margin already.
            let meaning = endings::meaning(reading.ending, &wording, &config);
            CodeMeaning {
                code: reading.label,
                meaning: format!("the job {}", meaning.of_one()),
                action: meaning.action,
            }
        };
        tables.push((table.title, table.rows.into_iter().map(entry).collect()));
    }
    tables
}
