//! What to request next time. The man page states the method, under ADVICE.

use super::LONG_ENOUGH;
use super::findings::{is_near_memory_limit, is_near_time_limit};
use crate::job::{Bound, Job, MemoryPer, Outcome, Request, Scheduler, Verdict, Warning};
use crate::units::{Bytes, Seconds};

/// From this many runs on, the largest seen is a good guide to the largest to come.
const MANY_RUNS: u64 = 20;
const MARGIN: f64 = 1.3;
const TIME_MARGIN_OF_FEW: f64 = 1.5;
const LEAST_TIME_OF_FEW: Seconds = Seconds::MINUTE.times(5);
const LEAST_MEMORY_OF_FEW: Bytes = Bytes::MIB.times(256);
/// A request within this multiple of the peak is left alone.
const GENEROUS: f64 = 1.5;
/// A cut is worth making when it takes off this share, and at least these amounts.
const WORTHWHILE_SHARE: f64 = 0.25;
const WORTHWHILE_TIME: Seconds = Seconds::MINUTE.times(15);
const WORTHWHILE_MEMORY: Bytes = Bytes::MIB.times(512);

const TIME_STEPS: [u64; 7] = [60, 300, 900, 1800, 3600, 6 * 3600, 12 * 3600];
const MEMORY_STEPS: [u64; 7] = [10 << 20, 50 << 20, 100 << 20, 512 << 20, 1 << 30, 4 << 30, 16 << 30];
/// A multiple of this step, or of a later one, needs no rounding.
const ROUND_FROM: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Memory,
}

impl Limit {
    /// The limit that killed the job, or one of its steps.
    pub fn reached_by(job: &Job) -> Option<Self> {
        match job.outcome() {
            Outcome::Timeout if !matches!(job.ending.verdict, Some(Verdict::CpuLimit | Verdict::Deadline)) => {
                Some(Self::Time)
            }
            Outcome::OutOfMemory => Some(Self::Memory),
            outcome if outcome.is_active() => None,
            _ => job
                .detail()
                .steps
                .iter()
                .any(|step| step.ending.outcome == Outcome::OutOfMemory)
                .then_some(Self::Memory),
        }
    }
}

/// A whole request; what does not change is as in `old`.
#[derive(Clone, Debug)]
pub struct Advice {
    pub scheduler: Scheduler,
    pub old: Request,
    pub time: Option<Seconds>,
    pub memory: Option<Bytes>,
    pub cores: Option<u32>,
    /// It rests on a kill, which shows only that more is needed.
    pub is_lower_bound: bool,
}

impl Advice {
    fn unchanged(scheduler: Scheduler, old: &Request) -> Self {
        Self {
            scheduler,
            old: old.clone(),
            time: old.time,
            memory: old.memory,
            cores: old.cores,
            is_lower_bound: false,
        }
    }

    pub fn after_kill(job: &Job, limit: Limit) -> Option<Self> {
        let mut advice = Self { is_lower_bound: true, ..Self::unchanged(job.scheduler, &job.request) };
        match limit {
            Limit::Time => {
                advice.time =
                    Some(Seconds(round_up(job.request.time.max(job.usage.wall)?.times(2).0.max(1), &TIME_STEPS)))
            }
            Limit::Memory => advice.set_memory(job.request.memory.max(job.memory_needed())?.times(2)),
        }
        Some(advice)
    }

    /// Into how many equal shares the scheduler wants the memory split.
    pub fn memory_shares(&self) -> u32 {
        match self.old.wording.memory_per {
            MemoryPer::Core => self.cores,
            MemoryPer::Node => self.old.nodes,
            MemoryPer::Job => None,
        }
        .unwrap_or(1)
    }

    fn set_memory(&mut self, total: Bytes) {
        let shares = self.memory_shares();
        self.memory = Some(Bytes(round_up(total.split(shares).0, &MEMORY_STEPS)).times(shares.into()));
    }
}

/// What the successful runs of one kind of job needed.
#[derive(Default)]
pub struct Evidence {
    /// The latest run's.
    request: Option<(Scheduler, Request)>,
    runs: u64,
    /// Runs that failed or have not ended. The quickest finish first, so they alone would mislead.
    unsettled: u64,
    /// How many runs have a figure that can be trusted.
    timed: u64,
    with_memory: u64,
    with_cpu: u64,
    longest: Option<Seconds>,
    largest: Option<Bytes>,
    most_busy: f64,
    near_time_limit: bool,
    near_memory_limit: bool,
    /// Its cores feed a GPU, or are spread over steps so that no one number sets them.
    has_fixed_cores: bool,
}

