//! Reading a stream as lines of text, in bounded memory.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use memchr::memchr2;

use super::damage::{Damage, LARGEST_RECORD, Place, TOO_LONG};
use crate::text::{decode, pattern};

/// A line this long is no damaged record: the input is not text at all.
pub const NOT_TEXT: usize = 256 << 20;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub place: Place,
    /// Without its end, and without the `>` of a quoted mail.
    pub text: &'a str,
    /// With that quoting, for where a `>` may be part of a value.
    pub verbatim: &'a str,
    /// Empty for a last line with no newline, which may have been cut off.
    pub ending: &'a str,
}

impl<'a> Line<'a> {
    /// A line that is looked at by itself.
    pub fn of(text: &'a str) -> Self {
        Self { place: Place::Line(1), text, verbatim: text, ending: "\n" }
    }

    pub fn is_ended(&self) -> bool {
        !self.ending.is_empty()
    }

    pub fn is_quoted(&self) -> bool {
        self.text.len() < self.verbatim.len()
    }
}

/// Takes off `> `, `>> ` or `> > `, and leaves the line's own indentation.
pub fn without_quoting(line: &str) -> &str {
    if matches!(line.trim_ascii_start().as_bytes(), [] | [b'!'..=b'=' | b'?'..=b'~', ..]) {
        return line;
    }
    let margin = &line[..line.len() - line.trim_start_matches(['>', ' ', '\u{a0}']).len()];
    match margin.rfind('>') {
        Some(last) => line[last + 1..].strip_prefix([' ', '\u{a0}']).unwrap_or(&line[last + 1..]),
        None => line,
    }
}

/// Takes off the `# ` before output that was kept in a script.
pub fn without_comment_mark(line: &str) -> &str {
    let Some(rest) = line.trim_start().strip_prefix('#') else { return line };
    let rest = rest.trim_start_matches('#');
    rest.strip_prefix(' ').unwrap_or(rest)
}

pattern!(COLOUR_CODE = r"\x1b\[[0-9;]*[A-Za-z]");

/// Takes out the codes that `grep --color` or a site's wrapper adds. A job's name must keep its own.
pub fn without_colour(line: &str) -> Cow<'_, str> {
    if !line.contains('\x1b') {
        return line.into();
    }
    COLOUR_CODE.replace_all(line, "")
}

/// For a line that has no columns of its own. A spreadsheet pads it with commas, and quotes it if it holds one.
pub fn without_padding(line: &str) -> &str {
    let cell = line.trim().trim_end_matches(',');
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

pub struct Lines<R> {
    pub reader: BufReader<R>,
    /// How many lines have been read.
    pub count: u64,
    /// The lines that had to be passed over.
    pub damage: Damage,
    bytes: Vec<u8>,
    text: String,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(64 * 1024, reader),
            count: 0,
            damage: Damage::default(),
            bytes: Vec::new(),
            text: String::new(),
        }
    }

    pub fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            self.count += 1;
            let place = Place::Line(self.count);
            match self.read_bytes() {
                Ok(0) => return Ok(None),
                Ok(length) if length > LARGEST_RECORD => self.damage.add(place, TOO_LONG),
                Ok(_) => {
                    self.text.clear();
                    self.text.push_str(&decode(&self.bytes));
                    let verbatim = self.text.trim_end_matches(['\r', '\n']);
                    let ending = &self.text[verbatim.len()..];
                    return Ok(Some(Line { place, text: without_quoting(verbatim), verbatim, ending }));
                }
                Err(error) => return self.damage.survive(place, error).map(|()| None),
            }
        }
    }

    pub fn each(&mut self, mut visit: impl FnMut(Line)) -> io::Result<()> {
        while let Some(line) = self.read()? {
            visit(line);
        }
        Ok(())
    }

    /// Reads through the next LF, CRLF or lone CR, and returns the length. Only the start of a long line is kept.
    fn read_bytes(&mut self) -> io::Result<usize> {
        self.bytes.clear();
        let mut length = 0;
        let mut follows_cr = false;
        loop {
            let buffer = self.reader.fill_buf()?;
            let taken = match buffer {
                [] => return Ok(length),
                [b'\r' | b'\n', ..] => 1,
                _ if follows_cr => return Ok(length),
                _ => memchr2(b'\r', b'\n', buffer).map_or(buffer.len(), |end| end + 1),
            };
            let last = buffer[taken - 1];
            if length <= LARGEST_RECORD {
                self.bytes.extend_from_slice(&buffer[..taken]);
            }
            self.reader.consume(taken);
            length += taken;
            follows_cr = last == b'\r';
            if last == b'\n' {
                return Ok(length);
            }
            if length >= NOT_TEXT {
                return Err(not_text());
            }
        }
    }
}

pub fn not_text() -> io::Error {
    io::Error::other("it runs for over 256 MiB without the end of a record, so it is no log or saved output")
}
