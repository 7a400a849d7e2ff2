//! The sentences of a report on one job. A guess is worded as one.

use super::endings::{self, Terms};
use super::{capitalised, waiting};
use crate::config::Config;
use crate::job::{Bound, Job, Outcome, Scheduler, Step, Verdict, Warning};
use crate::render::figures::{amount, duration, or_unknown, percent, size};
use crate::render::grid::shorten;
use crate::report::findings::{Explanation, Finding};
use crate::text::{counted, visible};

/// How the job ended or stands, with the evidence.
pub fn sentence(report: &Explanation) -> String {
    let job = &report.job;
    let name = job.name.as_ref().map_or(String::new(), |name| format!(" ({})", shorten(&visible(name), 40)));
    let subject = match (&job.id, job.count()) {
        // A finished record that tasks share can name more of them than it stands for.
        (Some(id), _) if id.is_array() && id.task().is_none() && !job.outcome().is_active() => {
            format!("Part of array {id}{name}")
        }
        (Some(id), Some(count @ 2..)) => format!("Array {id}{name}, in {},", counted(count, "task")),
        (Some(id), _) => format!("Job {id}{name}"),
        (None, _) => format!("The job{name}"),
    };
    let after = job.usage.wall.map_or(String::new(), |wall| format!(" after {}", duration(wall)));
    let what = endings::meaning(job.ending, &Terms::of(job), &Config::default()).what;
    let story = match job.outcome() {
        Outcome::Success if job.has(Warning::StepFailed) => {
            format!("reported success, but {}", failed_step(job).unwrap_or("one of its steps failed".into()))
        }
        Outcome::Success => format!("succeeded{after}"),
        Outcome::Timeout if report.findings.contains(&Finding::Hang) => {
            format!("{what} and seems to have hung: it used almost no CPU in {}", or_unknown(job.usage.wall, duration))
        }
        Outcome::Timeout => {
            what + &job.usage.wall.zip(job.request.time).map_or(after, |(wall, limit)| {
                format!(": it ran for {} against a limit of {}", duration(wall), duration(limit))
            })
        }
        Outcome::OutOfMemory => {
            what + &job.memory_needed().zip(job.request.memory).map_or(after, |(peak, limit)| {
                format!(": its recorded peak was {} against a limit of {}", size(peak), size(limit))
            })
        }
        Outcome::Cancelled => {
            let when = if job.usage.wall.is_some() { &after } else { " before it started" };
            match job.detail().cancelled_by.as_deref() {
                Some(who) if who.split('@').next() == job.user.as_deref() => {
                    format!("was cancelled by its owner, {who},{when}")
                }
                Some(who) if who.split('@').next() == Some("root") => {
                    format!("was cancelled by {who}, an administrator or the scheduler,{when}")
                }
                Some(who) => format!("was cancelled by {who}{when}"),
                None => format!("was cancelled{when}; the record does not say by whom"),
            }
        }
        Outcome::Error | Outcome::Killed => {
            let step = failed_step(job).map_or(String::new(), |step| format!(" Before that, {step}."));
            return format!("{subject} {what}.{}{step}", distance_from_limits(job));
        }
        Outcome::Running => format!(
            "is running{}",
            job.usage.wall.map_or(String::new(), |wall| format!(", for {} so far", duration(wall)))
        ),
        Outcome::Pending => format!("is waiting: {}", waiting::sentence(job).unwrap_or_default()),
        Outcome::Held => format!("is blocked: {}", waiting::sentence(job).unwrap_or_default()),
        Outcome::Unknown => "has no state in this record, so how it ended is unknown".into(),
        _ => what,
    };
    format!("{subject} {story}.")
}

pub fn action(report: &Explanation, config: &Config) -> Option<String> {
    let job = &report.job;
    let terms = Terms::of(job);
    let action = match job.outcome() {
        _ if report.findings.contains(&Finding::Hang) => "look for what it waited on, such as input, a lock, the network or a lost MPI rank; more time is unlikely to help".into(),
        _ if report.findings.contains(&Finding::LogBlamesMemory) => format!("its output speaks of memory, so ask for more with {}", terms.memory),
        Outcome::Success if job.has(Warning::StepFailed) => "check its results, and put `set -e` in the script so that a failed step fails the job".into(),
        Outcome::Killed if is_far_from_limits(job) => "if nobody deleted it, read its output, or ask support what happened on its node".into(),
        outcome if outcome.is_failure() => endings::meaning(job.ending, &terms, config).action,
        _ => return waiting::action(job).map(Into::into),
    };
    Some(format!("{}.", capitalised(action.trim_end_matches('.'))))
}

fn failed_step(job: &Job) -> Option<String> {
    let is_culprit = |step: &&Step| {
        step.ending.outcome.is_failure()
            && step.ending.outcome != Outcome::Cancelled
            && (!step.is_script() || step.ending.outcome == Outcome::OutOfMemory)
    };
    let step =
        job.detail().steps.iter().filter(is_culprit).min_by_key(|step| step.ending.outcome != Outcome::OutOfMemory)?;
    let name = step.name.as_ref().map_or(String::new(), |name| format!(" ({})", shorten(&visible(name), 30)));
    Some(format!("step {}{name} {}", step.id, endings::meaning(step.ending, &Terms::of(job), &Config::default()).what))
}

