//! Collecting a log from its end, and knowing when to stop.

use std::collections::VecDeque;

use super::batch::Batch;
use super::format::AllFragments;
use super::order::LAG;
use crate::clock::Timestamp;
use crate::model::Attempt;
use crate::model::identity::{ID_LIFETIME, Repeats};
use crate::query::Query;

/// The fragments of an attempt nearly always lie within this many bytes of its own record.
pub const NEARBY: usize = 256 * 1024;

/// With more attempts of the jobs asked for, it is better to read forward and hold none.
const MOST_WITH_IDS: usize = 2000;

pub struct Tail<'a> {
    query: &'a Query,
    /// Newest first.
    attempts: Vec<Attempt>,
    fragments: AllFragments<'a>,
    repeats: Repeats,
    /// Bytes read since the last wanted attempt was found.
    beyond: usize,
    first_submitted: Option<Timestamp>,
}

impl<'a> Tail<'a> {
    /// `None` if the query wants so much that reading forward is better: that holds nothing in memory.
    pub fn new(query: &'a Query, fragments: AllFragments<'a>) -> Option<Self> {
        let is_bounded = if query.ids.is_some() { !query.reused_ids } else { query.limit.is_some() };
        is_bounded.then(|| Self {
            query,
            attempts: Vec::new(),
            fragments,
            repeats: Repeats::default(),
            beyond: 0,
            first_submitted: None,
        })
    }

    /// Takes the block before those taken so far. Returns whether to go further back.
    pub fn take(&mut self, batch: Batch) -> bool {
        if self.room() == 0 {
            self.beyond += batch.size;
        }
        self.fragments.learn(batch.fragments);
        for attempt in batch.attempts.into_iter().rev() {
            if self.room() > 0 && self.repeats.is_new(&attempt) {
                let submitted = attempt.submitted.or(attempt.ended);
                self.first_submitted = self.first_submitted.into_iter().chain(submitted).min();
                self.attempts.push(attempt);
            }
        }
        !self.is_overfull() && ((self.room() == 0 && self.beyond < NEARBY) || self.wants_before(batch.clock))
    }

    pub fn is_overfull(&self) -> bool {
        self.query.ids.is_some() && self.room() == 0
    }

    /// Whether anything wanted may have been written before `time`.
    pub fn wants_before(&self, time: Option<Timestamp>) -> bool {
        let horizon = if self.room() == 0 {
            let reach = self.attempts.iter().filter_map(|attempt| self.fragments.reach(attempt)).min();
            if reach.is_none() {
                return false;
            }
            reach
        } else if let Some(ids) = &self.query.ids {
            let has_met_all = ids.iter().all(|id| self.attempts.iter().any(|attempt| id.has_number_of(attempt)));
            self.first_submitted
                .filter(|_| has_met_all && !self.query.may_lack_tasks(&self.attempts))
                .map(|submitted| submitted.minus(ID_LIFETIME))
        } else {
            self.query.earliest_fetch().map(|earliest| earliest.minus(LAG))
        };
        time.zip(horizon).is_none_or(|(time, horizon)| time >= horizon)
    }

    pub fn gatherer(&self) -> Gatherer {
        Gatherer {
            room: self.room(),
            attempts: VecDeque::new(),
            rest: Batch::default(),
            repeats: Repeats::default(),
        }
    }

    /// The attempts, oldest first, and the fragments that belong to them.
    pub fn finish(mut self) -> (Vec<Attempt>, AllFragments<'a>) {
        self.attempts.reverse();
        (self.attempts, self.fragments)
    }

    fn room(&self) -> usize {
        match (&self.query.ids, self.query.limit) {
            (None, Some(limit)) => limit - self.attempts.len(),
            _ => MOST_WITH_IDS - self.attempts.len(),
        }
    }
}

/// For a log that can only be read forward: joins its batches into one, keeping only the newest attempts.
pub struct Gatherer {
    room: usize,
    attempts: VecDeque<Attempt>,
    rest: Batch,
    repeats: Repeats,
}

impl Gatherer {
    pub fn push(&mut self, batch: Batch) {
        // A break in the order shows at the latest in the batch after its own, so the surplus waits that long.
        self.rest.is_out_of_order |= batch.is_out_of_order;
        self.drop_surplus();
        self.attempts
            .extend(batch.attempts.into_iter().filter(|attempt| self.repeats.is_new(attempt)));
        self.rest.fragments.extend(batch.fragments);
    }

    pub fn finish(mut self) -> Batch {
        self.drop_surplus();
        Batch { attempts: self.attempts.into(), ..self.rest }
    }

    fn drop_surplus(&mut self) {
        if self.rest.is_out_of_order {
            self.attempts.make_contiguous().sort_by_key(Attempt::finished_at);
        }
        self.attempts.drain(..self.attempts.len().saturating_sub(self.room));
    }
}
