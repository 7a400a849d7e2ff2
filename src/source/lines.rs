//! Reading a stream line by line, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use super::damage::{Damage, LARGEST_RECORD, Place, TOO_LONG};

/// A line this long is no damaged record: the input is not text at all.
pub const NOT_TEXT: usize = 256 << 20;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u64,
    /// Without the line end.
    pub bytes: &'a [u8],
    /// False for a last line with no newline, which may have been cut off.
    pub is_ended: bool,
}

impl Line<'_> {
    pub fn place(&self) -> Place {
        Place::Line(self.number)
    }
}

/// Drops a line end, and the byte-order mark that each of several joined files may begin with.
pub fn trim(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\n' | b'\r'] = line {
        line = rest;
    }
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

pub struct Lines<R> {
    pub reader: BufReader<R>,
    /// How many lines have been read.
    pub count: u64,
    /// The lines that had to be passed over.
    pub damage: Damage,
    line: Vec<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(64 * 1024, reader),
            count: 0,
            damage: Damage::default(),
            line: Vec::new(),
        }
    }

    pub fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            self.line.clear();
            self.count += 1;
            match self.reader.by_ref().take(LARGEST_RECORD as u64 + 1).read_until(b'\n', &mut self.line) {
                Ok(0) => return Ok(None),
                Ok(length) if length > LARGEST_RECORD && !self.line.ends_with(b"\n") => {
                    self.damage.add(Place::Line(self.count), TOO_LONG);
                    skip_line(&mut self.reader)?;
                }
                Ok(_) => {
                    return Ok(Some(Line {
                        number: self.count,
                        bytes: trim(&self.line),
                        is_ended: self.line.ends_with(b"\n"),
                    }));
                }
                Err(error) => return self.damage.survive(Place::Line(self.count), error).map(|()| None),
            }
        }
    }
}

/// Returns the lines that had to be passed over.
pub fn each(reader: impl Read, mut visit: impl FnMut(Line)) -> io::Result<Damage> {
    let mut lines = Lines::new(reader);
    while let Some(line) = lines.read()? {
        visit(line);
    }
    Ok(lines.damage)
}

pub fn skip_line(reader: &mut impl BufRead) -> io::Result<()> {
    if reader.take(NOT_TEXT as u64).skip_until(b'\n')? == NOT_TEXT { Err(not_text()) } else { Ok(()) }
}

pub fn not_text() -> io::Error {
    io::Error::other("it runs for over 256 MiB without the end of a record, so it is no log or saved output")
}
