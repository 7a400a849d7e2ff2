//! Adding up the jobs of one group.

use std::collections::{BTreeMap, HashMap};

use super::advice::{Advice, Evidence, Limit};
use super::spread::Spread;
use crate::job::{Ending, Job, JobId, Outcome, Scheduler, TaskRange, TaskSet, Warning, Wording};
use crate::text::Text;
use crate::units::{Bytes, Seconds, ratio};

const SLOWEST: usize = 5;
const EXAMPLES: usize = 5;
/// A node is suspect when its jobs fail this many times as often as those elsewhere,
const SUSPECT_RATE: f64 = 3.0;
/// and the chance of that by luck, on any of the nodes, is below this.
const SUSPECT_CHANCE: f64 = 0.01;

/// An array, like-named jobs, or one user's jobs.
pub struct Group {
    pub array: Option<u64>,
    pub name: Option<Text>,
    pub user: Option<Text>,
    pub scheduler: Scheduler,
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

#[derive(Clone, Copy, Default)]
pub struct Hours {
    pub reserved: Option<f64>,
    pub used: Option<f64>,
    /// The part of `reserved` whose use is known.
    measured: f64,
}

pub struct Failure {
    pub ending: Ending,
    pub wording: Wording,
    pub count: u64,
    pub tasks: TaskSet,
    /// The latest few.
    pub examples: Vec<JobId>,
    /// For those killed at a limit: enough for the one that needed most.
    pub advice: Option<Advice>,
}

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

pub struct Tally {
    group: Group,
    /// Jobs of unlike kinds have no usual request, and no task list.
    is_mixed: bool,
    durations: Vec<u64>,
    peaks: Vec<u64>,
    failures: BTreeMap<Ending, (Failure, Vec<TaskRange>)>,
    hosts: HashMap<Text, Runs>,
    evidence: Evidence,
}

impl Hours {
    fn add(&mut self, reserved: Option<f64>, used: Option<f64>) {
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

impl Group {
    pub fn count(&self, kind: impl Fn(Outcome) -> bool) -> u64 {
        self.outcomes.iter().filter(|(outcome, _)| kind(**outcome)).map(|(_, count)| count).sum()
    }

    pub fn failed_tasks(&self) -> TaskSet {
        self.failures.iter().flat_map(|failure| failure.tasks.ranges()).copied().collect()
    }
}

impl Tally {
    pub fn new(first: &Job, array: Option<u64>, is_mixed: bool) -> Self {
        let group = Group {
            array,
            name: if is_mixed { first.user.clone() } else { first.name.clone() },
            user: first.user.clone(),
            scheduler: first.scheduler,
            outcomes: BTreeMap::new(),
            has_uncounted: false,
            cores: Hours::default(),
            memory: Hours::default(),
            wasted: 0.0,
            memory_requested: None,
            duration: None,
            peak_memory: None,
            slowest: Vec::new(),
            failures: Vec::new(),
            with_failed_step: 0,
            suspect: None,
            advice: None,
        };
        Self {
            group,
            is_mixed,
            durations: Vec::new(),
            peaks: Vec::new(),
            failures: BTreeMap::new(),
            hosts: HashMap::new(),
            evidence: Evidence::default(),
        }
    }

    /// For jobs whose names differ in their numbers.
    pub fn rename_if_unlike(&mut self, job: &Job, pattern: Option<Text>) {
        if job.name != self.group.name {
            self.group.name = pattern;
        }
    }

    pub fn add(&mut self, job: &Job) {
        let Some(count) = job.count() else {
            self.group.has_uncounted = true;
            return;
        };
        if !self.is_mixed {
            self.evidence.add(job);
        }
        *self.group.outcomes.entry(job.outcome()).or_default() += count;
        if job.outcome().is_active() {
            return;
        }
        self.group.with_failed_step += u64::from(job.has(Warning::StepFailed));
        self.group.memory_requested = self.group.memory_requested.max(job.request.memory);
        self.add_usage(job);
        if job.outcome().is_failure() {
            self.add_failure(job, count);
        }
        if self.is_mixed {
            return;
        }
        if let Some(host) = job.short_host().filter(|_| job.outcome() != Outcome::Cancelled) {
            let runs = self.hosts.entry(host.into()).or_default();
            runs.all += 1;
            runs.failed += u64::from(job.outcome().is_failure());
        }
    }

    pub fn finish(mut self) -> Group {
        let group = &mut self.group;
        (group.duration, group.peak_memory) = (Spread::of(self.durations, Seconds), Spread::of(self.peaks, Bytes));
        group.failures = self
            .failures
            .into_values()
            .map(|(failure, tasks)| Failure { tasks: tasks.into_iter().collect(), ..failure })
            .collect();
        group.failures.sort_by_key(|failure| std::cmp::Reverse(failure.count));
        group.suspect = suspect(self.hosts);
        let successes = group.count(|outcome| outcome == Outcome::Success);
        let of_the_killed = group.failures.iter().find(|failure| failure.advice.is_some() && failure.count > successes);
        group.advice = of_the_killed.map_or_else(|| self.evidence.advice(), |failure| failure.advice.clone());
        self.group
    }

    fn add_usage(&mut self, job: &Job) {
        self.peaks.extend(job.usage.memory.map(|memory| memory.0));
        let Some(wall) = job.usage.wall else { return };
        self.durations.push(wall.0);
        let (group, hours) = (&mut self.group, wall.0 as f64 / 3600.0);
        let (reserved, used) = (
            job.request.cores.map(|cores| f64::from(cores) * hours),
            job.usage.cpu.map(|cpu| cpu.as_secs_f64() / 3600.0),
        );
        group.cores.add(reserved, used);
        group.memory.add(
            job.request.memory.map(|memory| memory.gib() * hours),
            job.usage.memory.map(|memory| memory.gib() * hours),
        );
        let useful = if job.outcome().is_failure() { Some(0.0) } else { used };
        group.wasted += reserved.zip(useful).map_or(0.0, |(reserved, useful)| (reserved - useful).max(0.0));
        let place = group.slowest.partition_point(|(slower, _)| *slower >= wall);
        if let Some(id) = job.id.as_ref().filter(|_| place < SLOWEST) {
            group.slowest.insert(place, (wall, id.clone()));
            group.slowest.truncate(SLOWEST);
        }
    }

    fn add_failure(&mut self, job: &Job, count: u64) {
        let new = || Failure {
            ending: job.ending,
            wording: job.request.wording.clone(),
            count: 0,
            tasks: TaskSet::default(),
            examples: Vec::new(),
            advice: None,
        };
        let (failure, tasks) = self.failures.entry(job.ending).or_insert_with(|| (new(), Vec::new()));
        failure.count += count;
        failure.examples.extend(job.id.clone());
        failure.examples.drain(..failure.examples.len().saturating_sub(EXAMPLES));
        if let Some(id) = job.id.as_ref().filter(|_| self.group.array.is_some()) {
            tasks.extend(id.tasks().ranges());
        }
        let advice = Limit::reached_by(job).filter(|_| !self.is_mixed).and_then(|limit| Advice::after_kill(job, limit));
        failure.advice = [failure.advice.take(), advice]
            .into_iter()
            .flatten()
            .max_by_key(|advice| (advice.time.filter(|_| advice.time != advice.old.time), advice.memory));
    }
}

fn suspect(hosts: HashMap<Text, Runs>) -> Option<Suspect> {
    let everywhere = hosts
        .values()
        .fold(Runs::default(), |sum, runs| Runs { all: sum.all + runs.all, failed: sum.failed + runs.failed });
    let is_suspect = |here: &Runs| {
        let (of_runs, of_failures) =
            (here.all as f64 / everywhere.all as f64, here.failed as f64 / everywhere.failed as f64);
        // Chernoff's bound on the chance that so many of the failures land on one node.
        let surprise = |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
        let chance = (-(everywhere.failed as f64)
            * (surprise(of_failures, of_runs) + surprise(1.0 - of_failures, 1.0 - of_runs)))
        .exp();
        let fails_far_more = of_failures / of_runs >= SUSPECT_RATE * (1.0 - of_failures) / (1.0 - of_runs);
        here.failed >= 3 && fails_far_more && chance * (hosts.len() as f64) < SUSPECT_CHANCE
    };
    let (host, here) =
        hosts.iter().filter(|(_, here)| is_suspect(here)).max_by_key(|(host, here)| (here.failed, *host))?;
    Some(Suspect { host: host.clone(), here: *here, everywhere })
}
