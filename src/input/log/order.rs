//! Noticing a log that is not in finishing order, as `cat accounting accounting.0` makes.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::format::{Entry, Formats};
use crate::clock::Timestamp;
use crate::input::Context;
use crate::units::Seconds;

/// Records can be written this far out of order.
pub const LAG: Seconds = Seconds::HOUR;
/// Fewer could be from a node that reported late.
const WITNESSES: usize = 3;
/// They are looked for among this many lines.
const MOST_LINES: usize = 40;
const PROBES: u64 = 12;
const PROBE_SIZE: u64 = 8 * 1024;

pub struct Order<'a> {
    formats: Formats<'a>,
    cx: Context<'a>,
    /// When the log's first jobs ended.
    opening: Option<Timestamp>,
}

impl<'a> Order<'a> {
    pub fn new(head: &[u8], formats: Formats<'a>, cx: Context<'a>) -> Self {
        let mut order = Self { formats, cx, opening: None };
        order.opening = order.ends(head.split(|&byte| byte == b'\n')).into_iter().min();
        order
    }

    /// Whether the last jobs of these lines ended before the log began.
    pub fn is_broken_in(&self, lines: &[u8]) -> bool {
        let ends = self.ends(lines.rsplit(|&byte| byte == b'\n'));
        ends.len() == WITNESSES && ends.iter().all(|end| Some(end.plus(LAG)) < self.opening)
    }

    /// By a look at a few places, of which the last is the file's end.
    pub fn is_broken_in_file(&self, file: &File) -> bool {
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        let mut buffer = vec![0; PROBE_SIZE.min(length) as usize];
        let last = length - buffer.len() as u64;
        let mut offsets = (1..=PROBES).map(|probe| last * probe / PROBES);
        offsets.any(|offset| file.read_exact_at(&mut buffer, offset).is_ok() && self.is_broken_in(&buffer))
    }

    fn ends<'b>(&self, lines: impl Iterator<Item = &'b [u8]>) -> Vec<Timestamp> {
        let end = |line| match self.formats.parse_bytes(line, false, self.cx).ok()? {
            (_, Entry::Attempt(attempt)) => attempt.ended,
            // Another fragment can be of a job's start, or of a part that ended long before the job.
            (_, Entry::Fragment(fragment)) => fragment.written.and(fragment.attempt.ended),
            (_, Entry::Other) => None,
        };
        lines.take(MOST_LINES).filter_map(end).take(WITNESSES).collect()
    }
}
