//! Saying why a file holds nothing that can be read, and what to save instead.

use crate::error::Error;
use crate::source::damage::Damage;

pub fn no_header(name: &str) -> Error {
    Error::Failed(format!(
        "{name} looks like rows of sacct with no header, so its columns are ambiguous; \
         put the header line back, or run sacct again without -n (--noheader)"
    ))
}

pub fn unreadable(name: &str, head: &[u8], damage: &Damage) -> Error {
    let text = String::from_utf8_lossy(head);
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    let starts = |marks: &[&[u8]]| marks.iter().any(|mark| head.starts_with(mark));
    let cause = if text.trim().is_empty() && damage.count == 0 {
        "is empty"
    } else if has(&["<?xml", "<Data>", "<job_info"]) {
        "is XML, which is not read; save the text of `qstat -f` (PBS) or `qacct -j` (Grid Engine) instead"
    } else if starts(&[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]) {
        "is a workbook or a zip archive; save the sheet as CSV, or unpack it"
    } else if starts(&[b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"]) {
        "is compressed, but not with gzip; unpack it into `jobstats --file -`"
    } else if has(&["WALLCLOCK"]) && has(&["UTIME"]) {
        "is qacct's total, which lists no jobs; use `qacct -j`, with -o USER or an id"
    } else if has(&["JOB ID [TASK]", "mem_used_bytes"]) {
        "is the output of jobstats itself; give it the scheduler's log or output instead"
    } else if has(&["job-ID", "job_number:"]) {
        "is Grid Engine's qstat, which is read only live; use `jobstats --active`, or `qacct -j` once the job has ended"
    } else if has(&["Time Use", "Req'd"]) {
        "is qstat's short table; use `qstat -f` (on OpenPBS, `qstat -x -f`)"
    } else if has(&["NODELIST(REASON)", "CPU Efficiency:", "JobState="]) {
        "is the output of squeue, seff or scontrol; use `sacct -l -P -j JOBID`"
    } else if has(&["\"job_id\"", "job_id:"]) && damage.count == 0 {
        "is YAML, or JSON without its start; use `sacct --json` whole, or `sacct -l -P`"
    } else if let Some(first) = damage.describe() {
        return Error::Failed(format!("{name} has no record that can be read; {} damaged, {first}", damage.count));
    } else {
        "holds no job records; jobstats reads accounting logs, and the output of sacct (with its header), `qacct -j` and `qstat -f`"
    };
    Error::Failed(format!("{name} {cause}"))
}
