//! The first pass over a table: where each wanted job's rows are.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use memchr::memchr_iter;

use crate::clock::Timestamp;
use crate::error::{Error, Result};
use crate::input::damage::{Damage, LARGEST_RECORD, Place};
use crate::input::open::{Body, HEAD, Input};
use crate::model::{JobId, Part};
use crate::scheduler::traits::{Glance, Table};

const BLOCK: u64 = 256 * 1024;
/// For the catalogue, and for the text of what cannot be read twice.
const MOST_BYTES: usize = 512 << 20;
const TOO_LARGE: &str =
    "its jobs would take over 512 MiB to hold; unpack it into a file, or choose some with -u or an id";
/// One more read costs as much as copying this many bytes.
const NEAR: u64 = 4096;
/// Lines that belong to no job are cut into passages of about this size.
const LONGEST_PASSAGE: u32 = 1 << 30;

pub struct Dump<'a> {
    pub name: String,
    pub table: Box<dyn Table + 'a>,
    /// In the order of the file.
    pub passages: Vec<Passage>,
    pub damage: Damage,
    store: Store,
}

enum Store {
    /// It is not kept open, since a folder can hold thousands.
    File(PathBuf),
    /// The wanted passages of a pipe or of a compressed file.
    Memory(Vec<u8>),
}

/// The row of one attempt, and the lines up to the next.
#[derive(Clone, Copy, Default)]
pub struct Passage {
    start: u64,
    length: u32,
    pub line: u32,
    pub key: Key,
    pub finished: Option<Timestamp>,
    /// It is the whole of one job, and needs nothing else to be understood.
    pub stands_alone: bool,
    /// The index of its dump, once several are put together.
    pub dump: u16,
}

/// A job's id, in less room.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub number: u64,
    pub task: Option<u32>,
}

impl Passage {
    pub fn place(&self) -> (u16, u64) {
        (self.dump, self.start)
    }

    fn end(&self) -> u64 {
        self.start + u64::from(self.length)
    }
}

impl Key {
    pub fn of(id: &JobId) -> Self {
        Self { number: id.number, task: id.task() }
    }
}

impl<'a> Dump<'a> {
    pub fn read(input: Input, path: &Path, table: Box<dyn Table + 'a>) -> Result<Self> {
        let store = if let Body::Seekable(_) = input.body {
            Store::File(path.into())
        } else {
            Store::Memory(Vec::new())
        };
        let dump = Self { name: input.name, table, passages: Vec::new(), damage: Damage::default(), store };
        let mut pass = Pass {
            dump,
            open: Passage { line: 1, ..Passage::default() },
            is_wanted: true,
            offset: 0,
            lines: 0,
        };
        match pass.run(BufReader::new(input.body.into_reader())) {
            Ok(()) => Ok(pass.dump),
            Err(error) => Err(Error::cannot_read(&pass.dump.name, error)),
        }
    }

    pub fn open(&self) -> io::Result<Text<'_>> {
        match &self.store {
            Store::File(path) => File::open(path).map(Text::File),
            Store::Memory(bytes) => Ok(Text::Memory(bytes)),
        }
    }
}

pub enum Text<'a> {
    File(File),
    Memory(&'a [u8]),
}

