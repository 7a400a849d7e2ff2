//! The opening of a report on one job: how it ended or stands, with the evidence, and what to do.

use crate::analysis::explanation::Explanation;
use crate::analysis::findings::{self, Finding, Sign};
use crate::analysis::limits::{Limit, may_have_met_a_limit, was_killed_far_from_limits};
use crate::config::Config;
use crate::model::{Attempt, Ending, Nuance, Outcome, Warning};
use crate::output::figures::{duration, or_unknown, percent, size};
use crate::output::grid::shorten;
use crate::text::{self, counted, visible};
use crate::view::wording::endings::{self, Speaker};
use crate::view::wording::waiting;

pub fn sentence(explanation: &Explanation) -> String {
    let job = &explanation.job.last;
    let subject = subject(job);
    let what = story_of(job.ending, job);
    let story = match job.outcome() {
        Outcome::Success if job.has(Warning::StepFailed) => {
            format!("reported success, but {}", failed_step(job).unwrap_or("one of its steps failed".into()))
        }
        Outcome::Success => format!("succeeded{}", after(job)),
        Outcome::Timeout if explanation.findings.contains(&Finding::Hang) => {
            format!("{what} and seems to have hung: it used almost no CPU in {}", or_unknown(job.usage.wall, duration))
        }
        Outcome::Timeout if job.ending.nuance.is_some() => what + &after(job),
        Outcome::Timeout => what + &time_against_limit(job).unwrap_or_else(|| after(job)),
        Outcome::OutOfMemory => what + &peak_against_limit(job).unwrap_or_else(|| after(job)),
        Outcome::Cancelled if job.ending.nuance == Some(Nuance::Dependency) => match job.detail().dependencies.broken()
        {
            Some(dependency) => format!(
                "was {}cancelled because it depended on {}",
                if job.ending.likely { "likely " } else { "" },
                waiting::broken(dependency)
            ),
            None => what,
        },
        Outcome::Cancelled => cancellation(job),
        _ if Sign::of(job) == Some(Sign::StepOutOfMemory) => {
            format!("failed: {}", failed_step(job).unwrap_or_default())
        }
        Outcome::Error | Outcome::Killed => {
            let step = failed_step(job).map_or(String::new(), |step| format!(" Before that, {step}."));
            return format!("{subject} {what}.{}{step}", distance_from_limits(job));
        }
        Outcome::Running => match job.usage.wall {
            Some(wall) => format!("is running, for {} so far", duration(wall)),
            None => "is running".into(),
        },
        Outcome::Pending => format!("is waiting: {}", waiting::sentence(job).unwrap_or_default()),
        Outcome::Held => format!("is blocked: {}", waiting::sentence(job).unwrap_or_default()),

        _ => what,
    };
    format!("{subject} {story}.")
}

pub fn action(explanation: &Explanation, config: &Config) -> Option<String> {
    let job = &explanation.job.last;
    let action = match job.outcome() {
        _ if explanation.findings.contains(&Finding::Hang) => {
            "look for what it waited on, such as input, a lock, the network or a lost MPI rank; more time is unlikely \
             to help"
                .into()
        }
        _ if explanation.findings.contains(&Finding::OutputBlamesMemory) => {
            format!("its output speaks of memory, so ask for more with {}", job.terms().memory)
        }
        Outcome::Success if job.has(Warning::StepFailed) => {
            "check its results, and put `set -e` in the script so that a failed step fails the job".into()
        }
        Outcome::Killed if job.ending.may_be_deletion && was_killed_far_from_limits(job) => {
            "if nobody deleted it, read its output, or ask support what happened on its node".into()
        }
        outcome if outcome.is_failure() || outcome == Outcome::Unknown => {
            endings::meaning_with(job.ending, Sign::of(job), &Speaker::of(job), config).action
        }
        _ => return waiting::action(job).map(Into::into),
    };
    Some(text::sentence(&action))
}

fn subject(job: &Attempt) -> String {
    let name = job
        .name
        .as_ref()
        .map_or(String::new(), |name| format!(" ({})", shorten(&visible(name), 40)));
    match (&job.id, job.count()) {
        // A finished record that tasks share can name more of them than it stands for.
        (Some(id), _) if id.is_array() && id.task().is_none() && !job.is_active() => {
            format!("Part of array {id}{name}")
        }
        (Some(id), Some(count @ 2..)) => format!("Array {id}{name}, in {},", counted(count, "task")),
        (Some(id), _) => format!("Job {id}{name}"),
        (None, _) => format!("The job{name}"),
    }
}

fn story_of(ending: Ending, job: &Attempt) -> String {
    endings::meaning(ending, &Speaker::of(job), &Config::default()).story()
}

fn after(job: &Attempt) -> String {
    job.usage.wall.map_or(String::new(), |wall| format!(" after {}", duration(wall)))
}

fn time_against_limit(job: &Attempt) -> Option<String> {
    Some(format!(
        ": it ran for {} against a limit of {}",
        duration(job.usage.wall?),
        duration(job.request.time?)
    ))
}

fn peak_against_limit(job: &Attempt) -> Option<String> {
    Some(format!(
        ": its recorded peak was {} against a limit of {}",
        size(job.memory_needed()?),
        size(job.request.memory?)
    ))
}

fn cancellation(job: &Attempt) -> String {
    let when = if job.usage.wall.is_some() { after(job) } else { " before it started".into() };
    let Some(who) = job.detail().cancelled_by.as_deref() else {
        return format!("was cancelled{when}; the record does not say by whom");
    };
    match who.split('@').next() {
        name if name == job.user.as_deref() => format!("was cancelled by its owner, {who},{when}"),
        Some("root") => format!("was cancelled by {who}, an administrator or the scheduler,{when}"),
        _ => format!("was cancelled by {who}{when}"),
    }
}

fn failed_step(job: &Attempt) -> Option<String> {
    let step = findings::failed_step(job)?;
    let name = step
        .name
        .as_ref()
        .map_or(String::new(), |name| format!(" ({})", shorten(&visible(name), 30)));
    Some(format!("step {}{name} {}", step.id, story_of(step.ending, job)))
}

/// For a kill that the record does not explain: what the figures rule out.
fn distance_from_limits(job: &Attempt) -> String {
    if !may_have_met_a_limit(job) {
        return String::new();
    }
    let share = |(limit, name): (Limit, &str)| Some(format!("{} of its {name}", percent(limit.share_used_by(job)?)));
    let known: Vec<_> = [(Limit::Time, "time"), (Limit::Memory, "memory")].into_iter().filter_map(share).collect();
    match (known.join(" and "), was_killed_far_from_limits(job)) {
        (used, _) if used.is_empty() => used,
        (used, true) if job.ending.may_be_deletion => {
            format!(" It had used only {used}, so a deletion is the likeliest.")
        }
        (used, true) => format!(" The record shows only {used} used, but it can miss a sudden rise in memory."),
        (used, false) => format!(" The record shows {used} used."),
    }
}
