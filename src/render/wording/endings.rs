//! What an ending means, and what to do about it.

use super::codes::{self, ASK_SUPPORT, READ_THE_LOG};
use crate::config::{Config, StatusKey};
use crate::job::{Ending, Job, Outcome, Scheduler, Verdict, Warning, Wording};

/// Signals common enough that sacct's `9:0` more likely means one of them than an exit status of 9.
const USUAL_SIGNALS: [i32; 10] = [4, 6, 7, 8, 9, 11, 13, 15, 24, 25];
/// Slurm's own mark, in place of a signal, for a job that it could not launch.
const SLURM_LAUNCH_SIGNAL: i32 = 53;

/// A scheduler's names for things.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    pub scheduler: Option<Scheduler>,
    pub memory: String,
    pub time: String,
}

impl Terms {
    pub fn new(scheduler: Scheduler, wording: &Wording) -> Self {
        let (memory, time) = (wording.memory_resource.as_deref(), wording.time_resource.as_deref());
        let (memory, time) = match scheduler {
            Scheduler::Slurm => ("--mem".into(), "--time".into()),
            Scheduler::GridEngine => (memory.unwrap_or("h_vmem").into(), time.unwrap_or("h_rt").into()),
            Scheduler::Torque | Scheduler::OpenPbs => (format!("-l {}", memory.unwrap_or("mem")), "-l walltime".into()),
        };
        Self { scheduler: Some(scheduler), memory, time }
    }

    pub fn of(job: &Job) -> Self {
        Self::new(job.scheduler, &job.request.wording)
    }

    pub fn of_any_scheduler() -> Self {
        Self {
            scheduler: None,
            memory: "the memory request (h_vmem, --mem)".into(),
            time: "the time limit (h_rt, --time)".into(),
        }
    }
}

pub struct Meaning {
    /// Completes "the job ...".
    pub what: String,
    pub action: String,
    pub is_from_site: bool,
}

/// What STATUS shows where there is no exit status.
pub fn word(outcome: Outcome) -> Option<&'static str> {
    Some(match outcome {
        Outcome::Error | Outcome::Killed => "FAILED",
        Outcome::Timeout => "TIME",
        Outcome::OutOfMemory => "OOM",
        Outcome::Cancelled => "CANCEL",
        Outcome::NodeFailure => "NODE",
        Outcome::Preempted => "EVICT",
        Outcome::Requeued => "RERUN",
        Outcome::LaunchFailure => "LAUNCH",
        _ => return None,
    })
}

pub fn status(ending: Ending) -> String {
    ending.status.map_or(word(ending.outcome).unwrap_or("-").into(), |status| status.to_string())
}

/// Reads after a count: "3 out of memory".
pub fn label(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Success => "succeeded",
        Outcome::Error => "failed",
        Outcome::Timeout => "out of time",
        Outcome::OutOfMemory => "out of memory",
        Outcome::NodeFailure => "lost with a node",
        Outcome::LaunchFailure => "not launched",
        Outcome::Pending => "waiting",
        Outcome::Held => "blocked",
        other => other.key(),
    }
}

pub fn meaning(ending: Ending, terms: &Terms, config: &Config) -> Meaning {
    let (what, action) = built_in(ending, terms.scheduler);
    // The cause says more than the status: 137 can be time or memory.
    let cause = word(ending.outcome).filter(|&word| word != "FAILED");
    let site = [cause.map(str::to_owned), Some(status(ending)), word(ending.outcome).map(str::to_owned)]
        .into_iter()
        .flatten()
        .find_map(|key| config.exit_codes.get(&StatusKey(key)));
    let action =
        site.cloned().unwrap_or_else(|| action.replace("{memory}", &terms.memory).replace("{time}", &terms.time));
    Meaning { what, action, is_from_site: site.is_some() }
}

