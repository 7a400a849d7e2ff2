//! What jobs reserved and used over time, and what became of it.

use crate::clock::Timestamp;
use crate::model::{Attempt, Job};
use crate::units::{Bytes, Joules, Seconds, ratio};

/// The sums over some attempts. What none of them records is `None`.
#[derive(Clone, Copy, Default)]
pub struct Consumption {
    pub cores: Hours,
    /// The core-hours of successes that were used, those that were not, and all those of failures.
    pub useful: f64,
    pub idle: f64,
    pub failed: f64,
    /// In GiB-hours; what is used is the peak, held throughout.
    pub memory: Hours,
    pub unused_memory: Option<f64>,
    pub gpu_hours: Option<f64>,
    pub idle_gpu_hours: Option<f64>,
    pub billing_hours: Option<f64>,
    pub joules: Option<f64>,
    /// From the first start to the last end.
    pub span: Option<(Timestamp, Timestamp)>,
}

impl Consumption {
    /// `share` is the part of the attempt that counts here.
    pub fn of(attempt: &Attempt, share: f64) -> Self {
        let Attempt { request, usage, .. } = attempt;
        let hours = usage.wall.map(|wall| wall.hours() * share);
        let held = |amount: Option<f64>| Some(amount? * hours?);
        let reserved = held(request.cores.map(f64::from));
        let used = usage.cpu.map(|cpu| cpu.as_secs_f64() * share / Seconds::HOUR.0 as f64);
        let (useful, idle, failed) = match (reserved, used) {
            (Some(reserved), _) if attempt.outcome().is_failure() => (0.0, 0.0, reserved),
            (Some(reserved), Some(used)) => (used.min(reserved), (reserved - used).max(0.0), 0.0),
            _ => (0.0, 0.0, 0.0),
        };
        let (asked, peak) = (held(request.memory.map(Bytes::gib)), held(usage.memory.map(Bytes::gib)));
        Self {
            cores: Hours::new(reserved, used),
            useful,
            idle,
            failed,
            memory: Hours::new(asked, peak),
            unused_memory: asked.zip(peak).map(|(asked, peak)| (asked - peak).max(0.0)),
            gpu_hours: held(request.gpus.map(f64::from)),
            idle_gpu_hours: attempt.idle_gpu_hours().map(|hours| hours * share),
            billing_hours: attempt.detail().billing_hours.map(|hours| hours * share),
            joules: attempt.detail().energy.map(|energy| energy.0 as f64 * share),
            span: attempt.started.or(attempt.finished_at()).zip(attempt.finished_at()),
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.cores.absorb(other.cores);
        self.useful += other.useful;
        self.idle += other.idle;
        self.failed += other.failed;
        self.memory.absorb(other.memory);
        self.unused_memory = sum(self.unused_memory, other.unused_memory);
        self.gpu_hours = sum(self.gpu_hours, other.gpu_hours);
        self.idle_gpu_hours = sum(self.idle_gpu_hours, other.idle_gpu_hours);
        self.billing_hours = sum(self.billing_hours, other.billing_hours);
        self.joules = sum(self.joules, other.joules);
        self.span = self
            .span
            .into_iter()
            .chain(other.span)
            .reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
    }

    pub fn wasted(&self) -> Option<f64> {
        self.cores.reserved.and(Some(self.idle + self.failed))
    }

    /// The core-hours of successes whose use is not recorded.
    pub fn unmeasured(&self) -> f64 {
        (self.cores.reserved.unwrap_or(0.0) - self.useful - self.idle - self.failed).max(0.0)
    }

    pub fn energy(&self) -> Option<Joules> {
        self.joules.map(|joules| Joules(joules.round() as u64))
    }
}

/// How many jobs have each of the figures that only some sites record.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub billing: u64,
    pub energy: u64,
    pub idle_gpus: u64,
}

impl Coverage {
    pub fn add_job(&mut self, job: &Job) {
        let finished = || job.attempts().filter(|attempt| !attempt.is_active());
        self.billing += u64::from(finished().any(|attempt| attempt.detail().billing_hours.is_some()));
        self.energy += u64::from(finished().any(|attempt| attempt.detail().energy.is_some()));
        self.idle_gpus += u64::from(finished().any(|attempt| attempt.idle_gpu_hours().is_some()));
    }
}

#[derive(Clone, Copy, Default)]
pub struct Hours {
    pub reserved: Option<f64>,
    pub used: Option<f64>,
    /// The part of `reserved` whose use is known.
    pub measured: f64,
}

impl Hours {
    fn new(reserved: Option<f64>, used: Option<f64>) -> Self {
        Self { reserved, used: reserved.and(used), measured: used.and(reserved).unwrap_or(0.0) }
    }

    fn absorb(&mut self, other: Self) {
        *self = Self {
            reserved: sum(self.reserved, other.reserved),
            used: sum(self.used, other.used),
            measured: self.measured + other.measured,
        };
    }

    pub fn efficiency(self) -> Option<f64> {
        ratio(self.used?, self.measured)
    }
}

/// Of those that are known.
fn sum(one: Option<f64>, other: Option<f64>) -> Option<f64> {
    one.zip(other).map(|(one, other)| one + other).or(one).or(other)
}
