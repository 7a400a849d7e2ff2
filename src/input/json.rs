//! Lifting the jobs out of a JSON document one at a time.
//!
//! A JSON parser would need the whole document to be sound, and in memory. This only counts brackets, so a
//! document that is huge, cut off, or broken in one job still gives all its other jobs.

use std::io::{self, BufRead, Read};

use super::damage::{CUT_OFF, LARGEST_RECORD, Place, TOO_LONG};
use super::lines::{self, Lines, NOT_TEXT};
use crate::text::decode;

const LONGEST_KEY: usize = 256;
/// The depth inside the document, and inside one of its lists. Anything deeper is inside an item.
const IN_DOCUMENT: usize = 1;
const IN_SECTION: usize = 2;

pub enum Event<'a> {
    /// A key of the document itself.
    Key(&'a str),
    /// An object in the list or the map under such a key. In a map it has a key of its own.
    Item {
        section: &'a str,
        key: &'a str,
        object: &'a str,
        place: Place,
    },
}

/// Whether the next line opens a document whose first key is one of these.
pub fn begins(upcoming: &[u8], keys: &[&str]) -> bool {
    let start = decode(&upcoming[..upcoming.len().min(200)]);
    let Some(rest) = start.trim_start_matches(' ').strip_prefix('{') else { return false };
    let first_key = rest.trim_start().strip_prefix('"').and_then(|rest| rest.split('"').next());
    rest.trim().is_empty() || first_key.is_some_and(|key| keys.contains(&key))
}

/// Reads to the end of one document.
pub fn read(lines: &mut Lines<impl Read>, keys: &[&str], mut take: impl FnMut(Event)) -> io::Result<()> {
    let mut scan = Scan::default();
    let mut previous = b'\n';
    loop {
        let here = Place::Line(if scan.depth > IN_SECTION { scan.object_line } else { lines.count + 1 });
        let buffer = lines.reader.fill_buf().unwrap_or_default();
        let mut used = 0;
        for &byte in buffer {
            let follows_a_cut = byte == b'{' && previous == b'\n' && scan.depth > IN_SECTION;
            if follows_a_cut && begins(&buffer[used..], keys) {
                break;
            }
            used += 1;
            previous = byte;
            lines.count += u64::from(byte == b'\n');
            let place = Place::Line(scan.object_line);
            match scan.step(byte, lines.count + 1) {
                None => {}
                Some(Ended::Key) => take(Event::Key(&decode(&scan.key))),
                Some(Ended::Item) if scan.object.len() > LARGEST_RECORD => lines.damage.add(place, TOO_LONG),
                Some(Ended::Item) => take(Event::Item {
                    section: &decode(&scan.section),
                    key: &decode(&scan.key),
                    object: &decode(&scan.object),
                    place,
                }),
                Some(Ended::Document) => {
                    lines.reader.consume(used);
                    return Ok(());
                }
            }
        }
        if used == 0 {
            if scan.depth > IN_DOCUMENT {
                lines.damage.add(here, CUT_OFF);
            }
            return Ok(());
        }
        lines.reader.consume(used);
        scan.since_last_item += used;
        if scan.since_last_item > NOT_TEXT {
            return Err(lines::not_text());
        }
    }
}

#[derive(Default)]
struct Scan {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The last string met outside an item.
    key: Vec<u8>,
    /// The document's key that the scan is under.
    section: Vec<u8>,
    object: Vec<u8>,
    object_line: u64,
    since_last_item: usize,
}

/// What a byte was the last of.
enum Ended {
    Key,
    Item,
    Document,
}

impl Scan {
    fn step(&mut self, byte: u8, line: u64) -> Option<Ended> {
        if self.depth > IN_SECTION && self.object.len() <= LARGEST_RECORD {
            self.object.push(byte);
        }
        match byte {
            _ if self.in_string => return self.step_in_string(byte),
            b'"' => {
                self.in_string = true;
                if self.depth <= IN_SECTION {
                    self.key.clear();
                }
            }
            b'{' | b'[' => self.open(byte, line),
            b'}' | b']' if self.depth <= IN_DOCUMENT => return Some(Ended::Document),
            b'}' | b']' => {
                self.depth -= 1;
                if self.depth == IN_SECTION {
                    self.since_last_item = 0;
                    return Some(Ended::Item);
                }
            }
            _ => {}
        }
        None
    }

    fn step_in_string(&mut self, byte: u8) -> Option<Ended> {
        // No string holds a raw newline, so a stray quote spoils one line at most.
        self.in_string = byte != b'\n' && (byte != b'"' || self.is_escaped);
        self.is_escaped = byte == b'\\' && !self.is_escaped;
        if self.in_string && self.depth <= IN_SECTION && self.key.len() < LONGEST_KEY {
            self.key.push(byte);
        }
        (!self.in_string && self.depth == IN_DOCUMENT).then_some(Ended::Key)
    }

    fn open(&mut self, bracket: u8, line: u64) {
        if self.depth == IN_DOCUMENT {
            self.section.clone_from(&self.key);
        } else if self.depth == IN_SECTION {
            self.object.clear();
            self.object.push(bracket);
            self.object_line = line;
        }
        self.depth += 1;
    }
}
