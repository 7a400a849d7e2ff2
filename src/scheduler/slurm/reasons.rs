//! Why Slurm says that a job waits.

use crate::model::{Reason, Resource};
use crate::text::contains_any;

pub fn reason(given: &str) -> Reason {
    // scontrol writes the spaces as underscores.
    let given = &given.replace('_', " ");
    let code = given.split([',', ':']).next().unwrap_or_default();
    match code {
        "Priority" => Reason::Priority,
        "Resources" => Reason::Resources,
        _ if given.contains("May be reserved for other job") => Reason::Resources,
        _ if contains_any(given, &["not permitted", "not in group permitted"]) => Reason::NotPermitted,
        _ if given.starts_with("Reservation ") && contains_any(given, &["is invalid", "was deleted"]) => {
            Reason::NotPermitted
        }
        "JobArrayTaskLimit" => Reason::ArrayLimit,
        "Dependency" => Reason::Dependency,
        "DependencyNeverSatisfied" => Reason::DeadDependency,
        "BeginTime" => Reason::BeginTime,
        "Licenses" => Reason::Licenses,
        "Prolog" | "Cleaning" | "BurstBufferStageIn" => Reason::Starting,
        "JobHeldUser" | "job requeued in held state" => Reason::UserHold,
        "JobHeldAdmin" => Reason::AdminHold,
        "JobHoldMaxRequeue" => Reason::FailedTooOften,
        "InvalidAccount" | "InvalidQOS" | "QOSNotAllowed" | "AccountNotAllowed" => Reason::NotPermitted,
        "ReservationDeleted" | "ReservationInvalid" => Reason::NotPermitted,
        "PartitionTimeLimit" | "PartitionNodeLimit" | "PartitionConfig" | "BadConstraints" | "MaxMemPerLimit" => {
            Reason::Impossible(resource_named_in(code))
        }
        "Reservation" => Reason::Reservation,
        "ReqNodeNotAvail" | "NodeDown" => Reason::NodesUnavailable,
        "PartitionDown" | "PartitionInactive" => Reason::QueueStopped,
        _ if code.ends_with("requeued held") => Reason::FailedLaunch,
        _ if code.starts_with("Nodes required for job are DOWN") => Reason::NodesUnavailable,
        _ if ["QOS", "Assoc", "Max"].iter().any(|start| code.starts_with(start)) => of_limit(code),
        _ => Reason::Other,
    }
}

/// A limit on one job can never be met; one on a user's or a group's jobs together can, as they end.
fn of_limit(code: &str) -> Reason {
    let is_on_each_node = code.contains("PerNode") && !code.contains("PerUser");
    if code.starts_with("QOSMin") || code.contains("PerJob") || is_on_each_node {
        Reason::Impossible(resource_named_in(code))
    } else if code.contains("Grp") && !code.contains("Run") && contains_any(code, &["Minutes", "Wall"]) {
        Reason::BudgetSpent
    } else if contains_any(code, &["Grp", "PerUser", "PerAccount"]) || code.ends_with("Limit") {
        Reason::UsageLimit
    } else {
        Reason::Other
    }
}

fn resource_named_in(code: &str) -> Resource {
    let names = [
        ("Wall", Resource::Time),
        ("Time", Resource::Time),
        ("Minutes", Resource::Time),
        ("Mem", Resource::Memory),
        ("Cpu", Resource::Cores),
        ("GRES", Resource::Gpus),
        ("Node", Resource::Nodes),
    ];
    names
        .into_iter()
        .find(|(name, _)| code.contains(name))
        .map_or(Resource::Other, |(_, resource)| resource)
}
