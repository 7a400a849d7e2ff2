//! What to request next time. The man page states the method, under ADVICE.

use super::limits::{LONG_ENOUGH, Limit};
use super::sizing::{round_memory, round_time};
use crate::model::{Attempt, Bound, CPU_TOLERANCE, Dialect, NewRequest, Outcome, Request, Warning};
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

#[derive(Clone, Debug)]
pub struct Advice {
    pub dialect: &'static dyn Dialect,
    pub request: NewRequest,
    /// It rests on a kill, which shows only that more is needed.
    pub is_lower_bound: bool,
}

impl Advice {
    pub fn after_kill(attempt: &Attempt, limit: Limit) -> Option<Self> {
        let mut request = NewRequest::unchanged(&attempt.request);
        match limit {
            Limit::Time => request.time = Some(round_time(request.time.max(attempt.usage.wall)?.times(2))),
            Limit::Memory => {
                let too_little = request.memory.max(attempt.memory_needed())?;
                request.memory = Some(round_memory(too_little.times(2), request.memory_shares()));
            }
        }
        Some(Self { dialect: attempt.dialect, request, is_lower_bound: true })
    }
}

/// What the runs of one kind of job needed.
#[derive(Default)]
pub struct Evidence {
    /// The latest success's.
    request: Option<(&'static dyn Dialect, Request)>,
    successes: u64,
    /// Runs that failed or have not ended. The quickest finish first, so they alone would mislead.
    unsettled: u64,
    /// How many successes have a figure that can be trusted.
    with_time: u64,
    with_memory: u64,
    with_cpu: u64,
    longest: Option<Seconds>,
    largest: Option<Bytes>,
    most_busy_cores: f64,
    near_time_limit: bool,
    near_memory_limit: bool,
    /// Its cores feed a GPU, or are spread over steps so that no one number sets them.
    has_fixed_cores: bool,
}

impl Evidence {
    pub fn add(&mut self, run: &Attempt) {
        if Limit::reached_by(run).is_some() || run.outcome() == Outcome::Timeout {
            return;
        }
        // A run that failed, or is still going, needed at least what it has used.
        self.longest = self.longest.max(run.usage.wall);
        self.largest = self.largest.max(run.memory_needed());
        if run.outcome() == Outcome::Success && !run.has(Warning::StepFailed) && !run.detail().was_resized {
            self.add_success(run);
        } else if run.is_active() || run.ran_at_least(LONG_ENOUGH) {
            self.unsettled += run.count().unwrap_or(0);
        }
    }

    fn add_success(&mut self, run: &Attempt) {
        if self.request.as_ref().is_none_or(|(_, request)| *request != run.request) {
            self.request = Some((run.dialect, run.request.clone()));
            self.near_time_limit = false;
            self.near_memory_limit = false;
        }
        self.successes += 1;
        self.near_time_limit |= Limit::Time.is_near(run);
        self.near_memory_limit |= Limit::Memory.is_near(run);
        self.has_fixed_cores |= run.may_have_gpus() || run.detail().steps.iter().any(|step| !step.is_script);
        if !run.ran_at_least(LONG_ENOUGH) {
            return;
        }
        self.most_busy_cores = self.most_busy_cores.max(run.busy_cores().unwrap_or(0.0));
        if !run.has(Warning::CpuOverAllocation) {
            self.with_time += 1;
            self.with_memory +=
                u64::from(run.memory_needed().is_some() && run.usage.memory_bound != Some(Bound::AtLeast));
            self.with_cpu += u64::from(run.usage.cpu.is_some());
        }
    }