impl Text<'_> {
    /// Adds the passages to `bytes`, and says where in it each is.
    pub fn append(&self, passages: &[Passage], bytes: &mut Vec<u8>) -> io::Result<Vec<Range<usize>>> {
        let first = passages.iter().map(|passage| passage.start).min().unwrap_or(0);
        let end = passages.iter().map(Passage::end).max().unwrap_or(0);
        // Jobs that end together mostly lie near each other, and then one read is quicker than many.
        if end - first > NEAR * passages.len() as u64 {
            return passages
                .iter()
                .map(|passage| self.append_range(passage.start..passage.end(), bytes))
                .collect();
        }
        let whole = self.append_range(first..end, bytes)?;
        let place = |offset: u64| whole.start + (offset - first) as usize;
        Ok(passages.iter().map(|passage| place(passage.start)..place(passage.end())).collect())
    }

    fn append_range(&self, range: Range<u64>, bytes: &mut Vec<u8>) -> io::Result<Range<usize>> {
        let (before, length) = (bytes.len(), (range.end - range.start) as usize);
        match self {
            Self::Memory(all) => bytes.extend_from_slice(&all[range.start as usize..][..length]),
            Self::File(file) => {
                bytes.resize(before + length, 0);
                let changed = |error: io::Error| io::Error::other(format!("it changed while it was read ({error})"));
                file.read_exact_at(&mut bytes[before..], range.start).map_err(changed)?;
            }
        }
        Ok(before..bytes.len())
    }

    /// For a passage that can be too long to hold.
    pub fn reader(&self, passage: &Passage) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Memory(all) => Box::new(&all[passage.start as usize..][..passage.length as usize]),
            Self::File(file) => {
                let mut file = file;
                file.seek(SeekFrom::Start(passage.start))?;
                Box::new(file.take(passage.length.into()))
            }
        })
    }
}

struct Pass<'a> {
    dump: Dump<'a>,
    open: Passage,
    is_wanted: bool,
    offset: u64,
    lines: u32,
}

impl Pass<'_> {
    fn run(&mut self, mut reader: impl BufRead) -> io::Result<()> {
        let mut block = Vec::new();
        loop {
            block.clear();
            let filled = reader.by_ref().take(BLOCK).read_to_end(&mut block);
            let filled = filled.and_then(|_| reader.by_ref().take(LARGEST_RECORD as u64).read_until(b'\n', &mut block));
            let mut start = 0;
            for end in memchr_iter(b'\n', &block) {
                let glance = self.dump.table.glance(&block[start..end]);
                self.add(&block[start..=end], glance);
                self.lines = self.lines.saturating_add(1);
                start = end + 1;
            }
            if start < block.len() {
                self.add(&block[start..], Glance::Other);
            }
            if self.size() > MOST_BYTES {
                return Err(io::Error::other(TOO_LARGE));
            }
            if block.is_empty() || filled.is_err() {
                self.close();
                return filled
                    .map(drop)
                    .or_else(|error| self.dump.damage.survive(Place::Line(self.lines.into()), error));
            }
        }
    }

    fn add(&mut self, line: &[u8], glance: Glance) {
        match glance {
            Glance::Job(heading) => {
                // The start is always read in full, which shows what the table lacks.
                let is_in_head = self.offset < HEAD;
                let is_one_job = matches!(heading.id.part, Part::Whole | Part::Task(_));
                self.close();
                self.open.key = Key::of(&heading.id);
                self.open.finished = heading.finished;
                self.open.stands_alone = heading.is_regular && is_one_job && !is_in_head;
                self.is_wanted = heading.is_wanted || is_in_head;
            }
            _ if self.open.length > LONGEST_PASSAGE => self.close(),
            Glance::Step => self.open.stands_alone &= self.open.length < LARGEST_RECORD as u32,
            Glance::Other => (self.open.stands_alone, self.is_wanted) = (false, true),
        }
        self.open.length += line.len() as u32;
        self.offset += line.len() as u64;
        if let Store::Memory(bytes) = &mut self.dump.store {
            bytes.extend_from_slice(line);
        }
    }

    /// Ends the open passage, and begins the next.
    fn close(&mut self) {
        let start = match &mut self.dump.store {
            Store::File(_) => self.offset,
            Store::Memory(bytes) if self.is_wanted => bytes.len() as u64,
            Store::Memory(bytes) => {
                bytes.truncate(self.open.start as usize);
                self.open.start
            }
        };
        let closed = std::mem::replace(
            &mut self.open,
            Passage { start, line: self.lines.saturating_add(1), ..Passage::default() },
        );
        if self.is_wanted {
            self.dump.passages.push(closed);
        }
    }

    fn size(&self) -> usize {
        let text = if let Store::Memory(bytes) = &self.dump.store { bytes.len() } else { 0 };
        text + size_of_val(&self.dump.passages[..])
    }
}
