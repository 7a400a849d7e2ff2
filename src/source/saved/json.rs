//! Lifting the jobs out of a JSON document one at a time.
//!
//! A JSON parser would need the whole document to be sound, and in memory. This only counts brackets, so a
//! document that is huge, cut off, or broken in one job still gives all its other jobs.

use std::io::{self, BufRead, Read};

use crate::source::damage::{CUT_OFF, LARGEST_RECORD, Place, TOO_LONG};
use crate::source::lines::{self, Lines, NOT_TEXT};

const LONGEST_KEY: usize = 256;

pub enum Item<'a> {
    SlurmBegins,
    SlurmJob(&'a str),
    PbsBegins,
    /// With its id.
    PbsJob(&'a str, &'a str),
    Error(&'a str),
}

/// Whether the next line opens a document of sacct or qstat.
pub fn begins(upcoming: &[u8]) -> bool {
    let line = lines::trim(&upcoming[..upcoming.len().min(200)]);
    let Some(rest) = line[line.iter().take_while(|&&byte| byte == b' ').count()..].strip_prefix(b"{") else {
        return false;
    };
    let keys = ["meta", "jobs", "errors", "warnings", "timestamp", "pbs_version", "pbs_server", "Jobs"];
    let key = rest.trim_ascii_start().strip_prefix(b"\"");
    rest.trim_ascii().is_empty()
        || key.is_some_and(|key| {
            keys.iter().any(|known| key.strip_prefix(known.as_bytes()).is_some_and(|after| after.starts_with(b"\"")))
        })
}

#[derive(Default)]
struct Scan {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The last string met outside a job.
    key: Vec<u8>,
    /// The top-level key that the scan is under.
    section: Vec<u8>,
    object: Vec<u8>,
    object_line: u64,
    since_last_object: usize,
}

/// Reads to the end of one document.
pub fn read(lines: &mut Lines<impl Read>, mut take: impl FnMut(Item, Place)) -> io::Result<()> {
    let mut scan = Scan::default();
    let mut previous = b'\n';
    loop {
        let here = Place::Line(if scan.depth > 2 { scan.object_line } else { lines.count + 1 });
        let buffer = lines.reader.fill_buf().unwrap_or_default();
        let mut used = 0;
        for &byte in buffer {
            // A new document after one that was cut off.
            if byte == b'{' && previous == b'\n' && scan.depth > 2 && begins(&buffer[used..]) {
                break;
            }
            (used, previous) = (used + 1, byte);
            lines.count += u64::from(byte == b'\n');
            let place = Place::Line(scan.object_line);
            match scan.step(byte, lines.count + 1) {
                Event::Nothing => {}
                Event::Section if scan.section == b"jobs" => take(Item::SlurmBegins, place),
                Event::Key if scan.key == b"pbs_version" => take(Item::PbsBegins, place),
                Event::Section | Event::Key => {}
                Event::Object if scan.object.len() > LARGEST_RECORD => lines.damage.add(place, TOO_LONG),
                Event::Object => {
                    let (object, key) = (String::from_utf8_lossy(&scan.object), String::from_utf8_lossy(&scan.key));
                    match &scan.section[..] {
                        b"jobs" => take(Item::SlurmJob(&object), place),
                        b"Jobs" => take(Item::PbsJob(&key, &object), place),
                        b"errors" => take(Item::Error(&object), place),
                        _ => {}
                    }
                }
                Event::End => {
                    lines.reader.consume(used);
                    return Ok(());
                }
            }
        }
        if used == 0 {
            if scan.depth > 1 {
                lines.damage.add(here, CUT_OFF);
            }
            return Ok(());
        }
        lines.reader.consume(used);
        scan.since_last_object += used;
        if scan.since_last_object > NOT_TEXT {
            return Err(lines::not_text());
        }
    }
}

enum Event {
    Nothing,
    Key,
    Section,
    Object,
    End,
}

impl Scan {
    fn step(&mut self, byte: u8, line: u64) -> Event {
        if self.depth > 2 && self.object.len() <= LARGEST_RECORD {
            self.object.push(byte);
        }
        if self.in_string {
            // No string holds a raw newline, so a stray quote spoils one line at most.
            self.in_string = byte != b'\n' && (byte != b'"' || self.is_escaped);
            self.is_escaped = byte == b'\\' && !self.is_escaped;
            if self.in_string && self.depth <= 2 && self.key.len() < LONGEST_KEY {
                self.key.push(byte);
            }
            return if !self.in_string && self.depth == 1 { Event::Key } else { Event::Nothing };
        }
        match (byte, self.depth) {
            (b'"', depth) => {
                self.in_string = true;
                if depth <= 2 {
                    self.key.clear();
                }
            }
            (b'{' | b'[', depth) => {
                self.depth += 1;
                if depth == 1 {
                    self.section.clone_from(&self.key);
                    return Event::Section;
                }
                if depth == 2 {
                    self.object.clear();
                    self.object.push(byte);
                    self.object_line = line;
                }
            }
            (b'}' | b']', ..=1) => return Event::End,
            (b'}' | b']', depth) => {
                self.depth -= 1;
                if depth == 3 {
                    self.since_last_object = 0;
                    return Event::Object;
                }
            }
            _ => {}
        }
        Event::Nothing
    }
}
