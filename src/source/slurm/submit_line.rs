//! What the command line of a job adds to its record, and where its output went.

use std::path::Path;

use super::field::Field;
use super::row::Row;
use crate::job::{Job, MemoryPer, Outcome};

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

pub fn apply(row: &Row, job: &mut Job) {
    let options = options(row.whole_text(Field::SubmitLine).unwrap_or_default());
    let given = |names: &[&str]| options.iter().rfind(|(name, _)| names.contains(name)).map(|(_, value)| *value);
    job.request.exclusive |= given(&["--exclusive"]) == Some("");
    if given(&["--mem-per-cpu"]).is_some() && job.request.cores.is_some() {
        job.request.wording.memory_per = MemoryPer::Core;
    }
    if job.outcome() == Outcome::Success && !job.detail().step_failed {
        return;
    }
    let default = if job.is_array() { "slurm-%A_%a.out" } else { "slurm-%j.out" };
    let errors = row.whole_text(Field::StdErr).or(given(&["-e", "--error"]));
    let output = row.whole_text(Field::StdOut).or(given(&["-o", "--output"])).unwrap_or(default);
    let folder = Path::new(row.whole_text(Field::WorkDir).unwrap_or_default());
    let paths = errors
        .into_iter()
        .chain([output])
        .filter_map(|pattern| Some(folder.join(expand(pattern, job)?)))
        .filter(|path| path.is_absolute());
    job.detail_mut().logs = paths.map(|path| path.to_string_lossy().into_owned()).collect();
}

/// The options of sbatch or srun itself: what follows the script, or `--wrap`, is the job's own.
fn options(line: &str) -> Vec<(&str, &str)> {
    let (mut words, mut options) = (line.split_whitespace().skip(1).peekable(), Vec::new());
    while let Some(word) = words.next().filter(|word| word.starts_with('-') && !word.starts_with("--wrap")) {
        let joined = if word.starts_with("--") {
            word.split_once('=')
        } else {
            word.split_at_checked(2).filter(|(_, value)| !value.is_empty())
        };
        options.push(joined.unwrap_or_else(|| {
            (word, words.next_if(|next| !next.starts_with('-') && !SWITCHES.contains(&word)).unwrap_or_default())
        }));
    }
    options
}

/// Fills in sbatch's `%j`, `%4a` and the like.
fn expand(pattern: &str, job: &Job) -> Option<String> {
    let (mut path, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('%') {
        let (width, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit())?);
        let padded = |number: u64| format!("{number:0width$}", width = width.parse().unwrap_or(0).min(10));
        path += before;
        path += &match after.chars().next()? {
            '%' => "%".into(),
            'A' => padded(job.number()?),
            'a' => padded(job.task().unwrap_or(u32::MAX - 1).into()),
            'j' | 'J' => padded(job.detail().raw_id.or(job.number())?),
            'x' => job.name.as_deref()?.into(),
            'u' => job.user.as_deref()?.into(),
            'N' => job.short_host()?.into(),
            _ => return None,
        };
        rest = &after[1..];
    }
    Some(path + rest)
}
