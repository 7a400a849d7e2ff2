//! Cutting a line of sacct into its values.

use std::ops::Range;

use memchr::memmem;

use super::layout::{Layout, Separator};
use super::{spreadsheet, surplus};
use crate::input::damage::quoted;
use crate::scheduler::slurm::field::{Column, Field, Kind};
use crate::scheduler::slurm::row::Row;
use crate::scheduler::slurm::value;

pub struct ParsedRow {
    pub row: Box<Row>,
    /// A value that could not be read, although the row could.
    pub unreadable: Option<String>,
}

pub enum Misfit {
    /// The row may go on in the next line, since a name can hold a newline.
    Short,
    Wrong(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checks {
    Usual,
    /// Every value must be sound: for a row that was pieced together.
    Strict,
}

type Split = Result<ParsedRow, Misfit>;

struct Cell<'a> {
    text: &'a str,
    is_cut: bool,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, is_cut: false }
    }
}

pub fn split(layout: &Layout, line: &str, checks: Checks) -> Split {
    let line = if layout.is_padded { line.trim_end_matches(',') } else { line };
    let splitter = Splitter { columns: &layout.columns, checks };
    match &layout.separator {
        // Quotes come from a spreadsheet: sacct writes a backtick for each one in a name.
        Separator::Delimiter(delimiter) if delimiter.len() == 1 && line.contains('"') => {
            splitter.with_quotes(line.trim_start_matches(' '), delimiter)
        }
        Separator::Delimiter(delimiter) => splitter.delimited(line, delimiter),
        Separator::Spaces => splitter.words(line),
        Separator::Fixed(ranges) => splitter.in_columns(line, ranges),
    }
}

struct Splitter<'a> {
    columns: &'a [Column],
    checks: Checks,
}

