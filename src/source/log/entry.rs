//! One line of an accounting log, from any scheduler that keeps one.

use crate::clock::Timestamp;
use crate::config::Config;
use crate::job::{Job, JobId};
use crate::source::{gridengine, lines, pbs};
use crate::text::Text;

pub enum Entry {
    Job(Job),
    /// One task of a parallel job, and the task's name.
    Task(Job, Text),
    /// Somebody asked for a job to be deleted.
    Deletion(JobId, Deletion),
    /// A sound record that makes no row.
    Other,
}

pub struct Deletion {
    pub by: Option<Text>,
    /// The log gives this in the server's time zone, which may not be ours.
    pub at: Option<Timestamp>,
}

pub enum Misread {
    /// Nothing, or a comment.
    Blank,
    /// Not like a record at all: prose, or noise.
    Foreign,
    Damaged(String),
}

impl From<&str> for Misread {
    fn from(cause: &str) -> Self {
        Self::Damaged(cause.into())
    }
}

/// `is_ended` is false for a last line with no newline, which may have been cut off.
pub fn parse(line: &[u8], is_ended: bool, config: &Config) -> Result<Entry, Misread> {
    let mut line = lines::trim(line).trim_ascii();
    // A spreadsheet pads lines with commas, and quotes those that hold one; mail quotes with `>`.
    while let [rest @ .., b','] | [b'>' | b' ', rest @ ..] = line {
        line = rest;
    }
    if let [b'"', inside @ .., b'"'] = line {
        line = inside;
    }
    match line {
        [] | [b'#', ..] => Err(Misread::Blank),
        [b'{', ..] => gridengine::json_record(line, config),
        [_, _, b'/', _, _, b'/', _, _, _, _, b' ', ..] => pbs::log_record(line, is_ended, config),
        // As a crash leaves them.
        [0, ..] => Err("it is NUL bytes".into()),
        _ => gridengine::colon_record(line, is_ended, config),
    }
}