fn built_in(ending: Ending, scheduler: Option<Scheduler>) -> (String, &'static str) {
    let signal = ending.signal().map(codes::signal);
    let by_signal = signal.as_ref().map_or(String::new(), |(name, _)| format!(" (killed by {name})"));
    let likely = if ending.likely { "likely " } else { "" };
    let failed = match ending.verdict {
        Some(Verdict::Failed(code)) => {
            Some((code, codes::failed(code).unwrap_or(("failed for a reason of the scheduler's", ASK_SUPPORT))))
        }
        _ => None,
    };
    let of_pbs = ending.status.and_then(|code| codes::pbs(code, scheduler == Some(Scheduler::Torque)));
    let (what, action) = match (ending.outcome, ending.verdict) {
        (Outcome::Success, _) => ("succeeded", "nothing to do"),
        (Outcome::Cancelled, _) => ("was cancelled", "resubmit if that was not meant"),
        (Outcome::Requeued, _) if of_pbs.is_some_and(|(what, _)| !what.contains("requeued")) => {
            ("was requeued after an attempt that went wrong", "see its next attempt")
        }
        (_, Some(Verdict::BootFail)) => ("could not run: its node failed to boot", ASK_SUPPORT),
        (_, Some(Verdict::Deadline)) => {
            ("could not finish before its deadline", "set a later --deadline, or lower {time}")
        }
        _ if let Some(entry) = of_pbs => entry,
        (Outcome::Timeout, _) => return (format!("{likely}ran out of time{by_signal}"), "ask for more with {time}"),
        (Outcome::OutOfMemory, _) => {
            return (format!("{likely}ran out of memory{by_signal}"), "ask for more with {memory}");
        }
        (Outcome::Killed, _) if scheduler == Some(Scheduler::Slurm) && ending.signal() == Some(SLURM_LAUNCH_SIGNAL) => {
            ("likely could not open its output file (0:53)", "check that the folders of --output and --error exist")
        }
        // The signal says more than that there was one.
        _ if let Some((code, (what, action))) =
            failed.filter(|(code, _)| signal.is_none() || !matches!(code, 17 | 100)) =>
        {
            return (format!("{what} (failed {code})"), action);
        }
        (Outcome::Killed, _) if let Some((name, (what, action))) = signal => {
            return (format!("was killed by {name}: {what}"), action);
        }
        (Outcome::NodeFailure, _) => ("was lost when a node failed", "resubmit; it was not the job's fault"),
        (Outcome::Preempted, _) => {
            ("was preempted by a job of higher priority", "resubmit, with checkpoints or in another queue")
        }
        (Outcome::Requeued, _) => ("was requeued", "see its next attempt"),
        (Outcome::LaunchFailure, _) => {
            ("never started, and may have been deleted while it waited", "check the request and resubmit")
        }
        _ if let Some(status) = ending.status => return of_status(status, scheduler),
        _ if scheduler == Some(Scheduler::Slurm) => (
            "failed, but the record has no exit status (sacct shows 128 as 0, and its older JSON loses all)",
            READ_THE_LOG,
        ),
        _ => ("failed with no exit status recorded", READ_THE_LOG),
    };
    (what.into(), action)
}

fn of_status(status: i32, scheduler: Option<Scheduler>) -> (String, &'static str) {
    let is_slurm = scheduler == Some(Scheduler::Slurm);
    if is_slurm && USUAL_SIGNALS.contains(&status) {
        let (name, (what, action)) = codes::signal(status);
        return (
            format!("exited with {status}, or with {} as sacct drops 128, which is {name}: {what}", status + 128),
            action,
        );
    }
    let (what, action) = codes::STATUSES.iter().find(|(known, _)| *known == status).map_or(
        ("the program's own code", "look it up in the program's manual, and read the job's output"),
        |(_, entry)| *entry,
    );
    (
        format!(
            "exited with {status}: {what}{}",
            if is_slurm && status == 127 { " (or 255, as sacct drops 128)" } else { "" }
        ),
        action,
    )
}

pub fn warning(warning: Warning) -> (&'static str, &'static str, &'static str) {
    match warning {
        Warning::StepFailed => ("0", "succeeded, but a step failed or ran out of memory", "`jobstats ID` shows which"),
        Warning::CpuOverAllocation => (
            "EFF over 105%",
            "ran more threads than it had cores, or the accounting is faulty",
            "match threads to cores",
        ),
    }
}
