//! What is worth saying about one attempt, beyond how it ended.

use std::collections::HashMap;

use super::advice::{Advice, Evidence, Limit};
use super::{LONG_ENOUGH, LogTail, NEAR_LIMIT};
use crate::job::{ID_LIFETIME, Job, Outcome, Part, Scheduler, Warning};

/// A job with fewer busy cores than this was doing nothing.
const IDLE_CORES: f64 = 0.02;
const IDLE_GPU: f64 = 0.05;
/// What one thread looks like, in busy cores.
const SERIAL: std::ops::RangeInclusive<f64> = 0.7..=1.05;
const MEMORY_ERRORS: [&str; 7] =
    ["out of memory", "memoryerror", "bad_alloc", "cannot allocate", "oom-kill", "oom_kill", "memory exhausted"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// A timeout with almost no CPU time.
    Hang,
    /// A timeout while it was still computing.
    StillWorking,
    LogBlamesMemory,
    LogBlamesGpuMemory,
    /// A program refused memory by an address-space limit just exits, with no peak to show for it.
    MayHaveBeenRefusedMemory,
    /// Killed for memory, with a recorded peak well below the limit.
    PeakMissed,
    Serial,
    OneNode,
    IdleGpu,
    NearTimeLimit,
    NearMemoryLimit,
    /// The limit applies to a figure well above MEM U.
    LimitSeesMore,
    /// MEM U is worked out from one task's peak.
    MemoryIsBound,
    CpuOverAllocation,
    NotGathered,
    TooShort,
}

/// One job in full. All but `earlier` is about its last attempt.
pub struct Explanation {
    pub earlier: Vec<Job>,
    pub job: Job,
    pub findings: Vec<Finding>,
    pub advice: Option<Advice>,
    pub log: Option<LogTail>,
}

impl Explanation {
    /// One for each job or task, in the order of their last attempts.
    pub fn of_each(jobs: Vec<Job>, read_log: impl Fn(&Job) -> Option<LogTail>) -> impl Iterator<Item = Self> {
        let (mut stories, mut open) = (Vec::<Vec<Job>>::new(), HashMap::<_, usize>::new());
        for job in jobs.into_iter().rev() {
            let key = job
                .id
                .clone()
                .filter(|id| id.part != Part::UnknownTasks)
                .map(|id| (id, job.user.clone(), job.detail().cluster.clone()));
            let is_same_job =
                |later: &Job| job.finished_at().is_none_or(|ended| Some(ended.plus(ID_LIFETIME)) >= later.submitted);
            match key
                .as_ref()
                .and_then(|key| stories.get_mut(*open.get(key)?))
                .filter(|story| story.last().is_some_and(is_same_job))
            {
                Some(story) => story.push(job),
                None => {
                    open.extend(key.map(|key| (key, stories.len())));
                    stories.push(vec![job]);
                }
            }
        }
        stories.into_iter().rev().filter_map(move |mut attempts| {
            attempts.reverse();
            let job = attempts.pop()?;
            let log = read_log(&job);
            Some(Self::new(attempts, job, log))
        })
    }

    fn new(earlier: Vec<Job>, job: Job, log: Option<LogTail>) -> Self {
        let findings = findings(&job, log.as_ref());
        let advice = match Limit::reached_by(&job) {
            Some(limit) => Advice::after_kill(&job, limit),
            None if findings.contains(&Finding::LogBlamesMemory) => Advice::after_kill(&job, Limit::Memory),
            None => {
                let mut evidence = Evidence::default();
                evidence.add(&job);
                evidence.advice()
            }
        };
        Self { earlier, job, findings, advice, log }
    }
}

pub fn is_near_time_limit(job: &Job) -> bool {
    job.time_efficiency() >= Some(NEAR_LIMIT)
}

pub fn is_near_memory_limit(job: &Job) -> bool {
    job.share_of_memory_limit() >= Some(NEAR_LIMIT)
}

