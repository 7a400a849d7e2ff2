//! CSV, TSV and SSV.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::figures::{DateStyle, push_date};
use super::record::{self, Field, Value};
use super::{Column, Look};
use crate::job::Job;
use crate::text::visible_except;

pub enum Cells {
    /// As the table shows them.
    Table(Vec<Column>),
    Raw(Vec<Field>),
}

impl Cells {
    pub fn raw(has_unfinished: bool, is_compact: bool) -> Self {
        Self::Raw(
            record::fields(has_unfinished)
                .into_iter()
                .filter(|(key, _)| !is_compact || !matches!(*key, "submitted" | "started"))
                .collect(),
        )
    }
}

pub struct Writer<'a> {
    cells: Cells,
    look: Look<'a>,
    csv: csv::Writer<&'a mut dyn Write>,
    /// The header waits for the first job, so that a query that fails writes nothing.
    has_header: bool,
    cell: String,
    row: csv::ByteRecord,
}

impl<'a> Writer<'a> {
    pub fn new(cells: Cells, delimiter: u8, look: Look<'a>, out: &'a mut dyn Write) -> Self {
        Self {
            cells,
            look,
            csv: csv_writer(delimiter, out),
            has_header: false,
            cell: String::new(),
            row: csv::ByteRecord::new(),
        }
    }

    pub fn push(&mut self, job: &Job) -> io::Result<()> {
        self.header()?;
        let Self { cells, cell, row, look, .. } = self;
        row.clear();
        let mut add = |cell: &mut String, is_user_text: bool| {
            row.push_field(if is_user_text { as_text(cell) } else { cell.as_str().into() }.as_bytes());
            cell.clear();
        };
        match cells {
            Cells::Table(columns) => columns.iter().for_each(|column| {
                let is_known = column.write(job, *look, cell);
                add(cell, is_known && column.is_user_text());
            }),
            Cells::Raw(fields) => fields.iter().for_each(|field| {
                let value = record::value(field, job);
                write_raw(&value, cell);
                add(cell, matches!(value, Value::Text(_)));
            }),
        }
        self.csv.write_byte_record(&self.row).map_err(io_error)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.header()?;
        self.csv.flush()
    }

    fn header(&mut self) -> io::Result<()> {
        match &self.cells {
            _ if std::mem::replace(&mut self.has_header, true) => Ok(()),
            Cells::Table(columns) => self.csv.write_record(columns.iter().map(|column| column.heading().title)),
            Cells::Raw(fields) => self.csv.write_record(fields.iter().map(|(key, _)| key)),
        }
        .map_err(io_error)
    }
}

fn write_raw(value: &Value, out: &mut String) {
    match value {
        Value::Unknown => {}
        Value::Text(text) => out.push_str(text),
        Value::Integer(number) => out.push_str(itoa::Buffer::new().format(*number)),
        Value::Fraction(number) => drop(write!(out, "{number}")),
        Value::Time(instant) => push_date(out, *instant, DateStyle::Spreadsheet),
        Value::Flag(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Words(words) => out.push_str(&words.join(" ")),
    }
}

/// Keeps a spreadsheet from taking a user's words for a formula, and a terminal from obeying them.
pub(super) fn as_text(text: &str) -> Cow<'_, str> {
    let shown = visible_except(text, &['\t', '\n', '\r']);
    if shown.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{shown}").into() } else { shown }
}

pub(super) fn csv_writer(delimiter: u8, out: &mut dyn Write) -> csv::Writer<&mut dyn Write> {
    csv::WriterBuilder::new().delimiter(delimiter).buffer_capacity(64 * 1024).from_writer(out)
}

/// The crate's own conversion would hide that a pipe was closed.
pub(super) fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
