//! Opening a file or a pipe as plain UTF-8 bytes, whatever it was packed or encoded in.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result};

/// Enough to tell one form from another.
const HEAD: u64 = 64 * 1024;

pub struct Input {
    pub name: String,
    /// The first bytes, decoded. They are still to be read from `body`.
    pub head: Vec<u8>,
    pub body: Body,
}

pub enum Body {
    /// A plain file, which can be read at any place.
    Seekable(File),
    Stream(Box<dyn Read>),
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::decode("standard input", io::stdin());
        }
        let name = path.display().to_string();
        let failed = |error| Error::cannot_read(&name, error);
        let mut file = File::open(path).map_err(failed)?;
        if file.metadata().map_err(failed)?.is_file() {
            let head = read_head(&mut file).map_err(failed)?;
            io::Seek::rewind(&mut file).map_err(failed)?;
            if !is_gzip(&head) && !is_utf16(&head) && !ends_lines_with_cr(&head) {
                return Ok(Self { name, head, body: Body::Seekable(file) });
            }
        }
        Self::decode(&name, file)
    }

    pub fn decode(name: &str, reader: impl Read + 'static) -> Result<Self> {
        let mut reader: Box<dyn Read> = Box::new(reader);
        let peek = |reader: &mut Box<dyn Read>| {
            let head = read_head(reader).map_err(|error| Error::cannot_read(name, error))?;
            *reader = Box::new(Cursor::new(head.clone()).chain(std::mem::replace(reader, Box::new(io::empty()))));
            Ok(head)
        };
        let mut head = peek(&mut reader)?;
        if is_gzip(&head) {
            reader = Box::new(Sticky { inner: MultiGzDecoder::new(reader), failure: None });
            head = peek(&mut reader)?;
        }
        if is_utf16(&head) {
            reader = Box::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(reader));
            head = peek(&mut reader)?;
        }
        if ends_lines_with_cr(&head) {
            reader = Box::new(CrAsNewline(reader));
            head = peek(&mut reader)?;
        }
        Ok(Self { name: name.into(), head, body: Body::Stream(reader) })
    }
}

impl Body {
    pub fn into_reader(self) -> Box<dyn Read> {
        match self {
            Self::Seekable(file) => Box::new(file),
            Self::Stream(reader) => reader,
        }
    }
}

/// An error after some bytes is left for whoever reads on, so that those bytes are not lost.
fn read_head(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    match reader.take(HEAD).read_to_end(&mut head) {
        Err(error) if head.is_empty() => Err(error),
        _ => Ok(head),
    }
}

fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(b"\x1f\x8b")
}

fn is_utf16(head: &[u8]) -> bool {
    head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff")
}

fn ends_lines_with_cr(head: &[u8]) -> bool {
    !head.contains(&b'\n') && head.contains(&b'\r')
}

/// Repeats its first error, where a decompressor would go on to report a clean end.
struct Sticky<R> {
    inner: R,
    failure: Option<String>,
}

impl<R: Read> Read for Sticky<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.failure.is_none() {
            match self.inner.read(buffer) {
                Ok(length) => return Ok(length),
                Err(error) => self.failure = Some(format!("the gzip data is damaged or cut off ({error})")),
            }
        }
        Err(io::Error::new(io::ErrorKind::InvalidData, self.failure.clone().unwrap_or_default()))
    }
}

struct CrAsNewline<R>(R);

impl<R: Read> Read for CrAsNewline<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        buffer[..length].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        Ok(length)
    }
}
