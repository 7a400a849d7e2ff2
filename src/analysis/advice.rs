//! What to request next time. The man page states the method, under ADVICE.

use std::collections::BTreeMap;

use super::findings::Symptom;
use super::limits::Limit;
use super::sizing::{round_memory, round_time, scaled};
use crate::model::{Attempt, Dialect, NewRequest, QueueLimit, Remedy, Setting};
use crate::text::{Text, is_plain_word};
use crate::units::{Bytes, Seconds};

/// Over what is known to have been needed.
pub const HEADROOM: f64 = 1.3;

#[derive(Clone, Debug)]
pub struct Advice {
    pub dialect: &'static dyn Dialect,
    pub request: NewRequest,
    /// How many runs it rests on.
    pub runs: u64,
    /// It rests on a kill, which shows only that more is needed.
    pub is_lower_bound: bool,
    /// An earlier run needed more than that kill alone would call for.
    pub is_lifted: bool,
    /// The job that reached its time limit was idle, so more time may only be wasted.
    pub is_for_a_hang: bool,
    /// The queue that the runs were in.
    pub queue: Option<Text>,
    pub ceiling: Option<Ceiling>,
}

/// Why there is no request to suggest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoAdvice {
    /// There is too little to gain.
    RequestFits,
    /// Under half of the runs are successes with figures that can be trusted.
    TooFewMeasured,
    NoSuccess,
    /// Nothing shows why it failed, so a smaller request could make matters worse.
    LatestFailed,
    /// The jobs are of several owners, or nothing shows that they do the same thing.
    #[default]
    MixedWork,
}

/// The queue allows less than the runs call for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ceiling {
    pub limit: Limit,
    /// The job already had all that there is.
    pub is_reached: bool,
}

impl Advice {
    /// `None` unless the attempt failed for want of time or memory.
    pub fn after_failure(attempt: &Attempt) -> Option<Self> {
        let mut request = NewRequest::unchanged(&attempt.enforced_request());
        match Limit::wanted_by(attempt)? {
            Limit::Time => {
                // A job outlives its limit by the time that it takes to kill it.
                let is_well_over = attempt.time_efficiency().is_none_or(|share| share > HEADROOM);
                let too_little = request.time.max(if is_well_over { attempt.usage.wall } else { None })?;
                request.time = Some(round_time(too_little.times(2)));
            }
            Limit::Memory => {
                let peak = attempt.memory_needed();
                let with_refused = match attempt.cause().map(|cause| cause.remedy) {
                    Some(Remedy::MoreMemory(Some(refused))) => {
                        let on_each_node = refused.times(attempt.request.nodes.unwrap_or(1).into());
                        Some(Bytes(scaled(peak.unwrap_or_default().0.saturating_add(on_each_node.0), HEADROOM)))
                    }
                    _ => None,
                };
                let doubled = request.memory.max(peak).map(|too_little| too_little.times(2));
                request.memory = Some(round_memory(doubled.max(with_refused)?, request.memory_shares()));
            }
        }
        Some(Self {
            dialect: attempt.dialect,
            request,
            runs: 1,
            is_lower_bound: true,
            is_lifted: false,
            is_for_a_hang: Symptom::of(attempt) == Some(Symptom::Hung),
            queue: attempt.queue.clone(),
            ceiling: None,
        })
    }

    pub fn raises(&self) -> bool {
        let NewRequest { old, time, memory, .. } = &self.request;
        *time > old.time || *memory > old.memory
    }

    /// Whether it gives all that the other asks for.
    pub fn covers(&self, other: &Self) -> bool {
        self.request.time >= other.request.changed_time() && self.request.memory >= other.request.changed_memory()
    }

    /// Cuts the request to what the queue allows. A job that had that already is sent to a queue that gives more.
    pub fn keep_within(&mut self, limits: &BTreeMap<Text, QueueLimit>) {
        let Some(own) = self.queue.as_ref().and_then(|queue| limits.get(queue)) else { return };
        let wanted = self.request.clone();
        self.ceiling = cap(&mut self.request, own);
        if !self.ceiling.is_some_and(|ceiling| ceiling.is_reached) {
            return;
        }
        // A queue for GPUs is no place for a job without any.
        let suits = |name: &Text| name.to_lowercase().contains("gpu") == (wanted.old.gpus > Some(0));
        let fitting = limits
            .iter()
            .filter(|(name, limit)| suits(name) && is_plain_word(name) && cap(&mut wanted.clone(), limit).is_none());
        if let Some((name, _)) = fitting
            .min_by_key(|(_, limit)| (limit.memory.unwrap_or(Bytes(u64::MAX)), limit.time.unwrap_or(Seconds(u64::MAX))))
        {
            self.request = NewRequest { queue: Some(name.clone()), ..wanted };
        }
    }

    pub fn settings(&self) -> Vec<Setting> {
        self.dialect.submitter().settings(&self.request)
    }
}

/// A request is never cut below what the job had: the scheduler took that.
fn cap(request: &mut NewRequest, limit: &QueueLimit) -> Option<Ceiling> {
    let mut ceiling = None;
    let shares = u64::from(request.memory_shares().max(1));
    let in_whole_shares = |total: Bytes| Bytes::MIB.times(total.0 / Bytes::MIB.0 / shares * shares);
    if let Some(most) = limit
        .memory
        .map(|each| in_whole_shares(each.times(request.old.nodes.unwrap_or(1).into())))
        && request.memory > Some(most)
    {
        request.memory = request.old.memory.max(Some(most));
        ceiling = Some(Ceiling { limit: Limit::Memory, is_reached: request.memory == request.old.memory });
    }
    if limit.time.is_some() && request.time > limit.time {
        request.time = request.old.time.max(limit.time);
        ceiling = Some(Ceiling { limit: Limit::Time, is_reached: request.time == request.old.time });
    }
    ceiling
}
