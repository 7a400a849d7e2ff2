//! Opening a file or a pipe, whatever it was packed or encoded in.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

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
    /// A plain file, which can be read at any place.
    Seekable(File),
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

    pub fn of_file(name: &str, mut file: File) -> io::Result<Self> {
        if !file.metadata()?.is_file() {
            return Self::unpack(name, file);
        }
        let head = read_head(&mut file)?;
        file.rewind()?;
        if is_plain(&head) {
            Ok(Self { name: name.into(), head, body: Body::Seekable(file) })
        } else {
            Self::unpack(name, file)
        }
    }

    /// Only a plain file can be read again.
    pub fn duplicate(&self) -> Option<Self> {
        let Body::Seekable(file) = &self.body else { return None };
        Some(Self {
            name: self.name.clone(),
            head: self.head.clone(),
            body: Body::Seekable(file.try_clone().ok()?),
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
            Self::Seekable(file) => Box::new(file),
            Self::Stream(reader) => reader,
        }
    }
}

/// Whether unpacking leaves the first bytes as they are.
fn is_plain(head: &[u8]) -> bool {
    let start = &head[..head.len().min(16)];
    Input::unpack("", Cursor::new(start.to_vec())).is_ok_and(|input| input.head == start)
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