impl Evidence {
    pub fn add(&mut self, job: &Job) {
        if Limit::reached_by(job).is_some() || job.outcome() == Outcome::Timeout {
            return;
        }
        // A run that failed, or is still going, needed at least what it has used.
        self.longest = self.longest.max(job.usage.wall);
        self.largest = self.largest.max(job.memory_needed());
        if job.outcome() != Outcome::Success || job.has(Warning::StepFailed) {
            let says_something = job.outcome().is_active() || job.usage.wall >= Some(LONG_ENOUGH);
            self.unsettled += job.count().filter(|_| says_something).unwrap_or(0);
            return;
        }
        if self.request.as_ref().is_none_or(|(_, request)| *request != job.request) {
            self.request = Some((job.scheduler, job.request.clone()));
            (self.near_time_limit, self.near_memory_limit) = (false, false);
        }
        let is_trusted = job.usage.wall >= Some(LONG_ENOUGH) && !job.has(Warning::CpuOverAllocation);
        self.runs += 1;
        self.timed += u64::from(is_trusted);
        self.with_memory +=
            u64::from(is_trusted && job.memory_needed().is_some() && job.usage.memory_bound != Some(Bound::AtLeast));
        self.with_cpu += u64::from(is_trusted && job.usage.cpu.is_some());
        self.most_busy =
            self.most_busy.max(job.busy_cores().filter(|_| job.usage.wall >= Some(LONG_ENOUGH)).unwrap_or(0.0));
        self.near_time_limit |= is_near_time_limit(job);
        self.near_memory_limit |= is_near_memory_limit(job);
        self.has_fixed_cores |= job.may_have_gpus() || job.detail().steps.iter().any(|step| !step.is_script());
    }

    /// `None` when there is little to gain, or too little to go on.
    pub fn advice(&self) -> Option<Advice> {
        let (scheduler, old) = self.request.as_ref()?;
        let mut advice = Advice::unchanged(*scheduler, old);
        let (is_many, is_sound) = (self.runs >= MANY_RUNS, |count: u64| count * 2 >= self.runs + self.unsettled);
        let has_fixed_cores = old.exclusive || old.parallel || old.nodes > Some(1) || self.has_fixed_cores;
        // With a request for each core, fewer cores would silently mean less memory.
        if !has_fixed_cores && is_sound(self.with_cpu) && is_sound(self.with_memory) {
            let enough = if self.most_busy <= 1.05 { 1 } else { (self.most_busy * MARGIN).ceil() as u32 };
            advice.cores = old.cores.map(|cores| if enough.saturating_mul(2) <= cores { enough } else { cores });
        }
        let mut is_worthwhile = advice.cores != old.cores;

        if let Some(peak) = self.longest {
            let target = if is_many {
                with_margin(peak.0, MARGIN)
            } else {
                with_margin(peak.0, TIME_MARGIN_OF_FEW).max(LEAST_TIME_OF_FEW.0)
            };
            let sized = round_up(target, &TIME_STEPS);
            let change = Change {
                old: old.time.map(|time| time.0),
                sized,
                peak: peak.0,
                may_cut: is_sound(self.timed),
                is_tight: self.near_time_limit,
                is_many,
            };
            is_worthwhile |= change.is_worthwhile(WORTHWHILE_TIME.0);
            advice.time = change.result().map(Seconds);
        }
        if let Some(peak) = self.largest.filter(|_| !old.exclusive) {
            advice.set_memory(Bytes(with_margin(peak.0, MARGIN).max(if is_many { 0 } else { LEAST_MEMORY_OF_FEW.0 })));
            let sized = advice.memory?.0;
            let change = Change {
                old: old.memory.map(|memory| memory.0),
                sized,
                peak: peak.0,
                may_cut: is_sound(self.with_memory),
                is_tight: self.near_memory_limit,
                is_many,
            };
            is_worthwhile |= change.is_worthwhile(WORTHWHILE_MEMORY.0);
            advice.memory = change.result().or((advice.cores != old.cores).then_some(sized)).map(Bytes);
        }
        is_worthwhile.then_some(advice)
    }
}

/// One resource: what was asked for, and what the runs suggest.
struct Change {
    old: Option<u64>,
    sized: u64,
    peak: u64,
    may_cut: bool,
    is_tight: bool,
    is_many: bool,
}

impl Change {
    fn result(&self) -> Option<u64> {
        match self.old {
            None => (self.may_cut && self.is_many).then_some(self.sized),
            Some(old) if self.is_tight => Some(old.max(self.sized)),
            Some(old) if self.may_cut && old as f64 > self.peak as f64 * GENEROUS => Some(old.min(self.sized)),
            old => old,
        }
    }

    fn is_worthwhile(&self, least_gain: u64) -> bool {
        match (self.old, self.result()) {
            (Some(old), Some(new)) => {
                new > old || (old - new >= least_gain && (old - new) as f64 >= old as f64 * WORTHWHILE_SHARE)
            }
            (_, new) => new.is_some(),
        }
    }
}

fn with_margin(peak: u64, margin: f64) -> u64 {
    (peak as f64 * margin).ceil() as u64
}

/// Up to a figure that a person would write, by no more than 15% where the steps allow.
fn round_up(value: u64, steps: &[u64]) -> u64 {
    let step = steps.iter().copied().rfind(|&step| step as f64 <= value as f64 * 0.15).unwrap_or(steps[0]);
    let is_round_already = steps[ROUND_FROM..].iter().any(|&step| value.is_multiple_of(step));
    if is_round_already { value } else { value.div_ceil(step).saturating_mul(step) }
}
