//! What the command line of a job adds to its record, and where its output went.

use std::path::Path;

use super::field::Field;
use super::row::Row;
use crate::model::{Attempt, MemoryPer, Outcome};

/// Options that take no value, so that the word after one is the script.
const SWITCHES: [&str; 12] = [
    "--exclusive",
    "--parsable",
    "--hold",
    "-H",
    "-Q",
    "--quiet",
    "--requeue",
    "--no-requeue",
    "-W",
    "--wait",
    "--pty",
    "-v",
];

pub struct SubmitLine<'a>(Vec<(&'a str, &'a str)>);

impl<'a> SubmitLine<'a> {
    pub fn of(row: &'a Row) -> Self {
        Self(options(row.whole_text(Field::SubmitLine).unwrap_or_default()))
    }

    pub fn value(&self, names: &[&str]) -> Option<&'a str> {
        self.0.iter().rfind(|(name, _)| names.contains(name)).map(|(_, value)| *value)
    }
}

pub fn apply(row: &Row, attempt: &mut Attempt) {
    let line = SubmitLine::of(row);
    let given = |names: &[&str]| line.value(names);
    attempt.request.exclusive |= given(&["--exclusive"]) == Some("");
    if given(&["--mem-per-cpu"]).is_some() && attempt.request.cores.is_some() {
        attempt.request.syntax.memory_per = MemoryPer::Core;
    }
    if attempt.outcome() == Outcome::Success && !attempt.detail().step_failed {
        return;
    }
    let default = if attempt.is_array() { "slurm-%A_%a.out" } else { "slurm-%j.out" };
    let errors = row.whole_text(Field::StdErr).or(given(&["-e", "--error"]));
    let output = row.whole_text(Field::StdOut).or(given(&["-o", "--output"])).unwrap_or(default);
    let folder = Path::new(row.whole_text(Field::WorkDir).unwrap_or_default());
    let paths = errors
        .into_iter()
        .chain([output])
        .filter_map(|pattern| Some(folder.join(expand(pattern, attempt)?)))
        .filter(|path| path.is_absolute());
    attempt.detail_mut().output_paths = paths.map(|path| path.to_string_lossy().into_owned()).collect();
}

/// The options of sbatch or srun itself: what follows the script, or `--wrap`, is the job's own.
fn options(line: &str) -> Vec<(&str, &str)> {
    let mut options = Vec::new();
    let mut words = line.split_whitespace().skip(1).peekable();
    while let Some(word) = words.next().filter(|word| word.starts_with('-') && !word.starts_with("--wrap")) {
        let takes_next = |next: &&str| !next.starts_with('-') && !SWITCHES.contains(&word);
        options.push(with_own_value(word).unwrap_or_else(|| (word, words.next_if(takes_next).unwrap_or_default())));
    }
    options
}

/// `--output=log` or `-olog`.
fn with_own_value(word: &str) -> Option<(&str, &str)> {
    if word.starts_with("--") {
        word.split_once('=')
    } else {
        word.split_at_checked(2).filter(|(_, value)| !value.is_empty())
    }
}

/// Fills in sbatch's `%j`, `%4a` and the like.
fn expand(pattern: &str, attempt: &Attempt) -> Option<String> {
    let mut path = String::new();
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('%') {
        let (width, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit())?);
        let padded = |number: u64| format!("{number:0width$}", width = width.parse().unwrap_or(0).min(10));
        path += before;
        path += &match after.chars().next()? {
            '%' => "%".into(),
            'A' => padded(attempt.number()?),
            'a' => padded(attempt.task().unwrap_or(u32::MAX - 1).into()),
            'j' | 'J' => padded(attempt.detail().raw_id.or(attempt.number())?),
            'x' => attempt.name.as_deref()?.into(),
            'u' => attempt.user.as_deref()?.into(),
            'N' => attempt.short_host()?.into(),
            _ => return None,
        };
        rest = &after[1..];
    }
    Some(path + rest)
}