impl Splitter<'_> {
    fn with_quotes(&self, text: &str, delimiter: &str) -> Split {
        // Only a cell that begins with a quote is quoted; a command line can have some in the middle.
        let opens_a_cell = text.starts_with('"') || text.contains(&format!("{delimiter}\""));
        match self.as_csv(text, delimiter) {
            Ok(parsed) => Ok(parsed),
            Err(Misfit::Short) if opens_a_cell && has_open_quote(text) => Err(Misfit::Short),
            Err(misfit) if opens_a_cell => self.delimited(text, delimiter).or(Err(misfit)),
            Err(_) => self.delimited(text, delimiter),
        }
    }

    fn as_csv(&self, text: &str, delimiter: &str) -> Split {
        let mut csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .delimiter(delimiter.as_bytes()[0])
            .from_reader(text.as_bytes());
        let cells = csv.records().next().and_then(Result::ok).ok_or(Misfit::Short)?;
        if cells.len() == 1 {
            // The whole line was one cell.
            self.delimited(&cells[0], delimiter)
        } else if cells.len() == self.columns.len() && !has_open_quote(text) {
            self.fill(cells.iter().map(Cell::from))
        } else {
            Err(Misfit::Short)
        }
    }

    fn delimited(&self, text: &str, delimiter: &str) -> Split {
        let mut pieces = Vec::with_capacity(self.columns.len());
        let mut start = 0;
        for end in memmem::find_iter(text.as_bytes(), delimiter).chain([text.len()]) {
            pieces.push(start..end);
            start = end + delimiter.len();
        }
        if pieces.len() < self.columns.len() {
            Err(Misfit::Short)
        } else if pieces.len() == self.columns.len() {
            self.fill(pieces.into_iter().map(|piece| text[piece].into()))
        } else {
            let values = surplus::share_out(text, delimiter, &pieces, self.columns).map_err(Misfit::Wrong)?;
            self.strict().fill(values.into_iter().map(Cell::from))
        }
    }

    /// sacct pads by bytes. Text that went through an editor may be padded by characters, or not at all.
    fn in_columns(&self, line: &str, ranges: &[Range<usize>]) -> Split {
        // A replacement character stands for a byte that was no text.
        let bytes = |c: char| if c == char::REPLACEMENT_CHARACTER { 1 } else { c.len_utf8() };
        let misfit = match self.at_places(line, ranges, bytes) {
            Ok(parsed) => return Ok(parsed),
            Err(misfit) => misfit,
        };
        if let Ok(parsed) = self.at_places(&line.trim_matches('"').replace('\u{a0}', " "), ranges, |_| 1) {
            return Ok(parsed);
        }
        let has_lost_its_spacing = matches!(misfit, Misfit::Wrong(_)) || !line.trim_start().contains("  ");
        if has_lost_its_spacing {
            self.words(line).or(Err(misfit))
        } else {
            Err(misfit)
        }
    }

    fn at_places(&self, line: &str, ranges: &[Range<usize>], width: impl Fn(char) -> usize) -> Split {
        // Where in the line each place of the layout begins.
        let offsets: Vec<_> = line.char_indices().flat_map(|(at, c)| std::iter::repeat_n(at, width(c))).collect();
        let offset = |place: usize| offsets.get(place).copied().unwrap_or(line.len());
        let mut cells = Vec::with_capacity(ranges.len());
        for range in ranges {
            let (cell, rest) = line[offset(range.start)..].split_at(offset(range.end) - offset(range.start));
            if !rest.is_empty() && !rest.starts_with(' ') {
                return Err(Misfit::Wrong("its columns do not line up with the header".into()));
            }
            let is_full_width = offsets.len() >= range.end;
            // A value that is set right ends at its column's edge, so a line that stops short of that is cut.
            if !is_full_width && cell.starts_with(' ') && !cell.trim().is_empty() {
                return Err(Misfit::Short);
            }
            cells.push(Cell {
                text: cell,
                is_cut: is_full_width && cell.ends_with('+') && !cell.starts_with(' '),
            });
        }
        let lacks_last_column = ranges.last().is_some_and(|last| offsets.len() < last.start);
        self.fill(cells.into_iter())
            .map_err(|misfit| if lacks_last_column { Misfit::Short } else { misfit })
    }

    /// For a row whose spacing is lost: it can be read only if no value is blank.
    fn words(&self, text: &str) -> Split {
        let text = text
            .replace("CANCELLED by ", "CANCELLED\0by\0")
            .replace("None assigned", "None\0assigned");
        let words: Vec<_> = text.split_whitespace().map(|word| word.replace('\0', " ")).collect();
        if words.len() != self.columns.len() {
            let cause = "its columns do not line up with the header; paste it unchanged, or use sacct -P";
            return Err(Misfit::Wrong(cause.into()));
        }
        self.strict()
            .fill(words.iter().map(|word| Cell { text: word, is_cut: word.ends_with('+') }))
    }

    fn strict(&self) -> Self {
        Self { checks: Checks::Strict, ..*self }
    }

    fn fill<'a>(&self, cells: impl Iterator<Item = Cell<'a>>) -> Split {
        let mut parsed = ParsedRow { row: Box::default(), unreadable: None };
        for (&column, Cell { text, is_cut }) in self.columns.iter().zip(cells) {
            let written = if column.kind == Kind::Free { text.trim_matches(' ') } else { text.trim() };
            let restored = spreadsheet::original(column.kind, written);
            let value = restored.as_deref().unwrap_or(written);
            let is_sound = self.is_sound(column, value, is_cut);
            if !is_sound && (self.checks == Checks::Strict || column.kind.is_essential()) {
                return Err(Misfit::Wrong(fault(column, written) + remedy(column.kind)));
            }
            let Some(field) = column.field else { continue };
            let is_figure = matches!(column.kind, Kind::Time | Kind::Span | Kind::Count | Kind::Size);
            if !is_sound || (is_cut && is_figure && !value.starts_with(char::is_alphabetic)) {
                parsed.unreadable.get_or_insert_with(|| fault(column, written));
            }
            parsed.row.set(field, value);
            if is_cut {
                parsed.row.cut.insert(field);
            }
        }
        spreadsheet::restore_memory_marker(&mut parsed.row);
        Ok(parsed)
    }

    fn is_sound(&self, column: Column, value: &str, is_cut: bool) -> bool {
        let is_used = column.field.is_some() || column.kind == Kind::Nothing;
        let is_checked = self.checks == Checks::Strict || (is_used && column.kind.is_checked());
        match column.kind {
            Kind::Id if is_cut => value.starts_with(|c: char| c.is_ascii_digit()),
            kind if !is_checked || (is_cut && kind != Kind::State) => true,
            kind => value::is_sound(kind, value),
        }
    }
}

fn has_open_quote(text: &str) -> bool {
    !text.matches('"').count().is_multiple_of(2)
}

fn fault(column: Column, value: &str) -> String {
    format!("{} is {}", column.field.map_or("a value", Field::name), quoted(value))
}

fn remedy(kind: Kind) -> &'static str {
    if kind == Kind::Time {
        ", which is no full date; run sacct with SLURM_TIME_FORMAT=standard"
    } else {
        ""
    }
}
