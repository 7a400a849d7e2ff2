//! What the plots of a history show, in a size that does not grow with the number of jobs.

use std::collections::BTreeMap;

use time::Date;

use super::group::Hours;
use super::limits::Limit;
use crate::model::Attempt;
use crate::units::Seconds;

/// Points closer than this many to a factor of ten are drawn as one.
const STEPS_IN_A_DECADE: f64 = 25.0;

#[derive(Default)]
pub struct Trends {
    pub memory: Cloud,
    pub time: Cloud,
    /// Core-hours, by the day on which their attempts started.
    pub days: BTreeMap<Date, Hours>,
}

/// Use against request.
#[derive(Default)]
pub struct Cloud(BTreeMap<(i32, i32, bool), u64>);

pub struct Spot {
    pub requested: f64,
    pub used: f64,
    pub was_killed: bool,
    pub count: u64,
}

impl Trends {
    pub fn add(&mut self, attempt: &Attempt) {
        let Attempt { request, usage, .. } = attempt;
        let limit = Limit::reached_by(attempt);
        self.memory.add(
            request.memory.zip(usage.memory).map(|(asked, used)| (asked.0, used.0)),
            limit == Some(Limit::Memory),
        );
        self.time
            .add(request.time.zip(usage.wall).map(|(asked, used)| (asked.0, used.0)), limit == Some(Limit::Time));
        if let Some(start) = attempt.started {
            let reserved = usage.wall.zip(request.cores).map(|(wall, cores)| wall.hours() * f64::from(cores));
            let used = usage.cpu.map(|cpu| cpu.as_secs_f64() / Seconds::HOUR.0 as f64);
            self.days.entry(start.local().date()).or_default().add(reserved, used);
        }
    }
}

impl Cloud {
    fn add(&mut self, figures: Option<(u64, u64)>, was_killed: bool) {
        let step = |value: u64| ((value.max(1) as f64).log10() * STEPS_IN_A_DECADE).round() as i32;
        if let Some((requested, used)) = figures {
            *self.0.entry((step(requested), step(used), was_killed)).or_default() += 1;
        }
    }

    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        let value = |step: i32| 10f64.powf(f64::from(step) / STEPS_IN_A_DECADE);
        self.0.iter().map(move |(&(requested, used, was_killed), &count)| Spot {
            requested: value(requested),
            used: value(used),
            was_killed,
            count,
        })
    }
}
