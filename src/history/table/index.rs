//! The first pass over a table: where each wanted job's rows are.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use memchr::memchr_iter;

use crate::clock::Timestamp;
use crate::error::{Error, Result};
use crate::input::damage::LARGEST_RECORD;
use crate::input::store::Store;
use crate::model::{JobId, Part};
use crate::scheduler::traits::{RowPreview, TableFormat};

const BLOCK: u64 = 256 * 1024;
/// Their index takes 600 MiB.
const MOST_ROW_GROUPS: usize = 13_000_000;

pub struct IndexedTable<'a> {
    pub name: String,
    pub head: Vec<u8>,
    pub store: Store,
    pub format: Box<dyn TableFormat + 'a>,
    /// In the order of the file.
    pub groups: Vec<RowGroup>,
    pub lines: u32,
    /// The ids of the rows that stand for several tasks.
    pub shared: Vec<JobId>,
    /// Some jobs were not wanted, so a step whose job is missing is no news.
    pub has_left_out_jobs: bool,
}

/// Lines in a row that are of one job: its own row and its steps, or steps that stand apart from it.
#[derive(Clone, Copy, Default)]
pub struct RowGroup {
    pub start: u64,
    length: u32,
    pub line: u32,
    pub key: TaskKey,
    pub finished: Option<Timestamp>,
    pub has_job_row: bool,
    /// Its lines can be understood without any others.
    pub is_regular: bool,
    /// The index of its table, once several are put together.
    pub table: u16,
}

/// A job's id, in less room.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskKey {
    pub number: u64,
    pub task: Option<u32>,
}

impl RowGroup {
    pub fn bytes(&self) -> Range<u64> {
        self.start..self.start + u64::from(self.length)
    }
}

impl TaskKey {
    pub fn of(id: &JobId) -> Self {
        Self { number: id.number, task: id.task() }
    }
}

impl<'a> IndexedTable<'a> {
    pub fn read(name: String, head: Vec<u8>, store: Store, format: Box<dyn TableFormat + 'a>) -> Result<Self> {
        let table = Self {
            name,
            head,
            store,
            format,
            groups: Vec::new(),
            lines: 0,
            shared: Vec::new(),
            has_left_out_jobs: false,
        };
        let mut indexer = Indexer { table, open: RowGroup { line: 1, ..RowGroup::default() }, is_wanted: true };
        match indexer.run() {
            Ok(()) => Ok(indexer.table),
            Err(error) => Err(Error::cannot_read(&indexer.table.name, error)),
        }
    }
}

struct Indexer<'a> {
    table: IndexedTable<'a>,
    open: RowGroup,
    is_wanted: bool,
}

impl Indexer<'_> {
    fn run(&mut self) -> io::Result<()> {
        let mut reader = BufReader::new(self.table.store.reader(0..self.table.store.length()?));
        let mut block = Vec::new();
        while reader.by_ref().take(BLOCK).read_to_end(&mut block)? > 0 {
            reader.by_ref().take(LARGEST_RECORD as u64).read_until(b'\n', &mut block)?;
            let mut start = 0;
            for end in memchr_iter(b'\n', &block) {
                let preview = self.table.format.preview(&block[start..end]);
                self.add(end + 1 - start, preview);
                self.table.lines = self.table.lines.saturating_add(1);
                start = end + 1;
            }
            // A last line with no newline may have been cut off.
            if start < block.len() {
                self.add(block.len() - start, RowPreview::Other);
            }
            if self.table.groups.len() > MOST_ROW_GROUPS {
                return Err(io::Error::other("it has over 13 million jobs; choose some with -u or an id"));
            }
            block.clear();
        }
        self.close();
        Ok(())
    }

    fn add(&mut self, length: usize, preview: RowPreview) {
        match preview {
            RowPreview::Job { id, finished, is_regular, is_wanted } => {
                let is_one_job = matches!(id.part, Part::Whole | Part::Task(_));
                self.close();
                self.open = RowGroup {
                    key: TaskKey::of(&id),
                    finished,
                    has_job_row: true,
                    is_regular: is_regular && is_one_job,
                    ..self.open
                };
                self.is_wanted = is_wanted;
                self.table.has_left_out_jobs |= !is_wanted;
                if is_wanted && matches!(id.part, Part::Tasks(_)) {
                    self.table.shared.push(id);
                }
            }
            RowPreview::StepOfAnother { id, is_regular, is_wanted } => {
                self.close();
                self.open = RowGroup { key: TaskKey::of(&id), is_regular, ..self.open };
                self.is_wanted = is_wanted;
            }
            // Its length must fit its field.
            _ if self.open.length > u32::MAX / 2 => {
                self.open.is_regular = false;
                self.close();
            }
            RowPreview::Step => self.open.is_regular &= self.open.length < LARGEST_RECORD as u32,
            RowPreview::Other => (self.open.is_regular, self.is_wanted) = (false, true),
        }
        self.open.length += length as u32;
    }

    /// Ends the open group, and begins the next.
    fn close(&mut self) {
        let next = RowGroup {
            start: self.open.bytes().end,
            line: self.table.lines.saturating_add(1),
            key: self.open.key,
            ..RowGroup::default()
        };
        let closed = std::mem::replace(&mut self.open, next);
        if self.is_wanted {
            self.table.groups.push(closed);
        }
    }
}
