//! PBS's exit codes, states and comments.

use super::attributes::Attributes;
use crate::job::{Ending, Job, Outcome, Reason, Resource, Scheduler, Verdict, Waiting};
use crate::source::values::Zone;

pub fn judge(job: &mut Job, attributes: &Attributes) {
    let (status, comment) = (attributes.exit_status(), attributes.get("comment").unwrap_or_default());
    let has_run = job.usage.wall.is_some() || job.started.is_some();
    let exceeded = comment.split_once("exceeded resource ").map_or("", |(_, resource)| resource);
    let outcome = match status {
        Some(code @ ..0) => of_negative(code, job.scheduler),
        // Torque can log a job that never ran with a status of 0.
        _ if !has_run => Outcome::LaunchFailure,
        _ if exceeded.starts_with("walltime") => Outcome::Timeout,
        _ if exceeded.starts_with("mem") || exceeded.starts_with("vmem") => Outcome::OutOfMemory,
        Some(257..=320) => Outcome::Killed,
        Some(status) => Outcome::of_status(status),
        None => Outcome::Error,
    };
    let passed_cpu_limit =
        matches!((job.scheduler, status), (Scheduler::Torque, Some(-12)) | (Scheduler::OpenPbs, Some(-28)));
    job.ending = Ending { verdict: passed_cpu_limit.then_some(Verdict::CpuLimit), ..Ending::new(outcome, status) };
    if status > Some(0) {
        job.infer_limit();
    }
    let was_deleted = comment.contains("and terminated") || attributes.get("substate") == Some("91");
    if was_deleted && matches!(job.outcome(), Outcome::Killed | Outcome::Error | Outcome::LaunchFailure) {
        job.ending = Ending::new(Outcome::Cancelled, status);
        job.detail_mut().cancelled_by =
            comment.split_once("terminated by ").and_then(|(_, by)| by.split(' ').next()).map(Into::into);
    }
}

fn of_negative(code: i32, scheduler: Scheduler) -> Outcome {
    match (scheduler == Scheduler::Torque, code) {
        (_, -6..=-4) | (false, -14 | -20) => Outcome::NodeFailure,
        (true, -10) | (false, -26 | -27) => Outcome::OutOfMemory,
        (true, -11 | -12) | (false, -28 | -29) => Outcome::Timeout,
        (false, -11 | -15 | -18) => Outcome::Requeued,
        (false, -12 | -19 | -24 | -25) => Outcome::Killed,
        _ => Outcome::LaunchFailure,
    }
}

pub fn describe_unfinished(job: &mut Job, state: &str, attributes: &Attributes, zone: Zone) {
    let (comment, holds) = (attributes.get("comment"), attributes.get("Hold_Types").unwrap_or_default());
    let lowered = comment.unwrap_or_default().to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| lowered.contains(word));
    let depend = attributes.get("depend").filter(|depend| depend.contains("after"));
    let has_waiting_tasks = matches!(job.id.as_ref().map(|id| &id.part), Some(crate::job::Part::Tasks(_)));
    let reason = match state {
        "R" | "E" | "B" if !has_waiting_tasks => {
            job.ending = Ending::new(Outcome::Running, None);
            return;
        }
        "S" | "U" => Reason::Suspended,
        "T" => Reason::Starting,
        "W" => Reason::BeginTime,
        "H" if says(&["too many failed"]) => Reason::FailedLaunch,
        "H" if holds.contains('u') => Reason::UserHold,
        "H" if depend.is_some() => Reason::Dependency,
        // Torque holds the tasks beyond an array's slot limit.
        "H" if holds.contains(['l', 'a']) => Reason::ArrayLimit,
        "H" => Reason::AdminHold,
        _ if says(&["can never run"]) => {
            let named = [
                ("walltime", Resource::Time),
                ("mem", Resource::Memory),
                ("ncpus", Resource::Cores),
                ("ngpus", Resource::Gpus),
            ];
            Reason::Impossible(
                named.into_iter().find(|(word, _)| says(&[word])).map_or(Resource::Other, |(_, resource)| resource),
            )
        }
        _ if says(&["subjobs"]) && says(&["max", "limit"]) => Reason::ArrayLimit,
        _ if says(&["limit"]) => Reason::UsageLimit,
        _ if says(&["insufficient amount", "not enough", "no available resources"]) => Reason::Resources,
        _ if says(&["top job", "strict ordering", "starving"]) => Reason::Priority,
        _ if says(&["dedicated time", "queue not started", "offline", "reservation conflict"]) => {
            Reason::NodesUnavailable
        }
        _ => Reason::Other,
    };
    let given = if reason == Reason::Dependency { depend } else { comment };
    let expected_start = attributes.time(&["estimated.start_time", "Execution_Time"], zone);
    job.set_waiting(Waiting { reason, given: given.map(Into::into), expected_start });
}