pub fn seems_to_have_hung(job: &Job) -> bool {
    job.outcome() == Outcome::Timeout && job.usage.wall >= Some(LONG_ENOUGH) && is_idle(job)
}

fn is_idle(job: &Job) -> bool {
    job.busy_cores().is_some_and(|busy| busy < IDLE_CORES) && job.usage.gpu.is_none_or(|gpu| gpu < IDLE_GPU)
}

fn findings(job: &Job, log: Option<&LogTail>) -> Vec<Finding> {
    let (outcome, usage, busy) = (job.outcome(), &job.usage, job.busy_cores());
    let (cores, nodes) = (f64::from(job.request.cores.unwrap_or(1)), f64::from(job.request.nodes.unwrap_or(1)));
    let is_long = usage.wall >= Some(LONG_ENOUGH);
    let went_well = matches!(outcome, Outcome::Success | Outcome::Running);

    let log_text = log.map(|log| log.lines.concat().to_lowercase()).unwrap_or_default();
    let log_blames_memory = outcome != Outcome::Timeout && MEMORY_ERRORS.iter().any(|error| log_text.contains(error));
    let log_blames_gpu = log_blames_memory && ["cuda", "hip out of"].iter().any(|word| log_text.contains(word));
    let is_unexplained = matches!(outcome, Outcome::Error | Outcome::Killed);
    let fails_like_malloc = job.scheduler == Scheduler::GridEngine && matches!(job.ending.status, Some(1 | 134 | 139));

    let spreads_work = job
        .detail()
        .steps
        .iter()
        .any(|step| !step.is_script() && (step.nodes > Some(1) || step.host.as_deref() != job.short_host()));
    let is_on_one_node =
        nodes > 1.0 && !spreads_work && !is_idle(job) && busy.is_some_and(|busy| busy <= cores / nodes * 1.05);
    let limit_sees_more = !job.spans_nodes()
        && usage.limited_memory.zip(usage.memory).and_then(|(limited, resident)| limited.share_of(resident))
            > Some(1.5);
    [
        (seems_to_have_hung(job), Finding::Hang),
        (outcome == Outcome::Timeout && is_long && busy > Some(0.25), Finding::StillWorking),
        (is_unexplained && log_blames_memory && !log_blames_gpu, Finding::LogBlamesMemory),
        (is_unexplained && log_blames_gpu, Finding::LogBlamesGpuMemory),
        (
            is_unexplained && fails_like_malloc && job.request.wording.limits_virtual_memory() && !log_blames_memory,
            Finding::MayHaveBeenRefusedMemory,
        ),
        (
            outcome == Outcome::OutOfMemory && job.share_of_memory_limit().is_some_and(|share| share < NEAR_LIMIT),
            Finding::PeakMissed,
        ),
        (
            is_long && cores > 1.0 && !job.may_have_gpus() && busy.is_some_and(|busy| SERIAL.contains(&busy)),
            Finding::Serial,
        ),
        (is_long && is_on_one_node, Finding::OneNode),
        (is_long && job.has_gpus() && usage.gpu.is_some_and(|gpu| gpu < IDLE_GPU), Finding::IdleGpu),
        (went_well && is_near_time_limit(job), Finding::NearTimeLimit),
        ((went_well || outcome == Outcome::Error) && is_near_memory_limit(job), Finding::NearMemoryLimit),
        (limit_sees_more && usage.limited_memory > Some(crate::units::Bytes::MIB.times(100)), Finding::LimitSeesMore),
        (usage.memory_bound.is_some(), Finding::MemoryIsBound),
        (job.has(Warning::CpuOverAllocation), Finding::CpuOverAllocation),
        (is_long && (usage.cpu.is_none() || usage.memory.is_none()), Finding::NotGathered),
        (usage.wall.is_some() && !is_long && !outcome.is_active(), Finding::TooShort),
    ]
    .into_iter()
    .filter_map(|(holds, finding)| holds.then_some(finding))
    .collect()
}
