//! Accounting logs: one record a line, in the order in which jobs finished, and of any size.
//!
//! A question with a limit is answered from the end. Any other is streamed forward from the first block that
//! can matter.

mod batch;
mod blocks;
pub mod entry;
pub mod fold;
mod series;
mod tail;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

pub use batch::Batch;
use batch::{Scanner, opening_time};
use blocks::Blocks;
use entry::Misread;
use fold::Fragments;
pub use series::{files_in, in_order, series_in};
use tail::Tail;

use super::damage::Damage;
use super::input::{Body, Input};
use super::selection::Repeats;
use super::{Context, Sink};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::text::counted;
use crate::units::Seconds;

/// Records can be written this far out of order.
const LAG: Seconds = Seconds::HOUR;
/// The records of one job's tasks nearly always lie within this many bytes of its own.
const NEARBY: usize = 256 * 1024;

pub fn read(input: Input, cx: Context, sink: Sink) -> Result<()> {
    Walk::new(cx, blocks::BLOCK)?.one(input, sink)
}

pub fn read_rotated(log: &Path, cx: Context, sink: Sink) -> Result<()> {
    read_series(&series::rotations_of(log), cx, sink)
}

/// `logs` are newest first. Each is opened only if the query reaches back to it.
pub fn read_series(logs: &[PathBuf], cx: Context, sink: Sink) -> Result<()> {
    let mut walk = Walk::new(cx, blocks::BLOCK)?;
    // An unreadable predecessor must not hide the newer jobs.
    let forgive = |index: usize, result: Result<()>| match result {
        Err(error @ Error::Failed(_)) if index > 0 => {
            cx.console.warn(format_args!("some jobs may be missing: {error}"));
            Ok(())
        }
        other => other,
    };
    let began = |input: &Input| opening_time(&input.head, cx.config);
    if let Some(mut tail) = Tail::new(cx.query) {
        for (index, path) in logs.iter().enumerate() {
            let mut goes_on = true;
            let read = Input::open(path).and_then(|input| {
                let began = began(&input);
                goes_on = walk.backward(input, &mut tail)? && tail.wants_before(began);
                Ok(())
            });
            forgive(index, read)?;
            if !goes_on {
                break;
            }
        }
        return walk.finish(Some(tail), sink);
    }
    let oldest_needed = cx.query.earliest_end().and_then(|earliest| {
        logs.iter().position(|path| {
            Input::open(path).ok().and_then(|input| began(&input)).is_some_and(|time| time.plus(LAG) < earliest)
        })
    });
    for (index, path) in logs.iter().enumerate().take(oldest_needed.map_or(logs.len(), |index| index + 1)).rev() {
        forgive(index, Input::open(path).and_then(|input| walk.forward(input, sink)))?;
    }
    walk.finish(None, sink)
}

/// Whether a file begins as a log does.
pub fn recognises(head: &[u8], cx: Context) -> bool {
    let is_banner = head.starts_with(b"# Version: ") && !has_content(head, cx);
    is_banner || head.split(|&byte| byte == b'\n').any(|line| entry::parse(line, true, cx.config).is_ok())
}

fn has_content(head: &[u8], cx: Context) -> bool {
    head.split(|&byte| byte == b'\n').any(|line| !matches!(entry::parse(line, true, cx.config), Err(Misread::Blank)))
}

struct Walk<'a> {
    cx: Context<'a>,
    block: usize,
    fragments: Fragments,
    repeats: Repeats,
    /// Going forward, jobs wait here for tasks that are recorded after them.
    waiting: VecDeque<(Vec<Job>, usize)>,
    bytes_read: usize,
}

impl<'a> Walk<'a> {
    fn new(cx: Context<'a>, block: usize) -> Result<Self> {
        cx.require_no_cluster("an accounting log")?;
        Ok(Self {
            cx,
            block,
            fragments: Fragments::default(),
            repeats: Repeats::default(),
            waiting: VecDeque::new(),
            bytes_read: 0,
        })
    }

    fn one(mut self, input: Input, sink: Sink) -> Result<()> {
        let mut tail = Tail::new(self.cx.query);
        match &mut tail {
            Some(tail) => self.backward(input, tail).map(drop)?,
            None => self.forward(input, sink)?,
        }
        self.finish(tail, sink)
    }

