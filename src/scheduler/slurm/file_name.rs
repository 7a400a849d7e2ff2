//! The patterns of `--output` and `--error`, such as `%x_%4j.out`, as they are filled in for a batch script.

use crate::model::ANY;
use crate::model::submitter::Placeholders;

/// What Slurm has for the task of a job that is no array.
const NO_TASK: u32 = u32::MAX - 1;
const MOST_PADDING: usize = 10;

pub fn expand(pattern: &str, job: &Placeholders) -> String {
    if pattern.contains('\\') {
        return pattern.replace('\\', "");
    }
    let task = job.id.task().unwrap_or(NO_TASK);
    let own_number = job.raw_id.unwrap_or(job.id.number);
    let or_any = |text: Option<&str>| text.map_or(ANY.into(), String::from);
    let mut path = String::new();
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('%') {
        let (width, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
        let padded = |number: u64| format!("{number:0width$}", width = width.parse().unwrap_or(0).min(MOST_PADDING));
        let mut characters = after.chars();
        path += before;
        path += &match characters.next() {
            Some('%') => "%".into(),
            Some('A') => padded(job.id.number),
            Some('a') => padded(task.into()),
            Some('j' | 'J') => padded(own_number),
            Some('n' | 't') => padded(0),
            Some('s') => "batch".into(),
            Some('x') => or_any(job.name),
            Some('u') => or_any(job.user),
            Some('N') => or_any(job.host),
            // The record lacks the last two, and older versions leave all three as they are.
            Some('b' | 'r' | 'S') => or_any(None),
            other => format!("%{width}{}", String::from_iter(other)),
        };
        rest = characters.as_str();
    }
    path + rest
}
