//! The states and comments of unfinished jobs.

use super::attributes::{Attributes, parse_id};
use crate::input::dates::Zone;
use crate::model::{Attempt, Dependency, Ending, JobId, Outcome, Part, Reason, Resource, Waiting};
use crate::text::contains_any;
use crate::values::whole;

const STAGE_IN_FAILED: &str = "37";

pub fn describe(attempt: &mut Attempt, state: &str, attributes: &Attributes, zone: Zone) {
    let comment = attributes
        .get("comment")
        .filter(|comment| !comment.starts_with("Job Array Began") && !comment.starts_with("Job run at"));
    let lowered = comment.unwrap_or_default().to_lowercase();
    let holds = attributes.get("Hold_Types").unwrap_or_default();
    let has_dependency = !attempt.detail().dependencies.jobs.is_empty();
    let has_waiting_tasks = matches!(attempt.part(), Some(Part::Tasks(_)));
    let reason = match state {
        "R" | "E" | "B" if !has_waiting_tasks => {
            attempt.ending = Ending::new(Outcome::Running, None);
            return;
        }
        "S" | "U" => Reason::Suspended,
        "T" => Reason::Starting,
        "W" if attributes.get("substate") == Some(STAGE_IN_FAILED) => Reason::FailedStageIn,
        "W" => Reason::BeginTime,
        "B" if is_throttled(attributes) => Reason::ArrayLimit,
        "H" if lowered.contains("too many failed") => Reason::FailedTooOften,
        "H" if holds.contains('u') => Reason::UserHold,
        "H" if has_dependency && !lowered.starts_with("job held by") => Reason::Dependency,
        // Torque holds the tasks beyond an array's slot limit.
        "H" if holds.contains(['l', 'a']) => Reason::ArrayLimit,
        "H" => Reason::AdminHold,
        _ => why_queued(&lowered),
    };
    let given = if reason == Reason::FailedStageIn {
        attributes.get("stagein")
    } else {
        comment
    };
    let expected_start = attributes.time(&["estimated.start_time", "Execution_Time"], zone);
    attempt.set_waiting(Waiting { expected_start, ..Waiting::new(reason, given) });
}

/// Reads `afterok:41.head@head:42[].head,beforeok:45.head`.
pub fn dependencies(list: &str) -> Vec<Dependency> {
    let mut found = Vec::new();
    for (kind, ids) in list
        .split(',')
        .filter_map(|entry| entry.split_once(':'))
        .filter(|(kind, _)| kind.starts_with("after"))
    {
        // A server's name can have a port after a colon.
        let ids = ids.split(':').filter(|id| id.contains('.') || !ids.contains('.')).filter_map(parse_id);
        found.extend(ids.map(|id| Dependency {
            job: JobId::new(id.number, id.task()),
            kind: kind.into(),
            is_broken: false,
        }));
    }
    found
}

fn is_throttled(array: &Attributes) -> bool {
    let counts = array.get("array_state_count").unwrap_or_default().split(' ');
    let busy =
        counts.filter_map(|count| whole::<u64>(count.strip_prefix("Running:").or(count.strip_prefix("Exiting:"))?));
    array
        .get("max_run_subjobs")
        .and_then(whole)
        .is_some_and(|most: u64| busy.sum::<u64>() >= most)
}

fn why_queued(comment: &str) -> Reason {
    let says = |words: &[&str]| contains_any(comment, words);
    if says(&["can never run"]) {
        Reason::Impossible(resource_named_in(comment))
    } else if says(&["subjobs"]) && says(&["max", "limit"]) {
        Reason::ArrayLimit
    } else if says(&["limit"]) {
        Reason::UsageLimit
    } else if says(&["not enough free nodes"]) {
        Reason::NodesBusyOrDown
    } else if says(&["queue not started"]) {
        Reason::QueueStopped
    } else if says(&["insufficient amount", "not enough", "no available resources"]) {
        Reason::Resources
    } else if says(&["top job", "strict sorted order", "starving"]) {
        Reason::Priority
    } else if says(&["dedicated time", "offline", "confirmed reservation"]) {
        Reason::NodesUnavailable
    } else {
        Reason::Other
    }
}

fn resource_named_in(comment: &str) -> Resource {
    let names = [
        ("walltime", Resource::Time),
        ("mem", Resource::Memory),
        ("ncpus", Resource::Cores),
        ("ngpus", Resource::Gpus),
        ("total nodes", Resource::Nodes),
    ];
    names
        .into_iter()
        .find(|(name, _)| comment.contains(name))
        .map_or(Resource::Other, |(_, resource)| resource)
}
