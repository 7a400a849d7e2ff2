//! Collecting a log from its end, and knowing when to stop.

use std::collections::VecDeque;

use super::batch::Batch;
use super::fold::Fragments;
use super::{LAG, NEARBY};
use crate::clock::Timestamp;
use crate::job::{ID_LIFETIME, Job};
use crate::query::Query;
use crate::source::selection::Repeats;

pub struct Tail<'a> {
    query: &'a Query,
    /// Newest first.
    jobs: Vec<Job>,
    fragments: Fragments,
    repeats: Repeats,
    /// Bytes read since the last wanted job was found.
    beyond: usize,
    /// The earliest time at which one of the jobs was submitted.
    submitted: Option<Timestamp>,
}

impl<'a> Tail<'a> {
    /// `None` if the query wants so much that reading forward is better: that holds nothing in memory.
    pub fn new(query: &'a Query) -> Option<Self> {
        let is_bounded = if query.id.is_some() { !query.reused_ids } else { query.limit.is_some() };
        is_bounded.then(|| Self {
            query,
            jobs: Vec::new(),
            fragments: Fragments::default(),
            repeats: Repeats::default(),
            beyond: 0,
            submitted: None,
        })
    }

    /// Takes the block before those taken so far. Returns whether to go further back.
    pub fn take(&mut self, batch: Batch) -> bool {
        if self.room() == 0 {
            self.beyond += batch.size;
        }
        self.fragments.learn(batch.fragments);
        for job in batch.jobs.into_iter().rev() {
            if self.room() > 0 && self.repeats.is_new(&job) {
                self.submitted = [self.submitted, job.submitted.or(job.ended)].into_iter().flatten().min();
                self.jobs.push(job);
            }
        }
        (self.room() == 0 && self.beyond < NEARBY) || self.wants_before(batch.clock)
    }

    /// Whether anything wanted may have been written before `time`.
    pub fn wants_before(&self, time: Option<Timestamp>) -> bool {
        let horizon = if self.room() == 0 {
            let Some(reach) = self.jobs.iter().filter_map(|job| self.fragments.reach(job)).min() else { return false };
            Some(reach)
        } else if self.query.id.is_some() {
            self.submitted.map(|submitted| submitted.minus(ID_LIFETIME))
        } else {
            self.query.earliest_end().map(|earliest| earliest.minus(LAG))
        };
        time.zip(horizon).is_none_or(|(time, horizon)| time >= horizon)
    }

    /// For a log that can only be read forward: joins its batches into one, keeping only the newest jobs.
    pub fn gatherer(&self) -> Gatherer {
        Gatherer { room: self.room(), jobs: VecDeque::new(), rest: Batch::default(), repeats: Repeats::default() }
    }

    /// The jobs, oldest first, and the fragments that belong to them.
    pub fn finish(mut self) -> (Vec<Job>, Fragments) {
        self.jobs.reverse();
        (self.jobs, self.fragments)
    }

    fn room(&self) -> usize {
        self.query.limit.filter(|_| self.query.id.is_none()).map_or(usize::MAX, |limit| limit - self.jobs.len())
    }
}

pub struct Gatherer {
    room: usize,
    jobs: VecDeque<Job>,
    rest: Batch,
    repeats: Repeats,
}

impl Gatherer {
    pub fn push(&mut self, batch: Batch) {
        self.jobs.extend(batch.jobs.into_iter().filter(|job| self.repeats.is_new(job)));
        self.jobs.drain(..self.jobs.len().saturating_sub(self.room));
        self.rest.fragments.extend(batch.fragments);
    }

    pub fn finish(self) -> Batch {
        Batch { jobs: self.jobs.into(), ..self.rest }
    }
}
