//! The start and the end of a job's own output, however long it is.

use std::io;
use std::io::Read;

use memchr::{memchr2, memrchr};

use super::open::{Body, HEAD, Input};
use crate::text::decode;

const TAIL: u64 = 256 * 1024;
/// The end of a compressed file can be reached only by unpacking all of it.
const LONGEST_STREAM: u64 = 256 << 20;

/// The whole text, or its start and its end, cut at line ends where there are any.
pub fn parts(input: Input) -> io::Result<Vec<String>> {
    let (head, tail, length) = match input.body {
        Body::Seekable(store) => {
            let length = store.length()?;
            let tail = read_up_to(&mut store.reader(length.saturating_sub(TAIL).max(HEAD)..u64::MAX), TAIL)?;
            (input.head, tail, length)
        }
        Body::Stream(mut reader) => {
            let head = read_up_to(&mut reader, HEAD)?;
            let (tail, length) = end_of(reader)?;
            (head, tail, HEAD + length)
        }
    };
    if length <= HEAD + TAIL {
        return Ok(vec![decode(&[head, tail].concat()).into_owned()]);
    }
    let head = &head[..memrchr(b'\n', &head).unwrap_or(head.len())];
    let tail = &tail[memchr2(b'\n', b'\r', &tail).filter(|&end| end < HEAD as usize).unwrap_or(0)..];
    Ok([head, tail].map(|part| decode(part).into_owned()).into())
}

fn read_up_to(reader: &mut impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The last bytes, and how many there were in all.
fn end_of(mut reader: impl Read) -> io::Result<(Vec<u8>, u64)> {
    let mut tail = Vec::new();
    let mut length = 0;
    while length < LONGEST_STREAM {
        match reader.by_ref().take(TAIL).read_to_end(&mut tail)? {
            0 => return Ok((tail, length)),
            more => length += more as u64,
        }
        tail.drain(..tail.len().saturating_sub(TAIL as usize));
    }
    Err(io::Error::other("it unpacks to over 256 MiB; unpack it first"))
}
