//! One pass over the blocks of one file, with a word on whatever is wrong with it.

use std::io;
use std::ops::Range;

use super::{Direction, Walk};
use crate::error::{Error, Result};
use crate::input::damage::Damage;
use crate::input::log::batch::{Batch, Scanner};
use crate::input::log::blocks::{self, Blocks};
use crate::input::log::format;
use crate::input::log::order::Order;
use crate::input::log::rotation::Snapshot;
use crate::input::open::{Body, Input};
use crate::input::refusal;

impl<'a> Walk<'a> {
    /// Gives `visit` each block's batch until it returns false, and reports the damage met.
    pub(super) fn scan(&self, input: Input, direction: Direction, mut visit: impl FnMut(Batch) -> bool) -> Result<()> {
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

    /// Nothing can be skipped in a log that is out of order, so it is read as a stream is.
    pub(super) fn probed(&self, input: Input) -> Input {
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
}
