//! What one block of a log holds for a query.

use std::ops::Range;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};

use super::entry::{self, Entry, Misread};
use crate::clock::Timestamp;
use crate::config::Config;
use crate::job::Job;
use crate::source::Context;
use crate::source::damage::{Damage, LARGEST_RECORD, Place, TOO_LONG};

const CLOCK_SAMPLES: usize = 6;
/// A log's last block can be so short that it holds nothing but late records.
const LEAST_FOR_CLOCK: usize = 32 * 1024;
/// About as many records as a block can hold.
const MOST_RESERVED: usize = 1024;

#[derive(Default)]
pub struct Batch {
    pub jobs: Vec<Job>,
    /// Tasks and deletions, to be folded into their jobs.
    pub fragments: Vec<Entry>,
    /// About when the block was written: what comes before it in the log ended earlier.
    pub clock: Option<Timestamp>,
    pub damage: Damage,
    pub has_records: bool,
    pub size: usize,
}

pub struct Scanner<'a> {
    cx: Context<'a>,
    /// Only a line that holds one of these can matter. Searching for them is many times faster than splitting
    /// every line; with none, every line is read.
    needles: Vec<Finder<'static>>,
}

impl<'a> Scanner<'a> {
    pub fn new(head: &[u8], cx: Context<'a>) -> Self {
        let is_written_plainly =
            |user: &String| user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        let wanted = cx.query.id.map(|id| id.number.to_string()).or(cx.query.user.clone().filter(is_written_plainly));
        // A file that does not begin well is read in full, so that its faults are seen.
        let first_job = first_jobs(head, cx.config).next();
        let needles = match (wanted, first_job) {
            (Some(wanted), Some(job)) if job.scheduler == crate::job::Scheduler::GridEngine => vec![wanted],
            // A PBS deletion does not name the job's owner.
            (Some(wanted), Some(_)) => vec![wanted, ";D;".into()],
            _ => Vec::new(),
        };
        Self { cx, needles: needles.iter().map(|needle| Finder::new(needle).into_owned()).collect() }
    }

    /// `block` is whole lines; `place` says where an offset in it is in the log.
    pub fn scan(&self, block: &[u8], place: impl Fn(usize) -> Place) -> Batch {
        let mut batch = Batch {
            size: block.len(),
            clock: self.clock(block),
            has_records: !self.needles.is_empty(),
            ..Batch::default()
        };
        // Prose around the records is no damage, but noise between them is.
        let (mut noise, mut follows_record) = (Damage::default(), false);
        let candidates = self.candidates(block);
        batch.jobs.reserve(candidates.len().min(MOST_RESERVED));
        for range in candidates {
            let (line, start) = (&block[range.clone()], range.start);
            let parsed = if line.len() > LARGEST_RECORD {
                Err(TOO_LONG.into())
            } else {
                entry::parse(line, range.end < block.len(), self.cx.config)
            };
            match parsed {
                Err(Misread::Foreign) if follows_record && !line.windows(2).any(|pair| pair == b"$ ") => {
                    noise.add_lazily(|| (place(start), "it is not a record".into()));
                }
                Err(Misread::Blank | Misread::Foreign) => {}
                Err(Misread::Damaged(cause)) => batch.damage.add_lazily(|| (place(start), cause)),
                Ok(entry) => {
                    (batch.has_records, follows_record) = (true, true);
                    if noise.count > 0 {
                        batch.damage.absorb(std::mem::take(&mut noise));
                    }
                    batch.keep(entry, self.cx);
                }
            }
        }
        batch
    }

    /// The lines worth parsing, without their newlines.
    fn candidates(&self, block: &[u8]) -> Vec<Range<usize>> {
        let mut lines = Vec::new();
        if self.needles.is_empty() {
            let mut start = 0;
            lines.extend(
                memchr_iter(b'\n', block).chain([block.len()]).map(|end| std::mem::replace(&mut start, end + 1)..end),
            );
        }
        for needle in &self.needles {
            let mut from = 0;
            while let Some(found) = needle.find(&block[from..]) {
                let line = line_at(block, from + found);
                from = line.end;
                lines.push(line);
            }
        }
        if self.needles.len() > 1 {
            lines.sort_by_key(|line| line.start);
            lines.dedup();
        }
        lines
    }

    /// The latest of several samples, since a node that reports late writes old times into a new block.
    fn clock(&self, block: &[u8]) -> Option<Timestamp> {
        let sample = |index| end_time(&block[line_at(block, block.len() * index / CLOCK_SAMPLES)], self.cx.config);
        (0..CLOCK_SAMPLES).filter(|_| block.len() >= LEAST_FOR_CLOCK).filter_map(sample).max()
    }
}

impl Batch {
    pub fn keep(&mut self, entry: Entry, cx: Context) {
        match entry {
            Entry::Job(job) if cx.query.admits(&job) => self.jobs.push(job),
            Entry::Task(ref task, _) if cx.query.concerns(task) => self.fragments.push(entry),
            Entry::Deletion(..) => self.fragments.push(entry),
            _ => {}
        }
    }
}

fn line_at(block: &[u8], at: usize) -> Range<usize> {
    memrchr(b'\n', &block[..at]).map_or(0, |newline| newline + 1)
        ..memchr(b'\n', &block[at..]).map_or(block.len(), |length| at + length)
}

fn end_time(line: &[u8], config: &Config) -> Option<Timestamp> {
    match entry::parse(line, false, config) {
        Ok(Entry::Job(job) | Entry::Task(job, _)) => job.ended,
        _ => None,
    }
}

fn first_jobs(head: &[u8], config: &Config) -> impl Iterator<Item = Job> {
    head.split_inclusive(|&byte| byte == b'\n').filter_map(|line| {
        match entry::parse(line, line.ends_with(b"\n"), config) {
            Ok(Entry::Job(job) | Entry::Task(job, _)) => Some(job),
            _ => None,
        }
    })
}

/// About when a log was begun.
pub fn opening_time(head: &[u8], config: &Config) -> Option<Timestamp> {
    first_jobs(head, config).filter_map(|job| job.ended).take(3).max()
}
