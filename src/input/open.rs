//! Opening a file or a pipe, whatever it was packed or encoded in.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::lines::NOT_TEXT;
use super::store::Store;
use crate::error::{Error, Result};

/// Enough to tell one form from another.
pub const HEAD: u64 = 64 * 1024;
const GZIP: &[u8] = b"\x1f\x8b";

pub struct Input {
    pub name: String,
    /// The first bytes. They are still to be read from `body`.
    pub head: Vec<u8>,
    pub body: Body,
}

pub enum Body {
    Seekable(Store),
    Stream(Box<dyn Read>),
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let name = Self::name_of(path);
        if path == Path::new("-") {
            return Self::of_stream(&name, io::stdin());
        }
        File::open(path)
            .and_then(|file| Self::of_file(&name, file))
            .map_err(|error| Error::cannot_read(&name, error))
    }

    pub fn name_of(path: &Path) -> String {
        if path == Path::new("-") {
            "standard input".into()
        } else {
            path.display().to_string()
        }
    }

    pub fn of_stream(name: &str, reader: impl Read + 'static) -> Result<Self> {
        Self::unpack(name, reader).map_err(|error| Error::cannot_read(name, error))
    }

    pub fn of_file(name: &str, file: File) -> io::Result<Self> {
        if !file.metadata()?.is_file() {
            return Self::unpack(name, file);
        }
        let input = Self::of_store(name, Store::of_file(file))?;
        let is_packed = input.head.starts_with(GZIP) || Encoding::for_bom(&input.head).is_some();
        if is_packed { Self::unpack(name, input.body.into_reader()) } else { Ok(input) }
    }

    pub fn of_store(name: &str, store: Store) -> io::Result<Self> {
        let head = read_head(&mut store.reader(0..HEAD))?;
        Ok(Self { name: name.into(), head, body: Body::Seekable(store) })
    }

    /// The same, in a form that can be read from any place.
    pub fn stored(self) -> io::Result<Self> {
        let Body::Stream(reader) = self.body else { return Ok(self) };
        // Only JSON can be one endless line. Of anything else, enough is copied for it to be refused.
        let has_lines = self.head.iter().any(|byte| b"\n\r{".contains(byte));
        let store = Store::copy_of(reader.take(if has_lines { u64::MAX } else { NOT_TEXT as u64 + 1 }))?;
        Ok(Self { body: Body::Seekable(store), ..self })
    }

    /// `None` for a stream, which can be read only once.
    pub fn duplicate(&self) -> Option<Self> {
        let Body::Seekable(store) = &self.body else { return None };
        Some(Self {
            name: self.name.clone(),
            head: self.head.clone(),
            body: Body::Seekable(store.clone()),
        })
    }

    pub fn unpack(name: &str, reader: impl Read + 'static) -> io::Result<Self> {
        let (head, mut reader) = peek(reader)?;
        if head.starts_with(GZIP) {
            reader = Box::new(Gunzip { inner: MultiGzDecoder::new(reader), failure: None });
        }
        let (head, reader) = peek(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(reader))?;
        Ok(Self { name: name.into(), head, body: Body::Stream(reader) })
    }
}

impl Body {
    pub fn into_reader(self) -> Box<dyn Read> {
        match self {
            Self::Seekable(store) => Box::new(store.reader(0..u64::MAX)),
            Self::Stream(reader) => reader,
        }
    }
}

/// The first bytes, and a reader that starts with them again.
fn peek(mut reader: impl Read + 'static) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let head = read_head(&mut reader)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(reader))))
}

/// An error after some bytes is left for whoever reads on, so that those bytes are not lost.
fn read_head(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    match reader.take(HEAD).read_to_end(&mut head) {
        Err(error) if head.is_empty() => Err(error),
        _ => Ok(head),
    }
}

/// Repeats its first error, where the decompressor would go on to report a clean end.
struct Gunzip<R> {
    inner: MultiGzDecoder<R>,
    failure: Option<String>,
}

impl<R: Read> Read for Gunzip<R> {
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
