//! The states and comments of unfinished jobs.

use super::attributes::Attributes;
use crate::input::dates::Zone;
use crate::model::{Attempt, Ending, Outcome, Part, Reason, Resource, Waiting};
use crate::text::contains_any;

pub fn describe(attempt: &mut Attempt, state: &str, attributes: &Attributes, zone: Zone) {
    let comment = attributes.get("comment");
    let lowered = comment.unwrap_or_default().to_lowercase();
    let holds = attributes.get("Hold_Types").unwrap_or_default();
    let depend = attributes.get("depend").filter(|depend| depend.contains("after"));
    let has_waiting_tasks = matches!(attempt.part(), Some(Part::Tasks(_)));
    let reason = match state {
        "R" | "E" | "B" if !has_waiting_tasks => {
            attempt.ending = Ending::new(Outcome::Running, None);
            return;
        }
        "S" | "U" => Reason::Suspended,
        "T" => Reason::Starting,
        "W" => Reason::BeginTime,
        "H" if lowered.contains("too many failed") => Reason::FailedLaunch,
        "H" if holds.contains('u') => Reason::UserHold,
        "H" if depend.is_some() => Reason::Dependency,
        // Torque holds the tasks beyond an array's slot limit.
        "H" if holds.contains(['l', 'a']) => Reason::ArrayLimit,
        "H" => Reason::AdminHold,
        _ => why_queued(&lowered),
    };
    let given = if reason == Reason::Dependency { depend } else { comment };
    let expected_start = attributes.time(&["estimated.start_time", "Execution_Time"], zone);
    attempt.set_waiting(Waiting { expected_start, ..Waiting::new(reason, given) });
}

fn why_queued(comment: &str) -> Reason {
    let says = |words: &[&str]| contains_any(comment, words);
    if says(&["can never run"]) {
        Reason::Impossible(resource_named_in(comment))
    } else if says(&["subjobs"]) && says(&["max", "limit"]) {
        Reason::ArrayLimit
    } else if says(&["limit"]) {
        Reason::UsageLimit
    } else if says(&["insufficient amount", "not enough", "no available resources"]) {
        Reason::Resources
    } else if says(&["top job", "strict ordering", "starving"]) {
        Reason::Priority
    } else if says(&["dedicated time", "queue not started", "offline", "reservation conflict"]) {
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
    ];
    names
        .into_iter()
        .find(|(name, _)| comment.contains(name))
        .map_or(Resource::Other, |(_, resource)| resource)
}
