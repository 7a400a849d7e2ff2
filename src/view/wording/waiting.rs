//! Why a job waits, whether that calls for action, and the command that mends it. jobstats never runs these.

use crate::model::dialect::Stuck;
use crate::model::{Attempt, Reason};
use crate::output::grid::shorten;

const NORMAL: &str = "This is normal; no action is needed.";
/// As many as fit on a line.
const MOST_IDS: usize = 8;

/// A few words for a table's cell, the reason in full, and what to do.
fn words(reason: Reason) -> (&'static str, &'static str, &'static str) {
    match reason {
        Reason::Priority => ("others are ahead", "jobs of higher priority are ahead of it", NORMAL),
        Reason::Resources => ("no room yet", "the resources that it asks for are in use", NORMAL),
        Reason::ArrayLimit => ("array is throttled", "the array is running as many tasks at once as it may", NORMAL),
        Reason::Dependency => ("waits for another job", "it depends on a job that has not finished", NORMAL),
        Reason::BeginTime => ("start time not reached", "it is not to start before a set time", NORMAL),
        Reason::UsageLimit => (
            "at a usage limit",
            "its user, group or account is at a limit",
            "It should start as other jobs end; if none is running, ask support.",
        ),
        Reason::NodesUnavailable => (
            "nodes are unavailable",
            "the nodes that it needs are down or reserved",
            "It should start when they return; a shorter time limit may fit before maintenance.",
        ),
        Reason::Licenses => ("waits for a licence", "the licences that it needs are in use", NORMAL),
        Reason::Starting => ("about to start", "its nodes are being prepared", NORMAL),
        Reason::Other => (
            "no reason given",
            "the scheduler gives no reason",
            "This is usual for a job that is simply in the queue.",
        ),
        Reason::Suspended => {
            ("suspended", "it was suspended, usually to make room for another job", "It should resume by itself.")
        }
        Reason::UserHold => ("held", "it is on hold", "It will not start until it is released:"),
        Reason::AdminHold => (
            "held by an administrator",
            "an administrator or the system has put it on hold",
            "Ask support why; they can release it with:",
        ),
        Reason::FailedLaunch => (
            "held after failed starts",
            "it failed to start, and was put on hold",
            "Check its paths, then release it:",
        ),
        Reason::DeadDependency => (
            "dependency cannot be met",
            "a job that it depends on did not end as required",
            "It will never start. Delete it, and resubmit when that job is mended:",
        ),
        Reason::ErrorState => {
            ("in the error state", "it is in the error state", "Mend the cause, then clear the error:")
        }
        Reason::NotPermitted => (
            "account or QOS refused",
            "its account, QOS or reservation cannot be used here",
            "Delete it, and resubmit with one that can:",
        ),
        Reason::Impossible(_) => (
            "request cannot be met",
            "no node, queue or account can give what it asks for",
            "It will never start as it is. Change the request, or delete it:",
        ),
    }
}

pub fn label(job: &Attempt) -> &str {
    let Some(waiting) = &job.detail().waiting else { return "-" };
    match &waiting.given {
        Some(given) if waiting.reason == Reason::Other => given,
        _ => words(waiting.reason).0,
    }
}

/// A reason that jobstats does not know is shown as it was given.
pub fn sentence(job: &Attempt) -> Option<String> {
    let waiting = job.detail().waiting.as_ref()?;
    Some(match &waiting.given {
        Some(given) if waiting.reason == Reason::Other => given.to_string(),
        Some(given) => format!("{} ({})", words(waiting.reason).1, shorten(given, 300)),
        None => words(waiting.reason).1.into(),
    })
}

pub fn action(job: &Attempt) -> Option<&'static str> {
    let waiting = job.detail().waiting.as_ref()?;
    Some(if waiting.reason == Reason::Other && waiting.given.is_some() {
        "These are the scheduler's own words."
    } else {
        words(waiting.reason).2
    })
}

/// For jobs that wait for the same reason. Capitals stand for what only the user can choose.
pub fn command(jobs: &[&Attempt]) -> Option<String> {
    let first = jobs.first()?;
    first.dialect.fix(&Stuck {
        ids: jobs.iter().take(MOST_IDS).filter_map(|job| job.id.as_ref()).collect(),
        reason: first.detail().waiting.as_ref()?.reason,
        syntax: &first.request.syntax,
    })
}
