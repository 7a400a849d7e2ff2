//! Saying why a file holds nothing that can be read, and what to save instead.

use super::damage::Damage;
use crate::error::Error;
use crate::text::{contains_any, decode};

/// A kind of output that is not read.
pub struct UnreadForm {
    /// It holds all of these.
    pub marks: &'static [&'static str],
    /// Completes "the file ...".
    pub advice: &'static str,
}

/// `readable` says what could have been read in its place.
pub fn unreadable(name: &str, head: &[u8], damage: &Damage, forms: &[&UnreadForm], readable: &str) -> Error {
    let text = decode(head);
    let starts_with = |marks: &[&[u8]]| marks.iter().any(|mark| head.starts_with(mark));
    let known_form = forms.iter().find(|form| form.marks.iter().all(|mark| text.contains(mark)));
    let cause = if text.trim().is_empty() && damage.count == 0 {
        "is empty".into()
    } else if starts_with(&[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]) {
        "is a workbook or a zip archive; save the sheet as CSV, or unpack it".into()
    } else if starts_with(&[b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"]) {
        "is compressed, but not with gzip; unpack it into `jobstats --file -`".into()
    } else if contains_any(&text, &["JOB ID [TASK]", "mem_used_bytes"]) {
        "is the output of jobstats itself; give it the scheduler's log or output instead".into()
    } else if let Some(form) = known_form {
        form.advice.into()
    } else if text.contains("<?xml") {
        format!("is XML, which is not read; {readable}")
    } else if let Some(first) = damage.describe() {
        format!("has no record that can be read; {} damaged, {first}", damage.count)
    } else {
        format!("holds no job records; {readable}")
    };
    Error::Failed(format!("{name} {cause}"))
}
