//! The lines after a table: one for each distinct bad ending or warning in it.

use std::collections::BTreeMap;

use super::endings::{self, Speaker};
use crate::analysis::findings::Sign;
use crate::config::Config;
use crate::model::{Attempt, Ending, JobId, MemoryPer, Warning};
use crate::text::counted;

#[derive(Default)]
pub struct Footnotes {
    endings: BTreeMap<Kind, (Speaker, Seen)>,
    warnings: BTreeMap<Warning, Seen>,
}

/// All that decides the words for a failure.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    ending: Ending,
    dialect: &'static str,
    sign: Option<Sign>,
    memory_per: MemoryPer,
}

#[derive(PartialEq, Eq)]
struct Words {
    status: String,
    what: String,
    action: String,
}

#[derive(Default)]
struct Seen {
    count: u64,
    last: Option<JobId>,
}

impl Seen {
    fn add(&mut self, attempt: &Attempt) {
        self.count += 1;
        self.last.clone_from(&attempt.id);
    }

    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.last = self.last.take().max(other.last);
    }

    fn line(&self, status: &str, what: &str, action: &str) -> String {
        let which = match &self.last {
            Some(id) if self.count > 1 => format!(", last {id}"),
            Some(id) => format!(", {id}"),
            None => String::new(),
        };
        format!("{status} ({}{which}): {what}; {action}", counted(self.count, "job"))
    }
}

impl Footnotes {
    pub fn add(&mut self, attempt: &Attempt) {
        if attempt.outcome().is_failure() {
            let kind = Kind {
                ending: attempt.ending,
                dialect: attempt.dialect.name(),
                sign: Sign::of(attempt),
                memory_per: attempt.request.syntax.memory_per,
            };
            let (_, seen) = self.endings.entry(kind).or_insert_with(|| (Speaker::of(attempt), Seen::default()));
            seen.add(attempt);
        }
        attempt
            .warnings()
            .for_each(|warning| self.warnings.entry(warning).or_default().add(attempt));
    }

    /// With a `width`, long ones are wrapped at words.
    pub fn lines(self, config: &Config, width: Option<usize>) -> Vec<String> {
        // Endings that differ only in what the scheduler noted can read alike.
        let mut failures: Vec<(Words, Seen)> = Vec::new();
        for (kind, (speaker, seen)) in self.endings {
            let words = words(&kind, &speaker, config);
            match failures.iter_mut().find(|(known, _)| *known == words) {
                Some((_, known)) => known.absorb(seen),
                None => failures.push((words, seen)),
            }
        }
        let mut lines: Vec<_> = failures
            .iter()
            .map(|(words, seen)| seen.line(&words.status, &words.what, &words.action))
            .collect();
        for (&warning, seen) in &self.warnings {
            let (status, what, action) = endings::warning(warning);
            lines.push(seen.line(status, what, action));
        }
        if let Some(support) = &config.support
            && !failures.is_empty()
        {
            lines.push(format!("For help: {support}"));
        }
        let wrapping = textwrap::Options::new(width.unwrap_or(usize::MAX))
            .subsequent_indent("    ")
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        lines.iter().map(|line| textwrap::fill(line, &wrapping)).collect()
    }
}

fn words(kind: &Kind, speaker: &Speaker, config: &Config) -> Words {
    let meaning = endings::meaning_with(kind.ending, kind.sign, speaker, config);
    Words {
        status: endings::status(kind.ending),
        what: meaning.story(),
        action: meaning.action,
    }
}
