//! Going through one log or a series of them, in the direction that suits the query.

mod rotated;
mod scan;

use super::batch::Scanner;
use super::blocks::BLOCK;
use super::delay::Delay;
use super::format::{AllFragments, Formats};
use super::order::LAG;
use super::tail::Tail;
use crate::clock::Timestamp;
use crate::error::Result;
use crate::input::context::{Context, Sink};
use crate::input::open::{Body, Input};
use crate::units::Seconds;

pub struct Walk<'a> {
    cx: Context<'a>,
    formats: Formats<'a>,
    pub block_size: usize,
    /// How long before the first wanted attempt ended the reading must begin.
    lead: Seconds,
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl<'a> Walk<'a> {
    pub fn new(formats: Formats<'a>, cx: Context<'a>) -> Result<Self> {
        cx.refuse_cluster("an accounting log")?;
        Ok(Self { cx, formats, block_size: BLOCK, lead: LAG })
    }

    pub fn one(&self, input: Input, sink: Sink) -> Result<()> {
        let input = self.probed(input);
        let story = self.formats.story_length(&input.head, self.cx);
        let Some(mut tail) = self.tail().filter(|_| story.is_none()) else {
            return self.with_lead(story).whole(input, sink);
        };
        if self.cx.query.ids.is_none() {
            self.backward(input, &mut tail)?;
            return self.finish_tail(tail, sink);
        }
        // An id can name more attempts than a tail holds, so the log must be there to be read again.
        if let Some(copy) = input.duplicate() {
            self.backward(copy, &mut tail)?;
            if !tail.is_overfull() {
                return self.finish_tail(tail, sink);
            }
        }
        drop(tail);
        self.whole(input, sink)
    }

    fn whole(&self, input: Input, sink: Sink) -> Result<()> {
        let mut delay = self.delay();
        self.forward(input, &mut delay, sink)?;
        self.finish(delay, sink)
    }

    fn with_lead(&self, story: Option<Seconds>) -> Self {
        Self { formats: self.formats.clone(), lead: story.unwrap_or(LAG), ..*self }
    }

    fn delay(&self) -> Delay<'a> {
        Delay::new(self.cx.query, self.formats.fragments(self.cx))
    }

    fn tail(&self) -> Option<Tail<'a>> {
        Tail::new(self.cx.query, self.formats.fragments(self.cx))
    }

    fn opening_time(&self, input: &Input) -> Option<Timestamp> {
        Scanner::new(&input.head, &self.formats, self.cx).opening_time(&input.head)
    }

    /// Returns whether the log before this one is wanted too.
    fn backward(&self, input: Input, tail: &mut Tail) -> Result<bool> {
        let began = self.opening_time(&input);
        let mut wants_more = true;
        if matches!(input.body, Body::Seekable(_)) {
            self.scan(input, Direction::Backward, |batch| {
                wants_more = tail.take(batch);
                wants_more
            })?;
        } else {
            let mut gatherer = tail.gatherer();
            self.scan(input, Direction::Forward, |batch| {
                gatherer.push(batch);
                true
            })?;
            tail.take(gatherer.finish());
        }
        Ok(wants_more && tail.wants_before(began))
    }

    fn forward(&self, input: Input, delay: &mut Delay, sink: Sink) -> Result<()> {
        let mut written = Ok(());
        self.scan(input, Direction::Forward, |batch| {
            written = delay.push(batch, sink);
            written.is_ok()
        })?;
        written
    }

    fn finish_tail(&self, tail: Tail, sink: Sink) -> Result<()> {
        let (attempts, mut fragments) = tail.finish();
        let saw_every_attempt = self.cx.query.limit.is_some_and(|limit| attempts.len() < limit);
        for mut attempt in attempts {
            fragments.complete(&mut attempt);
            sink(attempt)?;
        }
        if saw_every_attempt {
            self.note_leftovers(&fragments);
        }
        Ok(())
    }

    fn finish(&self, delay: Delay, sink: Sink) -> Result<()> {
        self.note_leftovers(&delay.finish(sink)?);
        Ok(())
    }

    /// With a filter, fragments are also left over from attempts that were not asked for.
    fn note_leftovers(&self, fragments: &AllFragments) {
        let query = self.cx.query;
        if query.needs().next().is_none() && query.ended_after.is_none() {
            fragments.leftovers().for_each(|note| self.cx.console.hint(note));
        }
    }
}
