//! CSV, TSV and SSV.

use std::io::{self, Write};

use crate::text::visible_except;

pub struct Writer<'a> {
    csv: csv::Writer<&'a mut dyn Write>,
    /// The header waits for the first row, so that a query that fails writes nothing.
    header: Option<Vec<&'static str>>,
    row: csv::ByteRecord,
}

impl<'a> Writer<'a> {
    pub fn new(header: Vec<&'static str>, delimiter: u8, out: &'a mut dyn Write) -> Self {
        let csv = csv::WriterBuilder::new().delimiter(delimiter).buffer_capacity(64 * 1024).from_writer(out);
        Self { csv, header: Some(header), row: csv::ByteRecord::new() }
    }

    /// A cell that jobstats wrote itself.
    pub fn figure(&mut self, cell: &str) {
        self.row.push_field(cell.as_bytes());
    }

    /// Keeps a spreadsheet from taking a user's words for a formula, and a terminal from obeying them.
    pub fn user_text(&mut self, cell: &str) {
        let shown = visible_except(cell, &['\t', '\n', '\r']);
        if shown.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            self.figure(&format!("'{shown}"));
        } else {
            self.figure(&shown);
        }
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.write_header()?;
        self.csv.write_byte_record(&self.row).map_err(io_error)?;
        self.row.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write_header()?;
        self.csv.flush()
    }

    fn write_header(&mut self) -> io::Result<()> {
        match self.header.take() {
            Some(header) => self.csv.write_record(header).map_err(io_error),
            None => Ok(()),
        }
    }
}

/// The crate's own conversion would hide that a pipe was closed.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
