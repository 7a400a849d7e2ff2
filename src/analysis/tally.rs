//! Adding up the jobs of one group.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::advice::{Advice, Evidence};
use super::group::{Failure, Group, Hours};
use super::limits::Limit;
use super::spread::Spread;
use super::suspect::Hosts;
use crate::model::{Attempt, Ending, Job, Outcome, TaskRange, TaskSet, Warning};
use crate::text::Text;
use crate::units::{Bytes, Seconds};

const SLOWEST: usize = 4;
const EXAMPLES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Array,
    LikeNamed,
    /// Jobs of unlike kinds have no usual request, and no node can be judged by them.
    OfOneUser,
}

pub struct Tally {
    group: Group,
    kind: Kind,
    durations: Vec<u64>,
    peaks: Vec<u64>,
    failures: BTreeMap<Ending, (Failure, Vec<TaskRange>)>,
    hosts: Hosts,
    evidence: Evidence,
}

impl Tally {
    pub fn new(first: &Attempt, kind: Kind) -> Self {
        let group = Group {
            array: if kind == Kind::Array { first.number() } else { None },
            name: if kind == Kind::OfOneUser { first.user.clone() } else { first.name.clone() },
            user: first.user.clone(),
            dialect: first.dialect,
            other_cluster: first.other_cluster().map(Text::new),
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
            kind,
            durations: Vec::new(),
            peaks: Vec::new(),
            failures: BTreeMap::new(),
            hosts: Hosts::default(),
            evidence: Evidence::default(),
        }
    }

    /// For jobs whose names differ in their numbers.
    pub fn rename_if_unlike(&mut self, attempt: &Attempt, pattern: Option<Text>) {
        if self.kind == Kind::LikeNamed && attempt.name != self.group.name {
            self.group.name = pattern;
        }
    }

    pub fn add(&mut self, job: &Job) {
        job.attempts()
            .filter(|attempt| !attempt.is_active())
            .for_each(|attempt| self.add_hours(attempt));
        let last = &job.last;
        let Some(count) = last.count() else {
            self.group.has_uncounted = true;
            return;
        };
        *self.group.outcomes.entry(last.outcome()).or_default() += count;
        if self.kind != Kind::OfOneUser {
            self.evidence.add(last);
        }
        if !last.is_active() {
            self.add_finished(last, count);
        }
    }

    pub fn finish(self) -> Group {
        let with_tasks = |(failure, tasks)| Failure { tasks: TaskSet::from_iter(tasks), ..failure };
        let mut failures: Vec<_> = self.failures.into_values().map(with_tasks).collect();
        failures.sort_by_key(|failure| Reverse(failure.count));
        // Where a limit killed more jobs than succeeded, the usual job is one that needs more.
        let successes = self.group.count(|outcome| outcome == Outcome::Success);
        let for_the_killed = failures
            .iter()
            .filter(|failure| failure.count > successes)
            .find_map(|failure| failure.advice.clone());
        Group {
            duration: Spread::of(self.durations, Seconds),
            peak_memory: Spread::of(self.peaks, Bytes),
            failures,
            suspect: self.hosts.suspect(),
            advice: for_the_killed.or_else(|| self.evidence.advice()),
            ..self.group
        }
    }

    fn add_hours(&mut self, attempt: &Attempt) {
        let Some(hours) = attempt.usage.wall.map(Seconds::hours) else { return };
        let gib_hours = |memory: Option<Bytes>| memory.map(|memory| memory.gib() * hours);
        self.group.memory.add(gib_hours(attempt.request.memory), gib_hours(attempt.usage.memory));
        let reserved = attempt.request.cores.map(|cores| f64::from(cores) * hours);
        let used = attempt.usage.cpu.map(|cpu| cpu.as_secs_f64() / Seconds::HOUR.0 as f64);
        self.group.cores.add(reserved, used);
        let useful = if attempt.outcome().is_failure() { Some(0.0) } else { used };
        if let (Some(reserved), Some(useful)) = (reserved, useful) {
            self.group.wasted += (reserved - useful).max(0.0);
        }
    }

    fn add_finished(&mut self, last: &Attempt, count: u64) {
        self.group.with_failed_step += u64::from(last.has(Warning::StepFailed));
        self.group.memory_requested = self.group.memory_requested.max(last.request.memory);
        self.peaks.extend(last.usage.memory.map(|memory| memory.0));
        if let Some(wall) = last.usage.wall {
            self.durations.push(wall.0);
            self.rank_among_slowest(last, wall);
        }
        if last.outcome().is_failure() {
            self.add_failure(last, count);
        }
        if self.kind != Kind::OfOneUser {
            self.hosts.add(last);
        }
    }

    fn rank_among_slowest(&mut self, attempt: &Attempt, wall: Seconds) {
        let slowest = &mut self.group.slowest;
        let place = slowest.partition_point(|(slower, _)| *slower >= wall);
        if place < SLOWEST
            && let Some(id) = &attempt.id
        {
            slowest.insert(place, (wall, id.clone()));
            slowest.truncate(SLOWEST);
        }
    }

    fn add_failure(&mut self, attempt: &Attempt, count: u64) {
        let first = || Failure {
            ending: attempt.ending,
            syntax: attempt.request.syntax.clone(),
            count: 0,
            tasks: TaskSet::default(),
            examples: Vec::new(),
            advice: None,
        };
        let (failure, tasks) = self.failures.entry(attempt.ending).or_insert_with(|| (first(), Vec::new()));
        failure.count += count;
        failure.examples.extend(attempt.id.clone());
        failure.examples.drain(..failure.examples.len().saturating_sub(EXAMPLES));
        if self.kind == Kind::Array
            && let Some(id) = &attempt.id
        {
            tasks.extend(id.tasks().ranges());
        }
        if self.kind != Kind::OfOneUser {
            let advice = Limit::reached_by(attempt).and_then(|limit| Advice::after_kill(attempt, limit));
            let candidates = failure.advice.take().into_iter().chain(advice);
            failure.advice = candidates.max_by_key(|advice| (advice.request.changed_time(), advice.request.memory));
        }
    }
}
