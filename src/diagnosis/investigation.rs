//! Adding to jobs what their scripts and their output show.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::disk::Disk;
use super::find::{Finder, Search};
use super::rules::Rules;
use super::scripts::Scripts;
use super::transcript::Transcript;
use super::{choose, scripts};
use crate::clock::Timestamp;
use crate::error::{Error, Result};
use crate::history::Source;
use crate::input::Context;
use crate::model::{Attempt, Job, JobOutput, Launch, Outcome, Workers};
use crate::selector::Ids;
use crate::sys;
use crate::units::Seconds;

/// The output of no more jobs than this is looked for.
const MOST_JOBS: usize = 400;
/// No controller remembers a job for longer.
const MEMORY_OF_CONTROLLER: Seconds = Seconds::DAY;

/// What the user has named.
#[derive(Debug, Default)]
pub struct Given {
    pub logs: Vec<PathBuf>,
    pub script: Option<PathBuf>,
}

/// The jobs are oldest first.
pub fn investigate(jobs: Vec<&mut Job>, given: &Given, source: &Source, cx: Context) -> Result<()> {
    for path in given.logs.iter().filter(|path| !path.is_dir()) {
        sys::open_regular(path, true).map_err(|error| Error::cannot_read(path.display(), error))?;
    }
    let is_only_job = jobs.len() == 1;
    // An earlier attempt may have left its errors in the same file.
    let is_worth_reading = |job: &Job| {
        job.last.outcome().is_failure() || (job.last.outcome() == Outcome::Success && job.earlier.is_empty())
    };
    let mut attempts: Vec<_> = jobs
        .into_iter()
        .rev()
        .map(|job| (is_worth_reading(job), &mut job.last))
        .filter(|(_, last)| !last.is_active())
        .collect();
    recall(attempts.iter_mut().map(|(_, attempt)| &mut **attempt).collect(), source, cx);
    add_scripts(attempts.iter_mut().map(|(_, attempt)| &mut **attempt), given, source, cx);

    let mut attempts: Vec<_> = attempts
        .into_iter()
        .filter(|(is_worth, attempt)| *is_worth && (is_only_job || has_run(attempt)))
        .map(|(_, attempt)| attempt)
        .collect();
    attempts.sort_by_key(|attempt| {
        (
            !matches!(attempt.outcome(), Outcome::Error | Outcome::Killed),
            attempt.outcome() == Outcome::Success,
        )
    });
    let left_out = attempts.split_off(attempts.len().min(MOST_JOBS));
    let has_read_any = read_outputs(attempts, given, is_only_job, source, cx)?;
    if has_read_any && !left_out.is_empty() {
        let failures = left_out.iter().filter(|attempt| attempt.outcome().is_failure()).count();
        let unread = format!("the others, of which {failures} failed");
        cx.console
            .warn(format_args!("the output of {MOST_JOBS} jobs was looked at, but not that of {unread}"));
    } else if !has_read_any && !given.logs.is_empty() && !is_only_job {
        cx.console
            .warn("no file that --log names has the id of one of these jobs in its name; give one job's id");
    }
    Ok(())
}

fn has_run(attempt: &Attempt) -> bool {
    attempt.count() == Some(1) && attempt.outcome() != Outcome::LaunchFailure
}

fn recall(mut attempts: Vec<&mut Attempt>, source: &Source, cx: Context) {
    let is_recent = |end: Timestamp| cx.environment.now < end.plus(MEMORY_OF_CONTROLLER);
    attempts.retain(|attempt| attempt.launch().stdout.is_none() && attempt.ended.is_some_and(is_recent));
    let numbers: BTreeSet<_> = attempts.iter().filter_map(|attempt| attempt.number()).take(MOST_JOBS).collect();
    let Some(scheduler) = source.live().filter(|_| !numbers.is_empty()) else { return };
    // Numbers are reused, so the time is part of the key.
    let recalled = scheduler.recall(&numbers, cx);
    let recalled: HashMap<_, _> = recalled.iter().map(|job| ((&job.id, job.submitted), job.launch())).collect();
    for attempt in attempts {
        if let Some(&more) = recalled.get(&(&attempt.id.clone(), attempt.submitted)) {
            attempt.detail_mut().launch = Some(attempt.launch().clone().or(more.clone()).into());
        }
    }
}

fn add_scripts<'a>(attempts: impl Iterator<Item = &'a mut Attempt>, given: &Given, source: &Source, cx: Context) {
    let mut scripts = Scripts {
        disk: Disk::of(source),
        is_hearsay: matches!(source, Source::Saved(..)),
        given: given.script.as_deref(),
        read: HashMap::default(),
    };
    // A scheduler is asked for one script at most.
    let mut kept = None;
    let is_one_submission = cx.query.ids.as_ref().and_then(Ids::only).is_some() && !cx.query.reused_ids;
    let mut last: Option<Arc<Launch>> = None;
    for attempt in attempts {
        let ask =
            || Some(scripts::parse(&source.live().filter(|_| is_one_submission)?.kept_script(attempt, cx)?, attempt));
        let script = scripts.of(attempt).or_else(|| kept.get_or_insert_with(ask).clone());
        let launch = Launch { script, ..attempt.launch().clone() };
        attempt.submitter().refine(&mut attempt.request, &launch);
        if launch.script.as_ref().is_some_and(|script| script.starts_ranks)
            || launch.command.as_deref().is_some_and(scripts::starts_ranks)
        {
            attempt.request.syntax.workers = Some(Workers::Ranks);
        }
        last = last.filter(|last| **last == launch).or(Some(launch.into()));
        attempt.detail_mut().launch.clone_from(&last);
    }
}

/// Returns whether any file was read.
fn read_outputs(
    attempts: Vec<&mut Attempt>,
    given: &Given,
    is_only_job: bool,
    source: &Source,
    cx: Context,
) -> Result<bool> {
    let mut finder = Finder {
        disk: Disk::of(source),
        is_hearsay: matches!(source, Source::Saved(..)),
        home: cx.environment.variable("HOME").map(Path::new).filter(|_| Disk::of(source) == Disk::Real),
        beside_script: given.script.as_deref().and_then(Path::parent),
        listings: HashMap::default(),
    };
    // Compiling the rules takes longer than most reports do.
    let mut rules = None;
    for attempt in attempts {
        let Search { files, mut output, folder } = if given.logs.is_empty() {
            finder.search(attempt)
        } else {
            finder.search_given(&given.logs, attempt, is_only_job)
        };
        if !files.is_empty() {
            let rules = match &mut rules {
                Some(rules) => rules,
                None => rules.insert(Rules::new(&cx.config.causes)?),
            };
            let transcripts: Vec<_> =
                files.into_iter().map(|(path, parts)| Transcript::new(path, &parts, rules)).collect();
            output = JobOutput {
                files: transcripts.iter().map(Transcript::tail).collect(),
                cause: choose::cause(attempt, &transcripts),
                looked_for: Vec::new(),
                ..output
            };
        }
        attempt.detail_mut().output = Some(output.into());
        if folder.is_some() && attempt.launch().folder.is_none() {
            attempt.detail_mut().launch = Some(Launch { folder, ..attempt.launch().clone() }.into());
        }
    }
    Ok(rules.is_some())
}
