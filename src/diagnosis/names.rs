//! What the name of a file tells of whose output it is.

use crate::model::{ANY, Attempt};
use crate::text::Glob;
use crate::values::whole;

const EXTENSIONS: [&str; 7] = ["out", "err", "log", "stdout", "stderr", "OU", "ER"];

/// Whether the name has the job's number where a scheduler would put it: `slurm-5.out`, `fit-005.log` or `run.o5`,
/// but not `id_ed25519`, `.netrc-5` or a rotated `auth.log.5`.
pub fn holds_id(name: &str, attempt: &Attempt) -> bool {
    let is_own = |number| attempt.number() == Some(number) || attempt.detail().raw_id == Some(number);
    let stands_alone = |&(before, _, after): &(&str, u64, &str)| {
        let is_apart = !before.ends_with(char::is_alphanumeric) || before.ends_with(".o") || before.ends_with(".e");
        is_apart && !after.starts_with(char::is_alphanumeric) && !(before.ends_with('.') && after.is_empty())
    };
    !name.starts_with('.') && numbers_in(name).filter(stands_alone).any(|(_, number, _)| is_own(number))
}

/// Whether it is of this very job or task, and looks like output.
pub fn is_output_of(name: &str, attempt: &Attempt) -> bool {
    let numbers: Vec<_> = numbers_in(name).map(|(_, number, _)| number).collect();
    let is_of_task = match (attempt.number(), attempt.task()) {
        (Some(number), Some(task)) => {
            numbers.windows(2).any(|pair| pair == [number, task.into()])
                || numbers.last().is_some_and(|&last| attempt.detail().raw_id == Some(last))
        }
        (number, _) => numbers.last().copied() == number,
    };
    is_of_task && holds_id(name, attempt) && (is_like_output(name) || name.ends_with(".txt"))
}

/// Whether it ends as the names do that schedulers give, or that people give to logs.
pub fn is_like_output(name: &str) -> bool {
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension));
    let ends_with_id = |marker| {
        name.rsplit_once(marker)
            .is_some_and(|(_, id)| id.split(['.', '-']).all(|part| whole::<u64>(part).is_some()))
    };
    has_extension || ends_with_id(".o") || ends_with_id(".e")
}

/// Whether a name fits a pattern in which `ANY` stands for any text.
pub fn fits(name: &str, pattern: &str) -> bool {
    let escaped: Vec<_> = pattern.split(ANY).map(glob::Pattern::escape).collect();
    Glob::try_from(escaped.join("*")).is_ok_and(|glob| glob.matches(name))
}

/// Each with the text before and after it.
pub fn numbers_in(text: &str) -> impl Iterator<Item = (&str, u64, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let starts = text
        .match_indices(is_digit)
        .map(|(at, _)| at)
        .filter(move |&at| !text[..at].ends_with(is_digit));
    starts.filter_map(move |start| {
        let end = text[start..].find(|c| !is_digit(c)).map_or(text.len(), |length| start + length);
        Some((&text[..start], whole(&text[start..end])?, &text[end..]))
    })
}
