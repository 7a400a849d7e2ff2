//! What one block of a log holds for a query.

use std::ops::Range;

use memchr::memmem::{self, Finder};
use memchr::{memchr, memchr_iter, memrchr};

use super::format::{Entry, Formats, Fragment, Misread};
use crate::clock::Timestamp;
use crate::input::context::Context;
use crate::input::damage::{Damage, LARGEST_RECORD, Place, TOO_LONG};
use crate::model::Attempt;
use crate::query::Query;

const CLOCK_SAMPLES: usize = 6;
/// About as many records as a block can hold.
const MOST_RESERVED: usize = 1024;

#[derive(Clone, Default)]
pub struct Batch {
    pub attempts: Vec<Attempt>,
    /// Each with the index of its format.
    pub fragments: Vec<(usize, Fragment)>,
    pub damage: Damage,
    pub has_records: bool,
    pub size: usize,
}

impl Batch {
    pub fn keep(&mut self, (format, entry): (usize, Entry), query: &Query) {
        self.has_records = true;
        match entry {
            Entry::Attempt(attempt) if query.must_fetch(&attempt) => self.attempts.push(attempt),
            Entry::Fragment(fragment) if fragment.attempt.user.is_none() || query.is_in_scope(&fragment.attempt) => {
                self.fragments.push((format, fragment));
            }
            _ => {}
        }
    }
}

pub struct Scanner<'a> {
    cx: Context<'a>,
    formats: Formats<'a>,
    /// Only a line that holds one of these can matter. Searching for them is many times faster than splitting
    /// every line; with none, every line is read.
    needles: Vec<Finder<'static>>,
}

impl<'a> Scanner<'a> {
    pub fn new(head: &[u8], formats: &Formats<'a>, cx: Context<'a>) -> Self {
        // A file that does not begin well is read in full, so that its faults are seen.
        let Some(formats) = formats.for_file(head, cx) else {
            return Self { cx, formats: formats.clone(), needles: Vec::new() };
        };
        let mut needles: Vec<_> = texts_of_wanted_lines(cx.query)
            .iter()
            .map(|text| Finder::new(text).into_owned())
            .collect();
        if !needles.is_empty() {
            needles.extend(
                formats
                    .chosen()
                    .iter()
                    .flat_map(|format| format.ownerless_marks())
                    .map(|&mark| Finder::new(mark)),
            );
        }
        Self { cx, formats, needles }
    }

    /// `block` is whole lines; `place` says where an offset in it is in the log.
    pub fn scan(&self, block: &[u8], place: impl Fn(usize) -> Place) -> Batch {
        let candidates = self.candidates(block);
        let mut batch = Batch {
            attempts: Vec::with_capacity(candidates.len().min(MOST_RESERVED)),
            size: block.len(),
            has_records: !self.needles.is_empty(),
            ..Batch::default()
        };
        // Prose around the records is no damage, but noise between them is.
        let mut noise = Damage::default();
        let mut follows_record = false;
        for Range { start, end } in candidates {
            let line = &block[start..end];
            let parsed = if line.len() > LARGEST_RECORD {
                Err(TOO_LONG.into())
            } else {
                self.formats.parse_bytes(line, end < block.len(), self.cx)
            };
            match parsed {
                Err(Misread::Foreign) if follows_record && !is_shell_prompt(line) => {
                    noise.add_lazily(|| (place(start), "it is not a record".into()));
                }
                Err(Misread::Blank | Misread::Foreign) => {}
                Err(Misread::Damaged(cause)) => batch.damage.add_lazily(|| (place(start), cause)),
                Ok(entry) => {
                    follows_record = true;
                    if noise.count > 0 {
                        batch.damage.absorb(std::mem::take(&mut noise));
                    }
                    batch.keep(entry, self.cx.query);
                }
            }
        }
        batch
    }

    /// About when a log was begun.
    pub fn opening_time(&self, head: &[u8]) -> Option<Timestamp> {
        head.split(|&byte| byte == b'\n').filter_map(|line| self.end_time(line)).take(3).max()
    }

    /// The lines worth parsing, without their newlines.
    fn candidates(&self, block: &[u8]) -> Vec<Range<usize>> {
        let mut lines = Vec::new();
        if self.needles.is_empty() {
            let mut start = 0;
            for end in memchr_iter(b'\n', block).chain([block.len()]) {
                lines.push(start..end);
                start = end + 1;
            }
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
    pub fn clock(&self, block: &[u8]) -> Option<Timestamp> {
        let sample = |index| self.end_time(&block[line_at(block, block.len() * index / CLOCK_SAMPLES)]);
        (0..CLOCK_SAMPLES).filter_map(sample).max()
    }

    fn end_time(&self, line: &[u8]) -> Option<Timestamp> {
        match self.formats.parse_bytes(line, false, self.cx).ok()? {
            (_, Entry::Attempt(attempt)) => attempt.ended,
            (_, Entry::Fragment(fragment)) => fragment.attempt.ended.or(fragment.written),
            (_, Entry::Other) => None,
        }
    }
}

/// The ids or the users' names, unless a log might escape one.
fn texts_of_wanted_lines(query: &Query) -> Vec<String> {
    let is_plain = |user: &String| user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    match &query.ids {
        Some(ids) => ids.numbers().iter().map(u64::to_string).collect(),
        None if query.users.iter().all(is_plain) => query.users.clone(),
        None => Vec::new(),
    }
}

fn is_shell_prompt(line: &[u8]) -> bool {
    memmem::find(line, b"$ ").is_some()
}

fn line_at(block: &[u8], at: usize) -> Range<usize> {
    let start = memrchr(b'\n', &block[..at]).map_or(0, |newline| newline + 1);
    let end = memchr(b'\n', &block[at..]).map_or(block.len(), |length| at + length);
    start..end
}
