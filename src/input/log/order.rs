//! A log that is not in finishing order, as `cat accounting accounting.0` makes: noticing it, and sorting it.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use super::format::{Entry, Formats};
use crate::clock::Timestamp;
use crate::input::Context;
use crate::input::damage::LARGEST_RECORD;
use crate::input::store::Store;
use crate::units::Seconds;

/// Records can be written this far out of order.
pub const LAG: Seconds = Seconds::HOUR;
/// Fewer in a row could be from a node that reported late.
const RECORDS_IN_A_ROW: usize = 3;
/// They are looked for among this many lines.
const MOST_LINES: usize = 40;
const PROBES: u64 = 12;
const PROBE_SIZE: usize = 8 * 1024;

pub struct LogOrder<'a> {
    pub formats: &'a Formats<'a>,
    pub cx: Context<'a>,
}

impl LogOrder<'_> {
    /// By a look at a few places: whether the jobs at one of them ended long before those at an earlier one.
    pub fn is_broken(&self, log: &Store) -> io::Result<bool> {
        let length = log.length()?;
        let mut buffer = [0; PROBE_SIZE];
        let mut reached = None;
        for probe in 0..=PROBES {
            let ends = if probe < PROBES {
                self.first_ends(
                    log.read_at(length * probe / PROBES, &mut buffer)?
                        .split(|&byte| byte == b'\n')
                        .skip(probe.min(1) as usize),
                )
            } else {
                self.first_ends(
                    log.read_at(length.saturating_sub(PROBE_SIZE as u64), &mut buffer)?
                        .rsplit(|&byte| byte == b'\n'),
                )
            };
            if ends.len() == RECORDS_IN_A_ROW && ends.iter().all(|end| Some(end.plus(LAG)) < reached) {
                return Ok(true);
            }
            reached = reached.max(ends.into_iter().min());
        }
        Ok(false)
    }

    /// A line with no time of its own stays after the line before it.
    pub fn sorted(&self, log: &Store) -> io::Result<Store> {
        let mut lines: Vec<(Option<Timestamp>, Range<u64>)> = Vec::new();
        let mut reader = BufReader::new(log.reader(0..log.length()?));
        let mut line = Vec::new();
        let (mut time, mut start) = (None, 0);
        while reader.by_ref().take(LARGEST_RECORD as u64).read_until(b'\n', &mut line)? > 0 {
            time = self.written(&line).or(time);
            lines.push((time, start..start + line.len() as u64));
            start += line.len() as u64;
            line.clear();
        }
        lines.sort_by_key(|(time, _)| *time);
        lines.dedup_by(|(_, next), (_, run)| {
            let follows = next.start == run.end;
            run.end = if follows { next.end } else { run.end };
            follows
        });
        // The last line of the file may lack its newline.
        let runs = lines
            .into_iter()
            .map(|(_, run)| log.reader(run.clone()).chain(if run.end == start { &b"\n"[..] } else { &[] }));
        let mut sorted = Store::copy_of(Chained { current: None, rest: runs })?;
        sorted.damage.clone_from(&log.damage);
        Ok(sorted)
    }

    fn first_ends<'b>(&self, lines: impl Iterator<Item = &'b [u8]>) -> Vec<Timestamp> {
        lines
            .take(MOST_LINES)
            .filter_map(|line| self.written(line))
            .take(RECORDS_IN_A_ROW)
            .collect()
    }

    fn written(&self, line: &[u8]) -> Option<Timestamp> {
        match self.formats.parse_bytes(line, false, self.cx).ok()? {
            (_, Entry::Attempt(attempt)) => attempt.ended,
            (_, Entry::Fragment(fragment)) => fragment.written,
            (_, Entry::Other) => None,
        }
    }
}

/// Any number of readers, one after another.
struct Chained<I: Iterator> {
    current: Option<I::Item>,
    rest: I,
}

impl<I: Iterator<Item: Read>> Read for Chained<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.as_mut().map_or(Ok(0), |reader| reader.read(buffer))?;
            if length > 0 {
                return Ok(length);
            }
            self.current = self.rest.next();
            if self.current.is_none() {
                return Ok(0);
            }
        }
    }
}
