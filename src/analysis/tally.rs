//! Adding up the jobs of one group.

use super::evidence::Evidence;
use super::failures::Failures;
use super::findings::Sign;
use super::group::{Group, sum};
use super::limits::Limit;
use super::spread::Sample;
use super::suspect::Hosts;
use crate::model::{Attempt, Job, Outcome, Warning, work};
use crate::text::Text;
use crate::units::{Bytes, Seconds};

const SLOWEST: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Array,
    LikeNamed,
    /// Jobs of unlike kinds have no usual request, and no node can be judged by them.
    Mixed,
}

pub struct Tally {
    group: Group,
    kind: Kind,
    durations: Sample,
    peaks: Sample,
    failures: Failures,
    hidden_failures: Failures,
    hosts: Hosts,
    evidence: Evidence,
}

impl Tally {
    pub fn new(first: &Attempt, kind: Kind, key: Option<Text>) -> Self {
        let is_named_by_key = kind == Kind::Mixed || (kind == Kind::LikeNamed && first.detail().rule.is_some());
        let group = Group {
            array: if kind == Kind::Array { first.number() } else { None },
            name: if is_named_by_key { key.clone() } else { first.name.clone() },
            user: first.user.clone(),
            key,
            ..Group::default()
        };
        Self {
            group,
            kind,
            durations: Sample::in_units_of(1),
            peaks: Sample::in_units_of(Bytes::KIB.0),
            failures: Failures::default(),
            hidden_failures: Failures::default(),
            hosts: Hosts::default(),
            evidence: Evidence::default(),
        }
    }

    pub fn add(&mut self, job: &Job) {
        job.attempts()
            .filter(|attempt| !attempt.is_active())
            .for_each(|attempt| self.add_hours(attempt, 1.0));
        self.count(&job.last);
    }

    /// `share` is the part of the attempt that is this group's.
    pub fn add_hours(&mut self, attempt: &Attempt, share: f64) {
        let Some(hours) = attempt.usage.wall.map(|wall| wall.hours() * share) else { return };
        let group = &mut self.group;
        let gib_hours = |memory: Option<Bytes>| memory.map(|memory| memory.gib() * hours);
        group.memory.add(gib_hours(attempt.request.memory), gib_hours(attempt.usage.memory));
        group.gpu_hours = sum(group.gpu_hours, attempt.request.gpus.map(|gpus| f64::from(gpus) * hours));

        let reserved = attempt.request.cores.map(|cores| f64::from(cores) * hours);
        let used = attempt.usage.cpu.map(|cpu| cpu.as_secs_f64() * share / Seconds::HOUR.0 as f64);
        group.cores.add(reserved, used);
        let useful = if attempt.outcome().is_failure() { Some(0.0) } else { used };
        if let (Some(reserved), Some(useful)) = (reserved, useful) {
            group.wasted += (reserved - useful).max(0.0);
        }
    }

    pub fn count(&mut self, last: &Attempt) {
        self.group.user.take_if(|user| last.user.as_ref() != Some(user));
        if self.kind == Kind::LikeNamed && last.name != self.group.name {
            self.group.name.clone_from(&self.group.key);
        }
        let Some(count) = last.count() else {
            self.group.has_uncounted = true;
            return;
        };
        *self.group.outcomes.entry(last.outcome()).or_default() += count;
        // The killed tasks of an array get a request of their own, and the others the usual one.
        if self.kind == Kind::LikeNamed || (self.kind == Kind::Array && Limit::wanted_by(last).is_none()) {
            self.evidence.add(last);
        }
        if !last.is_active() {
            self.add_finished(last);
        }
    }

    pub fn finish(self) -> Group {
        let failures = self.failures.finish();
        // Where a limit killed more jobs than succeeded, the usual job is one that needs more.
        let successes = self.group.count(|outcome| outcome == Outcome::Success);
        let mut most = failures
            .iter()
            .filter(|failure| failure.count > successes && Sign::of(&failure.first) != Some(Sign::Hung));
        let for_the_killed = most.find_map(|failure| failure.advice.clone());
        Group {
            duration: self.durations.spread(Seconds),
            peak_memory: self.peaks.spread(Bytes),
            failures,
            hidden_failures: self.hidden_failures.finish(),
            suspect: self.hosts.suspect(),
            advice: for_the_killed.or_else(|| self.evidence.advice()),
            ..self.group
        }
    }

    fn add_finished(&mut self, last: &Attempt) {
        self.group.with_failed_step += u64::from(last.has(Warning::StepFailed));
        self.group.memory_requested = self.group.memory_requested.max(last.request.memory);
        last.usage.memory.into_iter().for_each(|memory| self.peaks.push(memory.0));
        if let Some(wall) = last.usage.wall {
            self.durations.push(wall.0);
            self.rank_among_slowest(last, wall);
        }
        let is_array = self.kind == Kind::Array;
        if last.outcome().is_failure() {
            self.failures.add(last, is_array, self.kind != Kind::Mixed && !work::is_unknown(last));
        } else if last.has(Warning::ErrorInLog) {
            self.hidden_failures.add(last, is_array, true);
        }
        if self.kind != Kind::Mixed {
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
}
