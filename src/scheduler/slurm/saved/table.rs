//! A long dump of sacct. Its rows are first told apart by a few cells, and parsed only if they are needed.

use std::ops::Range;

use memchr::memchr_iter;

use super::identify::{Identity, identify};
use super::layout::{Layout, Separator};
use super::split::{Checks, Misfit, split};
use super::{command, header};
use crate::clock::Timestamp;
use crate::input::Context;
use crate::input::damage::{CUT_OFF, Place};
use crate::input::dates::DateOrder;
use crate::input::lines::Line;
use crate::model::identity::is_name_or_its_start;
use crate::model::{JobId, Part};
use crate::scheduler::slurm::assemble::Assembler;
use crate::scheduler::slurm::field::Field;
use crate::scheduler::slurm::value::{self, ExitCode, RowId};
use crate::scheduler::traits::{Glance, Heading, Rows, Table};
use crate::selector::Selector;
use crate::text::decode;
use crate::values::{span, whole};

/// A command, or a few words, can come before the header.
const MOST_LINES_BEFORE: usize = 20;

pub struct SacctTable<'a> {
    cx: Context<'a>,
    layout: Layout,
    header: Vec<u8>,
    id_column: usize,
    progress: Progress,
    /// The id in the last job's row.
    above: Vec<u8>,
    is_above_wanted: bool,
    /// The array of the last task that was kept though it was not asked for, and when it was submitted.
    witness: Option<(u64, Vec<u8>)>,
    /// Some exit status is one that an older sacct would not print.
    has_whole_statuses: bool,
}

#[derive(PartialEq, Eq)]
enum Progress {
    BeforeHeader,
    InTable,
    /// Another header has come.
    AfterTable,
}

impl<'a> SacctTable<'a> {
    pub fn new(head: &[u8], cx: Context<'a>) -> Option<Self> {
        let mut lines = head.split(|&byte| byte == b'\n').map(without_return).take(MOST_LINES_BEFORE);
        let (header, mut layout) = lines.find_map(|line| Some((line, header::parse(Line::of(&decode(line)))?)))?;
        header::apply_rule(&mut layout, &decode(lines.next()?));
        let can_be_cut_quickly = match &layout.separator {
            Separator::Delimiter(delimiter) => delimiter.len() == 1,
            Separator::Fixed(_) => true,
            Separator::Spaces => false,
        };
        // The first line of a name in the first column could not be told from the end of the job before.
        let is_plain = !layout.is_commented && !layout.is_padded && layout.columns[0].field != Some(Field::JobName);
        let id_column = layout.position(Field::JobId).or(layout.position(Field::JobIdRaw))?;
        (can_be_cut_quickly && is_plain).then(|| Self {
            cx,
            layout,
            header: header.into(),
            id_column,
            progress: Progress::BeforeHeader,
            above: Vec::new(),
            is_above_wanted: true,
            witness: None,
            has_whole_statuses: false,
        })
    }

    fn has_every_column(&self, line: &[u8]) -> bool {
        match &self.layout.separator {
            Separator::Delimiter(delimiter) => {
                memchr_iter(delimiter.as_bytes()[0], line).count() + 1 == self.layout.columns.len()
            }
            Separator::Fixed(places) => {
                let is_gap = |place: &Range<usize>| line.get(place.end).is_none_or(|&byte| byte == b' ');
                places.last().is_some_and(|last| line.len().abs_diff(last.end) <= 1) && places.iter().all(is_gap)
            }
            Separator::Spaces => false,
        }
    }