fn is_far_from_limits(job: &Job) -> bool {
    let is_far = |share: Option<f64>| share.is_some_and(|share| share < 0.5);
    matches!(job.ending.signal(), Some(9 | 15))
        && is_far(job.time_efficiency())
        && is_far(job.share_of_memory_limit())
        && job.ending.verdict != Some(Verdict::Failed(37))
}

/// For a kill that the record does not explain: what the figures rule out.
fn distance_from_limits(job: &Job) -> String {
    let could_be_a_limit = matches!(job.ending.signal(), Some(9 | 15))
        || (job.scheduler == Scheduler::Slurm && matches!(job.ending.status, Some(9 | 15)));
    let shares = [(job.time_efficiency(), "time"), (job.share_of_memory_limit(), "memory")];
    let known: Vec<_> =
        shares.iter().filter_map(|(share, limit)| Some(format!("{} of its {limit}", percent((*share)?)))).collect();
    match known.len() {
        _ if !could_be_a_limit => String::new(),
        0 => " The record does not say which.".into(),
        _ if is_far_from_limits(job) => {
            format!(" It had used only {}, so somebody may have deleted it.", known.join(" and "))
        }
        _ => format!(" The record does not say which; it shows {} used.", known.join(" and ")),
    }
}

pub fn finding(finding: Finding, job: &Job) -> String {
    let (terms, busy) = (Terms::of(job), or_unknown(job.busy_cores(), amount));
    let (cores, nodes) = (job.request.cores.unwrap_or(1), job.request.nodes.unwrap_or(1));
    match finding {
        Finding::Hang => {
            "A hang is a guess: work that the scheduler cannot see, such as through ssh, looks the same.".into()
        }
        Finding::StillWorking => format!("It kept {busy} cores busy on average, so it was slow rather than stuck."),
        Finding::LogBlamesMemory => {
            "It likely ran out of memory: its output says so, although the record does not.".into()
        }
        Finding::LogBlamesGpuMemory => {
            "Its output says that the GPU's own memory ran out. Use smaller batches or a larger GPU.".into()
        }
        Finding::MayHaveBeenRefusedMemory => format!(
            "A program that is refused memory under {} can also end this way; its output would say so.",
            terms.memory
        ),
        Finding::PeakMissed => {
            "The recorded peak is below the limit: memory is sampled, and can jump between samples.".into()
        }
        Finding::Serial => format!(
            "It looks like serial code: about one of its {cores} cores was busy. Ask for one, or turn on its threads."
        ),
        Finding::OneNode => format!(
            "The work seems to have been on only one of its {nodes} nodes. Start it with srun or mpirun, or ask for one node."
        ),
        Finding::IdleGpu => format!(
            "Its GPU was idle ({} busy). Check that the program was built for it, or run it without one.",
            or_unknown(job.usage.gpu, percent)
        ),
        Finding::NearTimeLimit => {
            format!("It is near its time limit, at {}.", or_unknown(job.time_efficiency(), percent))
        }
        Finding::NearMemoryLimit => {
            format!("It is near its memory limit, at {}.", or_unknown(job.share_of_memory_limit(), percent))
        }
        Finding::LimitSeesMore if job.scheduler == Scheduler::Slurm => format!(
            "Steps that overlapped held up to {} together, which is what the limit applies to.",
            or_unknown(job.usage.limited_memory, size)
        ),
        Finding::LimitSeesMore => format!(
            "Its virtual memory peaked at {}, which is what {} applies to.",
            or_unknown(job.usage.limited_memory, size),
            terms.memory
        ),
        Finding::MemoryIsBound if job.usage.memory_bound == Some(Bound::AtMost) => {
            "The memory figure is an upper bound: the largest task's peak, times the number of tasks.".into()
        }
        Finding::MemoryIsBound => {
            "The memory figure may be only one task's, since the record lacks NTasks. No request is cut on it.".into()
        }
        Finding::CpuOverAllocation => format!(
            "A CPU use of {} cannot be trusted: it ran more threads than it had cores, or the accounting is faulty. No request is cut on it.",
            or_unknown(job.cpu_efficiency(), percent)
        ),
        Finding::NotGathered => {
            let missing: Vec<_> =
                [job.usage.cpu.is_none().then_some("CPU"), job.usage.memory.is_none().then_some("memory")]
                    .into_iter()
                    .flatten()
                    .collect();
            format!(
                "Its use of {} was not gathered, which is not the same as none. No request is cut on it.",
                missing.join(" and ")
            )
        }
        Finding::TooShort => {
            "It ran for under a minute, too short to sample, so its usage is rough. No request is cut on it.".into()
        }
    }
}
