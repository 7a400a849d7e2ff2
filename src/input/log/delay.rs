//! Attempts wait for the fragments that are recorded after them.

use std::collections::VecDeque;

use super::batch::Batch;
use super::format::AllFragments;
use crate::error::Result;
use crate::input::Sink;
use crate::model::Attempt;
use crate::model::identity::Repeats;
use crate::query::Query;

/// The fragments that follow an attempt nearly always lie within this many bytes of its own record.
const NEARBY: usize = 256 * 1024;

pub struct Delay<'a> {
    query: &'a Query,
    fragments: AllFragments<'a>,
    repeats: Repeats,
    /// Each block's attempts, and where the block ends.
    waiting: VecDeque<(Vec<Attempt>, usize)>,
    bytes_read: usize,
}

impl<'a> Delay<'a> {
    pub fn new(query: &'a Query, fragments: AllFragments<'a>) -> Self {
        Self {
            query,
            fragments,
            repeats: Repeats::default(),
            waiting: VecDeque::new(),
            bytes_read: 0,
        }
    }

    pub fn push(&mut self, batch: Batch, sink: Sink) -> Result<()> {
        self.bytes_read += batch.size;
        self.waiting.push_back((batch.attempts, self.bytes_read));
        let ended = self.fragments.learn(batch.fragments);
        self.add(ended);
        self.release(self.bytes_read.saturating_sub(NEARBY), sink)
    }

    /// Returns the fragments that are left over.
    pub fn finish(mut self, sink: Sink) -> Result<AllFragments<'a>> {
        let ended = self.fragments.finish();
        self.add(ended);
        self.release(usize::MAX, sink)?;
        Ok(self.fragments)
    }

    fn add(&mut self, mut ended: Vec<Attempt>) {
        ended.retain(|attempt| self.query.must_fetch(attempt));
        self.waiting.push_back((ended, self.bytes_read));
    }

    fn release(&mut self, up_to: usize, sink: Sink) -> Result<()> {
        while let Some((attempts, _)) = self.waiting.pop_front_if(|(_, end)| *end <= up_to) {
            for mut attempt in attempts {
                if self.repeats.is_new(&attempt) {
                    self.fragments.complete(&mut attempt);
                    sink(attempt)?;
                }
            }
        }
        Ok(())
    }
}
