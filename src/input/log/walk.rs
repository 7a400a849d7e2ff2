//! Going through one log or a series of them, in the direction that suits the query.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use super::batch::{Batch, Scanner};
use super::blocks::{self, BLOCK, Blocks};
use super::delay::Delay;
use super::format::{self, AllFragments, Formats};
use super::order::{LAG, Order};
use super::rotation::Snapshot;
use super::series;
use super::tail::Tail;
use crate::clock::Timestamp;
use crate::error::{Error, Result};
use crate::input::context::{Context, Sink};
use crate::input::damage::Damage;
use crate::input::open::{Body, Input};
use crate::input::refusal;
use crate::query::Query;
use crate::units::Seconds;

const PERIODS_IN_DAYS: [u64; 3] = [1, 30, 365];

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
        let tail = self.tail().filter(|_| story.is_none());
        let input = match (tail, input.duplicate()) {
            (Some(mut tail), Some(again)) => {
                self.backward(input, &mut tail)?;
                if !tail.is_overfull() {
                    return self.finish_tail(tail, sink);
                }
                again
            }
            (Some(mut tail), None) if self.cx.query.ids.is_none() => {
                self.backward(input, &mut tail)?;
                return self.finish_tail(tail, sink);
            }
            _ => input,
        };
        let mut delay = self.delay();
        self.with_lead(story).forward(input, &mut delay, sink)?;
        self.finish(delay, sink)
    }

    /// `logs` are newest first, by their names. Each is read only if the query reaches back to it.
    pub fn series(&self, logs: &[PathBuf], sink: Sink) -> Result<()> {
        let open_newest = || File::open(logs.first()?).ok();
        let before = open_newest().as_ref().and_then(Snapshot::of);
        let result = self
            .checked_series(&series::checked(logs, |path| self.formats.age(path), |log| self.opening_time(log)), sink);
        if let Some(before) = before {
            before.check(open_newest().as_ref(), &Input::name_of(&logs[0]), self.cx.console);
        }
        result
    }

    fn checked_series(&self, logs: &[PathBuf], sink: Sink) -> Result<()> {
        let mut inputs = logs.iter().filter_map(|path| Input::open(path).ok());
        let newest = inputs.find(|input| !format::is_blank(&input.head));
        let story = newest.as_ref().and_then(|input| self.formats.story_length(&input.head, self.cx));
        let walk = self.with_lead(story);
        match (self.tail(), story) {
            (Some(tail), None) => walk.series_backward(logs, tail, sink),
            (Some(_), Some(_)) if let Some(latest) = newest.and_then(|input| self.opening_time(&input)) => {
                walk.series_by_periods(logs, latest, sink)
            }
            _ => walk.series_forward(logs, sink),
        }
    }

    fn with_lead(&self, story: Option<Seconds>) -> Self {
        Self { formats: self.formats.clone(), lead: story.unwrap_or(LAG), ..*self }
    }

    fn series_backward(&self, logs: &[PathBuf], mut tail: Tail, sink: Sink) -> Result<()> {
        for (index, path) in logs.iter().enumerate() {
            match Input::open(path).and_then(|input| self.backward(self.probed(input), &mut tail)) {
                _ if tail.is_overfull() => {
                    drop(tail);
                    return self.series_forward(logs, sink);
                }
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => self.forgive_predecessor(index, error)?,
            }
        }
        self.finish_tail(tail, sink)
    }

    fn series_forward(&self, logs: &[PathBuf], sink: Sink) -> Result<()> {
        let mut delay = self.delay();
        for (index, path) in logs.iter().enumerate().take(self.count_needed(logs)).rev() {
            if let Err(error) = Input::open(path).and_then(|input| self.forward(self.probed(input), &mut delay, sink)) {
                self.forgive_predecessor(index, error)?;
            }
        }
        self.finish(delay, sink)
    }

    /// The end of a log that can only be read forward: ever longer periods, until one holds the answer.
    fn series_by_periods(&self, logs: &[PathBuf], latest: Timestamp, sink: Sink) -> Result<()> {
        let asked = self.cx.query;
        for since in PERIODS_IN_DAYS.map(|days| latest.minus(Seconds::DAY.times(days))) {
            let query = &Query { ended_after: asked.ended_after.max(Some(since)), ..asked.clone() };
            let walk = Walk { cx: Context { query, ..self.cx }, formats: self.formats.clone(), ..*self };
            if walk.count_needed(logs) == self.count_needed(logs) {
                break;
            }
            let mut found = Vec::new();
            walk.series_forward(logs, &mut |attempt| {
                found.push(attempt);
                Ok(())
            })?;
            let is_enough = match &asked.ids {
                Some(ids) => ids.iter().all(|id| {
                    found
                        .iter()
                        .rfind(|attempt| id.has_number_of(attempt))
                        .is_some_and(|last| last.submitted >= Some(since))
                }),
                None => asked.limit.is_some_and(|limit| found.len() >= limit),
            };
            if is_enough && !asked.may_lack_tasks(&found) {
                return found.into_iter().try_for_each(sink);
            }
        }
        self.series_forward(logs, sink)
    }

    /// Nothing can be skipped in a log that is out of order, so it is read as a stream is.
    fn probed(&self, input: Input) -> Input {
        match &input.body {
            Body::Seekable(file) if self.order(&input.head).is_broken_in_file(file) => {
                self.warn_of_order(&input.name);
                Input { body: Body::Stream(input.body.into_reader()), ..input }
            }
            _ => input,
        }
    }

    fn order(&self, head: &[u8]) -> Order<'a> {
        Order::new(head, self.formats.clone(), self.cx)
    }

    fn warn_of_order(&self, name: &str) {
        let remedy = "join logs oldest first, or give each with --file";
        self.cx
            .console
            .warn(format_args!("{name} is out of order: it goes on with jobs older than its first; {remedy}"));
    }

    fn delay(&self) -> Delay<'a> {
        Delay::new(self.cx.query, self.formats.fragments(self.cx))
    }

    fn tail(&self) -> Option<Tail<'a>> {
        Tail::new(self.cx.query, self.formats.fragments(self.cx))
    }

    /// An unreadable predecessor must not hide the newer jobs.
    fn forgive_predecessor(&self, index: usize, error: Error) -> Result<()> {
        if index == 0 || !matches!(error, Error::Failed(_)) {
            return Err(error);
        }
        self.cx.console.warn_of_gap(format_args!("some jobs may be missing: {error}"));
        Ok(())
    }

    fn count_needed(&self, logs: &[PathBuf]) -> usize {
        let Some(earliest) = self.cx.query.earliest_fetch() else { return logs.len() };
        let began_earlier = |path: &PathBuf| {
            let began = Input::open(path).ok().and_then(|input| self.opening_time(&input));
            began.is_some_and(|began| began.plus(self.lead) < earliest)
        };
        logs.iter().position(began_earlier).map_or(logs.len(), |index| index + 1)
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

    /// Gives `visit` each block's batch until it returns false, and reports the damage met.
    fn scan(&self, input: Input, direction: Direction, mut visit: impl FnMut(Batch) -> bool) -> Result<()> {
        let Input { name, head, body } = input;
        self.cx.console.trace(format_args!("reading {name} as an accounting log"));
        let mut scanner = Scanner::new(&head, &self.formats, self.cx);
        scanner.order = matches!(body, Body::Stream(_)).then(|| self.order(&head));
        let mut damage = Damage::default();
        let mut has_records = false;
        let inspect = |mut batch: Batch| {
            damage.absorb(std::mem::take(&mut batch.damage));
            has_records |= batch.has_records;
            if batch.is_out_of_order {
                self.warn_of_order(&name);
            }
            visit(batch)
        };
        let failed = |error| Error::cannot_read(&name, error);
        match body {
            Body::Stream(reader) => {
                blocks::each_of_stream(reader, &scanner, self.block_size, inspect).map_err(failed)?
            }
            Body::Seekable(file) => {
                let before = Snapshot::of(&file);
                let blocks = Blocks::new(&file, &scanner, self.block_size).map_err(failed)?;
                match direction {
                    Direction::Backward => blocks.each((0..blocks.count()).rev(), inspect),
                    Direction::Forward => self.needed_blocks(&blocks).and_then(|needed| blocks.each(needed, inspect)),
                }
                .map_err(failed)?;
                before.inspect(|before| before.check(Some(&file), &name, self.cx.console));
                damage.first = damage.first.map(|(place, cause)| (blocks.as_line(place), cause));
            }
        }
        if !has_records && !format::is_blank(&head) && !self.formats.recognises(&head, self.cx) {
            return Err(refusal::unreadable(&name, &head, &damage, None, "an accounting log was expected"));
        }
        damage.report(&name, self.cx.console);
        Ok(())
    }

    /// Steps back from the end in growing strides, to a block from before the query's earliest attempt.
    fn needed_blocks(&self, blocks: &Blocks) -> io::Result<Range<u64>> {
        let count = blocks.count();
        let Some(earliest) = self.cx.query.earliest_fetch() else { return Ok(0..count) };
        let mut first = count;
        let mut buffer = Vec::new();
        while first > 0 {
            first = first.saturating_sub(1 + (count - first) / 4);
            if blocks.scan(first, &mut buffer)?.clock.is_some_and(|time| time.plus(self.lead) < earliest) {
                break;
            }
        }
        Ok(first..count)
    }
}