    /// `None` when there is little to gain, or too little to go on.
    pub fn advice(&self) -> Option<Advice> {
        let (dialect, old) = self.request.as_ref()?;
        let mut request = NewRequest { cores: self.cores(old), ..NewRequest::unchanged(old) };
        let changes_cores = request.changed_cores().is_some();
        let mut is_worthwhile = changes_cores;
        if let Some(change) = self.time_change(old) {
            is_worthwhile |= change.is_worthwhile(WORTHWHILE_TIME.0);
            request.time = change.result().map(Seconds);
        }
        if let Some(change) = self.memory_change(&request) {
            is_worthwhile |= change.is_worthwhile(WORTHWHILE_MEMORY.0);
            // The site's default is often for each core, so fewer cores need the memory stated.
            request.memory = change.result().or(changes_cores.then_some(change.sized)).map(Bytes);
        }
        is_worthwhile.then_some(Advice { dialect: *dialect, request, is_lower_bound: false })
    }

    fn has_many_runs(&self) -> bool {
        self.successes >= MANY_RUNS
    }

    /// Whether this many runs are at least half of all.
    fn are_most(&self, count: u64) -> bool {
        count * 2 >= self.successes + self.unsettled
    }

    fn cores(&self, old: &Request) -> Option<u32> {
        let is_fixed =
            self.has_fixed_cores || old.exclusive || old.parallel || old.nodes.is_some_and(|nodes| nodes > 1);
        // With a request for each core, fewer cores would silently mean less memory.
        if is_fixed || !self.are_most(self.with_cpu) || !self.are_most(self.with_memory) {
            return old.cores;
        }
        let busy = self.most_busy_cores;
        let enough = if busy <= CPU_TOLERANCE { 1 } else { (busy * MARGIN).ceil() as u32 };
        old.cores.map(|cores| if enough.saturating_mul(2) <= cores { enough } else { cores })
    }

    fn time_change(&self, old: &Request) -> Option<Change> {
        let Seconds(peak) = self.longest?;
        let target = if self.has_many_runs() {
            with_margin(peak, MARGIN)
        } else {
            with_margin(peak, TIME_MARGIN_OF_FEW).max(LEAST_TIME_OF_FEW.0)
        };
        Some(Change {
            old: old.time.map(|time| time.0),
            sized: round_time(Seconds(target)).0,
            peak,
            may_cut: self.are_most(self.with_time),
            is_tight: self.near_time_limit,
            has_many_runs: self.has_many_runs(),
        })
    }

    fn memory_change(&self, request: &NewRequest) -> Option<Change> {
        if request.old.exclusive {
            return None;
        }
        let Bytes(peak) = self.largest?;
        let least = if self.has_many_runs() { 0 } else { LEAST_MEMORY_OF_FEW.0 };
        Some(Change {
            old: request.old.memory.map(|memory| memory.0),
            sized: round_memory(Bytes(with_margin(peak, MARGIN).max(least)), request.memory_shares()).0,
            peak,
            may_cut: self.are_most(self.with_memory),
            is_tight: self.near_memory_limit,
            has_many_runs: self.has_many_runs(),
        })
    }
}

/// One resource: what was asked for, and what the runs suggest.
struct Change {
    old: Option<u64>,
    sized: u64,
    peak: u64,
    may_cut: bool,
    is_tight: bool,
    has_many_runs: bool,
}

impl Change {
    fn result(&self) -> Option<u64> {
        match self.old {
            None => (self.may_cut && self.has_many_runs).then_some(self.sized),
            Some(old) if self.is_tight => Some(old.max(self.sized)),
            Some(old) if self.may_cut && old as f64 > self.peak as f64 * GENEROUS => Some(old.min(self.sized)),
            old => old,
        }
    }

    fn is_worthwhile(&self, least_gain: u64) -> bool {
        match (self.old, self.result()) {
            (Some(old), Some(new)) if new > old => true,
            (Some(old), Some(new)) => old - new >= least_gain && (old - new) as f64 >= old as f64 * WORTHWHILE_SHARE,
            (_, new) => new.is_some(),
        }
    }
}

fn with_margin(peak: u64, margin: f64) -> u64 {
    (peak as f64 * margin).ceil() as u64
}
