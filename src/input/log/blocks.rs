//! Cutting a log into blocks of whole lines, and scanning them on a few threads.

use std::io::{self, BufRead, BufReader, Read};

use memchr::{memchr, memchr_iter};

use super::batch::{Batch, Scanner};
use crate::clock::Timestamp;
use crate::input::damage::{LARGEST_RECORD, Place};
use crate::input::lines::{self, NOT_TEXT};
use crate::input::store::Store;
use crate::input::workers;

pub const BLOCK: usize = 256 * 1024;
/// The kernel copies into a page-aligned buffer several times as fast as into any other.
const PAGE: usize = 4096;
/// The start of a block shows when it was written.
const ENOUGH_TO_DATE: usize = 32 * 1024;
/// Lines are counted quickly enough up to here.
const FARTHEST_COUNTED: u64 = 64 << 20;

pub struct Blocks<'a> {
    store: &'a Store,
    scanner: &'a Scanner<'a>,
    length: u64,
    size: usize,
}

impl<'a> Blocks<'a> {
    pub fn new(store: &'a Store, scanner: &'a Scanner<'a>, size: usize) -> io::Result<Self> {
        Ok(Self { store, scanner, length: store.length()?, size })
    }

    pub fn count(&self) -> u64 {
        self.length.div_ceil(self.size as u64)
    }

    /// Block `index` has the lines that follow each newline in it. So no block depends on another, and they
    /// can be read in any order.
    fn scan(&self, index: u64, buffer: &mut Vec<u8>) -> io::Result<Batch> {
        let offset = index * self.size as u64;
        let mut overrun = PAGE.min(self.size);
        loop {
            let wanted = self.size + overrun;
            let bytes = self.read(offset, wanted, buffer)?;
            let own = &bytes[..self.size.min(bytes.len())];
            let start = if index == 0 { Some(0) } else { memchr(b'\n', own).map(|newline| newline + 1) };
            let Some(start) = start else {
                return Ok(Batch { size: own.len(), ..Batch::default() });
            };
            let end = match memchr(b'\n', &bytes[own.len()..]) {
                Some(newline) => own.len() + newline + 1,
                None if bytes.len() < wanted || overrun > LARGEST_RECORD => bytes.len(),
                None => {
                    overrun *= 8;
                    continue;
                }
            };
            return Ok(self.scanner.scan(&bytes[start..end], |at| Place::Byte(offset + (start + at) as u64)));
        }
    }

    /// About when the block was written. The last can be so short that it holds nothing but late records.
    pub fn time_of(&self, index: u64) -> Option<Timestamp> {
        let mut buffer = Vec::new();
        let size = self.size.min(ENOUGH_TO_DATE);
        let bytes = self.read(index * self.size as u64, size, &mut buffer).ok()?;
        if bytes.len() == size { self.scanner.clock(bytes) } else { None }
    }

    /// Gives `visit` each block's batch in the order of `indexes`, until it returns false.
    pub fn each(
        &self,
        indexes: impl Iterator<Item = u64> + Clone + Send,
        visit: impl FnMut(Batch) -> bool,
    ) -> io::Result<()> {
        workers::each_in_order(indexes, |index, buffer| self.scan(index, buffer), visit)
    }

    /// A line number means more to a reader than an offset, where finding it is quick.
    pub fn as_line(&self, place: Place) -> Place {
        let Place::Byte(offset @ ..FARTHEST_COUNTED) = place else { return place };
        let mut buffer = Vec::new();
        let mut line = 1;
        for from in (0..offset).step_by(BLOCK) {
            let Ok(bytes) = self.read(from, BLOCK.min((offset - from) as usize), &mut buffer) else {
                return place;
            };
            line += count_lines(bytes);
        }
        Place::Line(line)
    }

    fn read<'b>(&self, offset: u64, wanted: usize, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
        if buffer.len() < wanted + PAGE {
            *buffer = vec![0; wanted + PAGE];
        }
        let padding = buffer.as_ptr().addr().wrapping_neg() % PAGE;
        let space = &mut buffer[padding..][..self.length.saturating_sub(offset).min(wanted as u64) as usize];
        self.store.read_at(offset, space)
    }
}

/// As `Blocks::each`, for a packed predecessor, which can only be read forward.
pub fn each_of_stream(
    reader: impl Read,
    scanner: &Scanner,
    size: usize,
    mut visit: impl FnMut(Batch) -> bool,
) -> io::Result<()> {
    let mut reader = BufReader::new(reader);
    let mut block = Vec::with_capacity(size + PAGE);
    let mut lines_before = 0;
    loop {
        block.clear();
        let filled = fill(&mut reader, &mut block, size);
        let line_at = |at: usize| Place::Line(lines_before + 1 + count_lines(&block[..at]));
        let mut batch = scanner.scan(&block, line_at);
        let is_last = block.is_empty() || filled.is_err();
        filled.or_else(|error| batch.damage.survive(line_at(block.len()), error))?;
        lines_before += count_lines(&block);
        if !visit(batch) || is_last {
            return Ok(());
        }
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// Reads `size` bytes and the rest of the line. Of a line that is too long, only enough to show that is kept.
fn fill(reader: &mut impl BufRead, block: &mut Vec<u8>, size: usize) -> io::Result<()> {
    reader.by_ref().take(size as u64).read_to_end(block)?;
    let overrun = reader.by_ref().take(LARGEST_RECORD as u64 + 1).read_until(b'\n', block)?;
    if overrun > LARGEST_RECORD && !block.ends_with(b"\n") {
        if reader.take(NOT_TEXT as u64).skip_until(b'\n')? == NOT_TEXT {
            return Err(lines::not_text());
        }
        block.push(b'\n');
    }
    Ok(())
}