    /// Returns whether the start of the log was reached.
    fn backward(&self, input: Input, tail: &mut Tail) -> Result<bool> {
        let mut goes_on = true;
        if matches!(input.body, Body::Seekable(_)) {
            let newest_first = |blocks: &Blocks| Ok((0..blocks.count()).rev());
            scan(input, self.cx, self.block, newest_first, |batch| {
                goes_on = tail.take(batch);
                goes_on
            })?;
        } else {
            let mut gatherer = tail.gatherer();
            scan(
                input,
                self.cx,
                self.block,
                |_| Ok(0..0),
                |batch| {
                    gatherer.push(batch);
                    true
                },
            )?;
            tail.take(gatherer.finish());
        }
        Ok(goes_on)
    }

    fn forward(&mut self, input: Input, sink: Sink) -> Result<()> {
        let (cx, mut written) = (self.cx, Ok(()));
        scan(
            input,
            cx,
            self.block,
            |blocks| Ok(first_needed(blocks, cx)?..blocks.count()),
            |batch| {
                self.fragments.learn(batch.fragments);
                self.bytes_read += batch.size;
                self.waiting.push_back((batch.jobs, self.bytes_read));
                written = self.release(self.bytes_read.saturating_sub(NEARBY), sink);
                written.is_ok()
            },
        )?;
        written
    }

    fn release(&mut self, up_to: usize, sink: Sink) -> Result<()> {
        while let Some((mut jobs, _)) = self.waiting.pop_front_if(|(_, position)| *position <= up_to) {
            jobs.retain(|job| self.repeats.is_new(job));
            jobs.iter_mut().for_each(|job| self.fragments.complete(job));
            jobs.into_iter().try_for_each(&mut *sink)?;
        }
        Ok(())
    }

    fn finish(mut self, tail: Option<Tail>, sink: Sink) -> Result<()> {
        let mut is_whole = self.cx.query.needs().next().is_none();
        if let Some((jobs, fragments)) = tail.map(Tail::finish) {
            is_whole &= Some(jobs.len()) < self.cx.query.limit;
            self.waiting.push_back((jobs, 0));
            self.fragments = fragments;
        }
        self.release(usize::MAX, sink)?;
        // With a filter or a limit, tasks are also left over from jobs that were not asked for.
        if is_whole && self.cx.query.ended_after.is_none() && self.fragments.stray_tasks() > 0 {
            let tasks = counted(self.fragments.stray_tasks(), "parallel task");
            self.cx
                .console
                .hint(format_args!("no row for {tasks}: the log has no record of the end of the job itself"));
        }
        Ok(())
    }
}

/// Steps back from the end in growing strides, to a block from before the query's earliest job.
fn first_needed(blocks: &Blocks, cx: Context) -> std::io::Result<u64> {
    let Some(earliest) = cx.query.earliest_end() else { return Ok(0) };
    let (mut index, mut buffer) = (blocks.count(), Vec::new());
    while index > 0 {
        index = index.saturating_sub(1 + (blocks.count() - index) / 4);
        if blocks.scan(index, &mut buffer)?.clock.is_some_and(|time| time.plus(LAG) < earliest) {
            break;
        }
    }
    Ok(index)
}

/// Scans one log, in the order that `choose` gives if it is a plain file, and reports its damage.
fn scan<I: Iterator<Item = u64> + Clone + Send>(
    input: Input,
    cx: Context,
    block: usize,
    choose: impl FnOnce(&Blocks) -> std::io::Result<I>,
    mut visit: impl FnMut(Batch) -> bool,
) -> Result<()> {
    let Input { name, head, body } = input;
    cx.console.trace(format_args!("reading {name} as an accounting log"));
    let scanner = Scanner::new(&head, cx);
    let (mut damage, mut has_records) = (Damage::default(), !has_content(&head, cx));
    let inspect = |mut batch: Batch| {
        damage.absorb(std::mem::take(&mut batch.damage));
        has_records |= batch.has_records;
        visit(batch)
    };
    let failed = |error| Error::cannot_read(&name, error);
    match body {
        Body::Stream(reader) => blocks::each_of_stream(reader, &scanner, block, inspect).map_err(failed)?,
        Body::Seekable(file) => {
            let blocks = Blocks::new(&file, &scanner, block).map_err(failed)?;
            choose(&blocks).and_then(|indexes| blocks.each(indexes, inspect)).map_err(failed)?;
            damage.first = damage.first.map(|(place, cause)| (blocks.as_line(place), cause));
        }
    }
    if !has_records && !recognises(&head, cx) {
        return Err(super::saved::unreadable(&name, &head, &damage));
    }
    damage.report(&name, cx.console);
    Ok(())
}
