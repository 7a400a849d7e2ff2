//! Saying why a file holds nothing that can be read, and what to save instead.

use std::collections::BTreeMap;
use std::sync::Mutex;

use regex::{Regex, RegexBuilder};

use super::damage::Damage;
use crate::error::Error;
use crate::text::{contains_any, decode};

const JOB_OUTPUT: &str = "is a job's output";

/// A kind of output that is not read.
pub struct UnreadForm {
    /// A regular expression. A group that matches is the job's id.
    pub pattern: &'static str,
    /// Completes "the file is ...".
    pub what: &'static str,
    /// One whose output is enough, with `JOBID` for the id.
    pub command: &'static str,
}

/// What the text is, if it is one of these forms, and what to save in its place. It completes "the file ...".
pub fn name_form(text: &str, forms: &[&UnreadForm]) -> Option<String> {
    // Compiling takes far longer than matching, and a folder can hold thousands of such files.
    static COMPILED: Mutex<BTreeMap<&str, Option<Regex>>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().ok()?;
    forms.iter().find_map(|form| {
        let compile = || RegexBuilder::new(form.pattern).multi_line(true).build().ok();
        let found = compiled.entry(form.pattern).or_insert_with(compile).as_ref()?.captures(text)?;
        let id = found.iter().skip(1).flatten().next().map(|id| id.as_str());
        let of_job = id.map_or(String::new(), |id| format!(", for job {id}"));
        let command = form.command.replace("JOBID", id.unwrap_or("JOBID"));
        Some(format!("is {}{of_job}; give the output of this instead: {command}", form.what))
    })
}

/// `readable` says what could have been read in its place.
pub fn unreadable(name: &str, head: &[u8], damage: &Damage, form: Option<String>, readable: &str) -> Error {
    let text = decode(head);
    let starts_with = |marks: &[&[u8]]| marks.iter().any(|mark| head.starts_with(mark));

    let cause = if text.trim().is_empty() && damage.count == 0 {
        "is empty".into()
    } else if starts_with(&[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]) {
        "is a workbook or a zip archive; save the sheet as CSV, or unpack it".into()
    } else if starts_with(&[b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"]) {
        "is compressed, but not with gzip; unpack it into `jobstats --file -`".into()
    } else if contains_any(&text, &["JOB ID [TASK]", "mem_used_bytes"]) {
        "is the output of jobstats itself; give it the scheduler's log or output instead".into()
    } else if let Some(form) = form {
        if form.starts_with(JOB_OUTPUT) {
            return Error::NoRecords(format!("{name} {form}"));
        }
        form
    } else if text.contains("<?xml") {
        format!("is XML, which is not read; {readable}")
    } else if let Some(first) = damage.describe() {
        format!("has no record that can be read; {} damaged, {first}", damage.count)
    } else {
        return Error::NoRecords(format!("{name} holds no job records; {readable}"));
    };
    Error::Failed(format!("{name} {cause}"))
}