    fn cell_at<'b>(&self, line: &'b [u8], column: usize) -> Option<&'b [u8]> {
        let cell = match &self.layout.separator {
            Separator::Delimiter(delimiter) => line.split(|&byte| byte == delimiter.as_bytes()[0]).nth(column),
            Separator::Fixed(places) => line.get(places[column].clone()),
            Separator::Spaces => None,
        };
        let cell = cell?.trim_ascii();
        Some(cell.strip_prefix(b"\"").and_then(|cell| cell.strip_suffix(b"\"")).unwrap_or(cell))
    }

    fn cell<'b>(&self, line: &'b [u8], field: Field) -> Option<&'b str> {
        str::from_utf8(self.cell_at(line, self.layout.position(field)?)?).ok()
    }

    fn heading(&mut self, line: &[u8], id: JobId, has_every_column: bool) -> Heading {
        // What this row shows of the others must be seen by the reader of the irregular rows too.
        let code = || {
            self.cell_at(line, self.layout.position(Field::ExitCode)?)
                .filter(|code| code.len() >= "128:0".len())
        };
        let status = || ExitCode::parse(str::from_utf8(code()?).ok()?);
        let is_first_whole_status = !self.has_whole_statuses && status().is_some_and(|code| code.status >= 128);
        self.has_whole_statuses |= is_first_whole_status;
        let is_wanted =
            !has_every_column || is_first_whole_status || (self.is_of_user(line) && self.is_asked_for(line, &id));
        let finished = if is_wanted { self.finished(line) } else { None };
        let is_regular = has_every_column && !is_first_whole_status && finished.is_some();
        Heading { id, finished: finished.flatten(), is_regular, is_wanted }
    }

    fn is_of_user(&self, line: &[u8]) -> bool {
        let Some(user) = &self.cx.query.user else { return true };
        let Some(owner) = self.layout.position(Field::User).and_then(|column| self.cell_at(line, column)) else {
            return true;
        };
        owner == user.as_bytes() || (owner.ends_with(b"+") && is_name_or_its_start(&decode(owner), user))
    }

    fn is_asked_for(&mut self, line: &[u8], id: &JobId) -> bool {
        let Some(ids) = &self.cx.query.ids else { return true };
        let has_task = |asked: Selector| asked.tasks.zip(id.task()).is_none_or(|(tasks, task)| tasks.contains(task));
        if ids.iter().all(|asked| asked.number != id.number) {
            let raw_id = || whole::<u64>(self.cell(line, Field::JobIdRaw)?);
            return id.part != Part::Whole && raw_id().is_some_and(|raw| ids.iter().any(|asked| asked.number == raw));
        }
        if ids.iter().any(|asked| asked.number == id.number && has_task(asked)) {
            return true;
        }
        // One other task shows that the number is an array's, and which array had it last.
        let array = Some((id.number, self.cell(line, Field::Submit).unwrap_or_default().into()));
        std::mem::replace(&mut self.witness, array) != self.witness
    }

    /// As `Attempt::finished_at` will have it. `None` where that takes more than a glance.
    fn finished(&self, line: &[u8]) -> Option<Option<Timestamp>> {
        let is_standard = |text: &&str| text.bytes().take(4).all(|byte| byte.is_ascii_digit());
        let time = |field| value::time(self.cell(line, field).filter(is_standard)?, DateOrder::DayFirst);
        let elapsed = || span(self.cell(line, Field::ElapsedRaw).or(self.cell(line, Field::Elapsed))?);
        let finished = match [Field::End, Field::Start, Field::Submit]
            .into_iter()
            .find(|&field| self.layout.has(field))
        {
            None => return Some(None),
            Some(Field::Start) => time(Field::Start)?.plus(elapsed().unwrap_or_default().into()),
            Some(field) => time(field)?,
        };
        finished.repeated().is_none().then_some(Some(finished))
    }

    fn note_other_line(&mut self, line: &[u8]) {
        let text = decode(line);
        let is_new_layout = || {
            header::parse(Line::of(&text)).is_some()
                || command::find(&text).is_some_and(|command| command.contains(" -n"))
        };
        if line == self.header && self.progress != Progress::AfterTable {
            self.progress = Progress::InTable;
        } else if self.progress == Progress::InTable && is_new_layout() {
            self.progress = Progress::AfterTable;
        }
    }
}

fn without_return(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r").unwrap_or(line)
}

impl Table for SacctTable<'_> {
    fn glance(&mut self, line: &[u8]) -> Glance {
        let line = without_return(line);
        if self.progress == Progress::InTable
            && let Some(written) = self.cell_at(line, self.id_column)
        {
            let is_step = written.strip_prefix(&self.above[..]).is_some_and(|rest| rest.starts_with(b"."));
            if is_step && (!self.is_above_wanted || self.has_every_column(line)) {
                return Glance::Step;
            }
            if let Some(RowId { job, step: None }) = str::from_utf8(written).ok().and_then(RowId::parse) {
                written.clone_into(&mut self.above);
                let heading = self.heading(line, job, self.has_every_column(line));
                self.is_above_wanted = heading.is_wanted;
                return Glance::Job(heading);
            }
        }
        self.note_other_line(line);
        Glance::Other
    }

    fn attempts(&self, jobs: &[(u64, &str)]) -> Rows {
        let mut rows = Rows::default();
        let mut assembler = Assembler::new(self.cx);
        for (number, line) in jobs.iter().flat_map(|&(first, text)| (first..).zip(text.lines())) {
            let read = split(&self.layout, line, Checks::Usual).and_then(|mut parsed| {
                parsed.row.has_whole_statuses = self.has_whole_statuses;
                match identify(&parsed.row, assembler.last()).map_err(|cause| Misfit::Wrong(cause.into()))? {
                    Identity::Step { job, name } => assembler.add_step(&parsed.row, job, name),
                    Identity::Attempt(id) | Identity::AttemptWithCutId(id) => assembler.add_attempt(&parsed.row, id),
                }
                Ok(parsed.unreadable)
            });
            match read {
                Ok(None) => {}
                Ok(Some(fault)) => rows.unreadable.add(Place::Line(number), fault),
                Err(Misfit::Wrong(cause)) => rows.damage.add(Place::Line(number), cause),
                Err(Misfit::Short) => rows.damage.add(Place::Line(number), CUT_OFF),
            }
        }
        rows.attempts = assembler.finish().0.into_iter().flatten().collect();
        rows
    }
}
