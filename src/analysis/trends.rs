//! What the plots of a history show, in a size that does not grow with the number of jobs.

use std::collections::BTreeMap;

use time::Date;

use super::hours::Consumption;
use super::limits::Limit;
use crate::model::{Amount, Attempt, JobId};
use crate::text::Text;

/// Points closer than this many to a factor of ten are drawn as one.
const STEPS_IN_A_DECADE: f64 = 25.0;

#[derive(Default)]
pub struct Trends {
    /// Use against request.
    pub memory: BTreeMap<Spot, AtSpot>,
    pub time: BTreeMap<Spot, AtSpot>,
    /// By the day on which their attempts started.
    pub days: BTreeMap<Date, Consumption>,
}

/// A place on a plot, in steps of the logarithm.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub requested: i32,
    pub used: i32,
    pub was_killed: bool,
}

#[derive(Default)]
pub struct AtSpot {
    pub count: u64,
    /// Of the latest.
    pub id: Option<JobId>,
    pub name: Option<Text>,
}

impl Trends {
    pub fn add(&mut self, attempt: &Attempt) {
        for (limit, spots) in [(Limit::Memory, &mut self.memory), (Limit::Time, &mut self.time)] {
            if let Some(spot) = Spot::of(attempt, limit) {
                let here = spots.entry(spot).or_default();
                *here = AtSpot { count: here.count + 1, id: attempt.id.clone(), name: attempt.known_as().cloned() };
            }
        }
        if let Some(start) = attempt.started {
            self.days.entry(start.local().date()).or_default().absorb(&Consumption::of(attempt, 1.0));
        }
    }
}

impl Spot {
    pub fn of(attempt: &Attempt, limit: Limit) -> Option<Self> {
        let step = |amount| {
            let value = match amount {
                Amount::Time(time) => time.0,
                Amount::Memory(memory) => memory.0,
            };
            ((value.max(1) as f64).log10() * STEPS_IN_A_DECADE).round() as i32
        };
        let used = match limit {
            Limit::Time => Amount::Time(attempt.usage.wall?),
            Limit::Memory => Amount::Memory(attempt.usage.memory?),
        };
        Some(Self {
            requested: step(limit.asked_by(&attempt.request)?),
            used: step(used),
            was_killed: Limit::reached_by(attempt) == Some(limit),
        })
    }

    /// What was requested and what was used, in seconds or bytes.
    pub fn figures(self) -> (f64, f64) {
        let value = |step: i32| 10f64.powf(f64::from(step) / STEPS_IN_A_DECADE);
        (value(self.requested), value(self.used))
    }
}
