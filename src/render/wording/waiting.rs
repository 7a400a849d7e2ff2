//! Why a job waits, whether that calls for action, and the command that mends it. jobstats never runs these.

use super::endings::Terms;
use crate::job::{Job, Reason, Resource, Scheduler};
use crate::render::grid::shorten;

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
        Reason::Other => {
            ("no reason given", "the scheduler gives no reason", "This is usual for a job that is simply in the queue.")
        }
        Reason::Suspended => {
            ("suspended", "it was suspended, usually to make room for another job", "It should resume by itself.")
        }
        Reason::UserHold => ("held", "it is on hold", "It will not start until it is released:"),
        Reason::AdminHold => (
            "held by an administrator",
            "an administrator or the system has put it on hold",
            "Ask support why; they can release it with:",
        ),
        Reason::FailedLaunch => {
            ("held after failed starts", "it failed to start, and was put on hold", "Check its paths, then release it:")
        }
        Reason::DeadDependency => (
            "dependency cannot be met",
            "a job that it depends on did not end as required",
            "It will never start. Delete it, and resubmit when that job is mended:",
        ),
        Reason::ErrorState => {
            ("in the error state", "it is in the error state, Eqw", "Mend the cause, then clear the error:")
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

pub fn label(job: &Job) -> &str {
    match &job.detail().waiting {
        Some(waiting) => {
            waiting.given.as_deref().filter(|_| waiting.reason == Reason::Other).unwrap_or(words(waiting.reason).0)
        }
        None => "-",
    }
}

/// A reason that jobstats does not know is shown as it was given.
pub fn sentence(job: &Job) -> Option<String> {
    let waiting = job.detail().waiting.as_ref()?;
    Some(match &waiting.given {
        Some(given) if waiting.reason == Reason::Other => given.to_string(),
        Some(given) => format!("{} ({})", words(waiting.reason).1, shorten(given, 300)),
        None => words(waiting.reason).1.into(),
    })
}

pub fn action(job: &Job) -> Option<&'static str> {
    let waiting = job.detail().waiting.as_ref()?;
    Some(if waiting.reason == Reason::Other && waiting.given.is_some() {
        "These are the scheduler's own words."
    } else {
        words(waiting.reason).2
    })
}

/// For jobs that wait for the same reason. Capitals stand for what only the user can choose.
pub fn command(jobs: &[&Job]) -> Option<String> {
    let first = jobs.first()?;
    let (scheduler, terms) = (first.scheduler, Terms::of(first));
    let is_pbs = matches!(scheduler, Scheduler::Torque | Scheduler::OpenPbs);
    let id = |job: &&Job| {
        Some(if is_pbs && job.is_array() { format!("'{}[]'", job.number()?) } else { job.id.as_ref()?.without_task() })
    };
    let ids = jobs.iter().take(MOST_IDS).filter_map(id).collect::<Vec<_>>().join(if is_pbs { " " } else { "," });
    let delete = match scheduler {
        // Other tasks of the array may be running.
        Scheduler::Slurm if jobs.iter().any(|job| job.is_array()) => format!("scancel --state=PENDING {ids}"),
        Scheduler::Slurm => format!("scancel {ids}"),
        _ => format!("qdel {ids}"),
    };
    Some(match (first.detail().waiting.as_ref()?.reason, scheduler) {
        (Reason::UserHold | Reason::AdminHold | Reason::FailedLaunch, Scheduler::Slurm) => {
            format!("scontrol release {ids}")
        }
        (Reason::UserHold, _) => format!("qrls {ids}"),
        (Reason::AdminHold | Reason::FailedLaunch, _) => format!("qrls -h os {ids}"),
        (Reason::ErrorState, _) => format!("qmod -cj {ids}"),
        (Reason::DeadDependency | Reason::NotPermitted, _) => delete,
        (Reason::Impossible(resource), Scheduler::Slurm) => {
            let setting = match resource {
                Resource::Time => "TimeLimit=TIME",
                Resource::Memory => "MinMemoryNode=MEGABYTES",
                Resource::Cores => "NumCPUs=N",
                Resource::Nodes => "NumNodes=N",
                Resource::Gpus => "Gres=gpu:N",
                Resource::Other => "Partition=NAME",
            };
            format!("scontrol update JobId={ids} {setting}  # or: {delete}")
        }
        (Reason::Impossible(Resource::Cores), Scheduler::GridEngine) => {
            format!("qalter -pe NAME SLOTS {ids}  # or: {delete}")
        }
        // Grid Engine's qalter replaces the whole list.
        (Reason::Impossible(_), Scheduler::GridEngine) => format!(
            "qalter -l {}=TIME,{}=SIZE {ids}  # give every request anew; or: {delete}",
            terms.time, terms.memory
        ),
        (Reason::Impossible(Resource::Time), _) => format!("qalter -l walltime=TIME {ids}  # or: {delete}"),
        (Reason::Impossible(_), _) => format!("qalter -l RESOURCE=VALUE {ids}  # or: {delete}"),
        _ => return None,
    })
}
