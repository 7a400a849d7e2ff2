//! Finding a node that fails more than chance explains, among runs of one kind of work.

use foldhash::HashMap;

use crate::model::{Attempt, Outcome};
use crate::text::Text;

/// A node is suspect when it has this many failures,
pub const LEAST_FAILURES: u64 = 3;
/// its jobs fail this many times as often as those elsewhere,
pub const SUSPECT_RATE: f64 = 3.0;
/// and the chance of that by luck, on any of the nodes, is below this.
pub const SUSPECT_CHANCE: f64 = 0.01;

pub struct Suspect {
    pub host: Text,
    pub here: Runs,
    pub everywhere: Runs,
}

#[derive(Clone, Copy, Default)]
pub struct Runs {
    pub all: u64,
    pub failed: u64,
}

impl Runs {
    pub fn add(&mut self, other: Self) {
        self.all += other.all;
        self.failed += other.failed;
    }
}

#[derive(Default)]
pub struct Hosts {
    runs: HashMap<Text, Runs>,
    everywhere: Runs,
}

impl Hosts {
    pub fn add(&mut self, attempt: &Attempt) {
        let Some(host) = attempt.short_host() else { return };
        // A cancellation says nothing of the node.
        if attempt.outcome() == Outcome::Cancelled {
            return;
        }
        for runs in [self.runs.entry(host.into()).or_default(), &mut self.everywhere] {
            runs.add(Runs { all: 1, failed: attempt.outcome().is_failure().into() });
        }
    }

    pub fn suspect(&self) -> Option<Suspect> {
        let suspects = self.runs.iter().filter(|(_, here)| self.is_suspect(**here));
        let (host, here) = suspects.max_by_key(|(host, here)| (here.failed, *host))?;
        Some(Suspect { host: host.clone(), here: *here, everywhere: self.everywhere })
    }

    fn is_suspect(&self, here: Runs) -> bool {
        let failures = self.everywhere.failed as f64;
        let of_runs = here.all as f64 / self.everywhere.all as f64;
        let of_failures = here.failed as f64 / failures;
        let fails_far_more = of_failures / of_runs >= SUSPECT_RATE * (1.0 - of_failures) / (1.0 - of_runs);
        let chance = chance_of(of_failures, failures, of_runs);
        here.failed >= LEAST_FAILURES && fails_far_more && chance * (self.runs.len() as f64) < SUSPECT_CHANCE
    }
}

/// Chernoff's bound on the chance that this share of some trials goes one way, where `expected` is the usual share.
pub fn chance_of(share: f64, trials: f64, expected: f64) -> f64 {
    let surprise = |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
    (-trials * (surprise(share, expected) + surprise(1.0 - share, 1.0 - expected))).exp()
}
