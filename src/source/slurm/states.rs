//! Slurm's states and reasons. The state decides how a job ended; its exit code only adds to that.

use super::field::Field;
use super::row::Row;
use crate::job::{Ending, Outcome, Reason, Resource, Verdict};

/// `None` is a record that is no attempt: a job's earlier size, or its copy on another cluster.
const STATES: [(&str, Option<Outcome>); 24] = [
    ("COMPLETED", Some(Outcome::Success)),
    ("FAILED", Some(Outcome::Error)),
    ("CANCELLED", Some(Outcome::Cancelled)),
    ("TIMEOUT", Some(Outcome::Timeout)),
    ("OUT_OF_MEMORY", Some(Outcome::OutOfMemory)),
    ("NODE_FAIL", Some(Outcome::NodeFailure)),
    ("PREEMPTED", Some(Outcome::Preempted)),
    ("REQUEUED", Some(Outcome::Requeued)),
    ("BOOT_FAIL", Some(Outcome::NodeFailure)),
    ("DEADLINE", Some(Outcome::Timeout)),
    ("RUNNING", Some(Outcome::Running)),
    ("COMPLETING", Some(Outcome::Running)),
    ("SIGNALING", Some(Outcome::Running)),
    ("STAGE_OUT", Some(Outcome::Running)),
    ("CONFIGURING", Some(Outcome::Running)),
    ("PENDING", Some(Outcome::Pending)),
    ("SUSPENDED", Some(Outcome::Pending)),
    ("STOPPED", Some(Outcome::Pending)),
    ("REQUEUE_FED", Some(Outcome::Pending)),
    ("REQUEUE_HOLD", Some(Outcome::Held)),
    ("RESV_DEL_HOLD", Some(Outcome::Held)),
    ("SPECIAL_EXIT", Some(Outcome::Held)),
    ("RESIZING", None),
    ("REVOKED", None),
];

/// Reads `CANCELLED by 61001`, and `OUT_OF_ME+` from a narrow column.
fn lookup(text: &str) -> Option<(&'static str, Option<Outcome>)> {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let start = word.strip_suffix('+').filter(|start| start.len() >= 3);
    let is_it = |name: &str| {
        name.eq_ignore_ascii_case(word) || start.is_some_and(|start| name.starts_with(&start.to_uppercase()))
    };
    STATES.into_iter().find(|(name, _)| is_it(name)).filter(|(name, _)| rest.is_empty() || *name == "CANCELLED")
}

pub fn is_state(text: &str) -> bool {
    lookup(text).is_some()
}

pub fn is(row: &Row, states: &[&str]) -> bool {
    row.text(Field::State).and_then(lookup).is_some_and(|(name, _)| states.contains(&name))
}

/// `None` for a record that is no attempt.
pub fn ending(row: &Row, never_started: bool) -> Option<Ending> {
    let status = match row.exit(Field::ExitCode) {
        Some((0, signal @ 1..=64)) => Some(128 + signal),
        // 0:125 is a marker for memory, not a signal.
        other => other.map(|(status, _)| status),
    };
    let (state, outcome) = match row.text(Field::State).and_then(lookup) {
        Some((state, outcome)) => (state, outcome?),
        None if row.text(Field::End) == Some("Unknown") => {
            ("", if never_started { Outcome::Pending } else { Outcome::Running })
        }
        // With no state, 0:0 could as well be a timeout.
        None => ("", if status > Some(0) { Outcome::Error } else { Outcome::Unknown }),
    };
    let outcome = match outcome {
        Outcome::Error | Outcome::Timeout | Outcome::NodeFailure if never_started => Outcome::LaunchFailure,
        Outcome::Error if status.map(Outcome::of_status) == Some(Outcome::Killed) => Outcome::Killed,
        outcome => outcome,
    };
    let verdict = match state {
        "BOOT_FAIL" => Some(Verdict::BootFail),
        "DEADLINE" => Some(Verdict::Deadline),
        _ => None,
    };
    // A spreadsheet turns 0:125 into 02:05.
    let status = status.filter(|_| outcome != Outcome::OutOfMemory || row.exit(Field::ExitCode) != Some((2, 5)));
    Some(Ending { verdict, ..Ending::new(outcome, status) })
}

pub fn reason(given: &str) -> Reason {
    let code = given.split([',', ':']).next().unwrap_or_default();
    let has = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    let resource = || {
        let kinds = [
            ("Wall", Resource::Time),
            ("Time", Resource::Time),
            ("Minutes", Resource::Time),
            ("Mem", Resource::Memory),
            ("Cpu", Resource::Cores),
            ("GRES", Resource::Gpus),
            ("Node", Resource::Nodes),
        ];
        kinds.into_iter().find(|(part, _)| has(&[part])).map_or(Resource::Other, |(_, kind)| kind)
    };
    let is_a_limit = code.starts_with("QOS") || code.starts_with("Assoc") || code.starts_with("Max");
    match code {
        "Priority" => Reason::Priority,
        "Resources" => Reason::Resources,
        "JobArrayTaskLimit" => Reason::ArrayLimit,
        "Dependency" => Reason::Dependency,
        "DependencyNeverSatisfied" => Reason::DeadDependency,
        "BeginTime" => Reason::BeginTime,
        "Licenses" => Reason::Licenses,
        "Prolog" | "Cleaning" | "BurstBufferStageIn" => Reason::Starting,
        "JobHeldUser" | "job requeued in held state" => Reason::UserHold,
        "JobHeldAdmin" => Reason::AdminHold,
        "JobHoldMaxRequeue" => Reason::FailedLaunch,
        "InvalidAccount" | "InvalidQOS" | "QOSNotAllowed" | "AccountNotAllowed" | "ReservationDeleted"
        | "ReservationInvalid" => Reason::NotPermitted,
        "PartitionTimeLimit" | "PartitionNodeLimit" | "PartitionConfig" | "BadConstraints" | "MaxMemPerLimit" => {
            Reason::Impossible(resource())
        }
        "ReqNodeNotAvail" | "Reservation" | "PartitionDown" | "PartitionInactive" | "NodeDown" => {
            Reason::NodesUnavailable
        }
        _ if code.ends_with("requeued held") => Reason::FailedLaunch,
        _ if code.starts_with("Nodes required for job are DOWN") => Reason::NodesUnavailable,
        _ if is_a_limit
            && (code.starts_with("QOSMin") || has(&["PerJob"]) || (has(&["PerNode"]) && !has(&["PerUser"]))) =>
        {
            Reason::Impossible(resource())
        }
        _ if is_a_limit && (has(&["Grp", "PerUser", "PerAccount"]) || code.ends_with("Limit")) => Reason::UsageLimit,
        _ => Reason::Other,
    }
}
