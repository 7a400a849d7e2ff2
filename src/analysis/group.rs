//! What is known of an array, of like-named jobs, or of one user's jobs.

use std::collections::BTreeMap;

use super::advice::Advice;
use super::spread::Spread;
use super::suspect::Suspect;
use crate::model::{Dialect, Ending, JobId, Outcome, RequestSyntax, TaskSet};
use crate::text::Text;
use crate::units::{Bytes, Seconds, ratio};

/// The hours are those of every attempt. All else goes by each job's last.
pub struct Group {
    pub array: Option<u64>,
    pub name: Option<Text>,
    pub user: Option<Text>,
    pub dialect: &'static dyn Dialect,
    /// The cluster that a command must name.
    pub other_cluster: Option<Text>,
    pub outcomes: BTreeMap<Outcome, u64>,
    /// Some record stands for tasks without saying how many.
    pub has_uncounted: bool,
    pub cores: Hours,
    /// In GiB-hours; what is used is the peak, held throughout.
    pub memory: Hours,
    /// Core-hours left idle by successes, and all those of failures.
    pub wasted: f64,
    pub memory_requested: Option<Bytes>,
    pub duration: Option<Spread<Seconds>>,
    pub peak_memory: Option<Spread<Bytes>>,
    pub slowest: Vec<(Seconds, JobId)>,
    /// The most frequent first.
    pub failures: Vec<Failure>,
    /// Successes in which a step failed.
    pub with_failed_step: u64,
    pub suspect: Option<Suspect>,
    pub advice: Option<Advice>,
}

impl Group {
    pub fn jobs(&self) -> u64 {
        self.outcomes.values().sum()
    }

    pub fn count(&self, is_counted: impl Fn(Outcome) -> bool) -> u64 {
        self.outcomes
            .iter()
            .filter(|(outcome, _)| is_counted(**outcome))
            .map(|(_, count)| count)
            .sum()
    }

    pub fn wasted_core_hours(&self) -> Option<f64> {
        self.cores.reserved.and(Some(self.wasted))
    }

    pub fn failed_tasks(&self) -> TaskSet {
        self.failures.iter().flat_map(|failure| failure.tasks.ranges()).copied().collect()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Hours {
    pub reserved: Option<f64>,
    pub used: Option<f64>,
    /// The part of `reserved` whose use is known.
    measured: f64,
}

impl Hours {
    pub fn add(&mut self, reserved: Option<f64>, used: Option<f64>) {
        let Some(reserved) = reserved else { return };
        *self.reserved.get_or_insert(0.0) += reserved;
        if let Some(used) = used {
            *self.used.get_or_insert(0.0) += used;
            self.measured += reserved;
        }
    }

    pub fn efficiency(self) -> Option<f64> {
        ratio(self.used?, self.measured)
    }
}

/// The jobs that ended in one way.
pub struct Failure {
    pub ending: Ending,
    pub syntax: RequestSyntax,
    pub count: u64,
    pub tasks: TaskSet,
    /// The latest few.
    pub examples: Vec<JobId>,
    /// For those killed at a limit: enough for the one that needed most.
    pub advice: Option<Advice>,
}
