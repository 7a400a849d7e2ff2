//! The lines after a table: one for each distinct bad ending or warning in it.

use std::collections::BTreeMap;

use super::endings::{self, Terms};
use crate::config::Config;
use crate::job::{Ending, Job, JobId, Scheduler, Warning};
use crate::report::findings::seems_to_have_hung;
use crate::text::counted;

#[derive(Default)]
pub struct Footnotes {
    /// The flag marks a likely hang.
    endings: BTreeMap<(Ending, Scheduler, bool), (Terms, Seen)>,
    warnings: BTreeMap<Warning, Seen>,
}

#[derive(Default)]
struct Seen {
    count: u64,
    last: Option<JobId>,
}

impl Seen {
    fn add(&mut self, job: &Job) {
        self.count += 1;
        self.last.clone_from(&job.id);
    }

    fn line(&self, status: &str, what: &str, action: &str) -> String {
        let which = self
            .last
            .as_ref()
            .map_or(String::new(), |id| format!("{} {id}", if self.count > 1 { ", last" } else { "," }));
        format!("{status} ({}{which}): {what}; {action}", counted(self.count, "job"))
    }
}

impl Footnotes {
    pub fn add(&mut self, job: &Job) {
        if job.outcome().is_failure() {
            self.endings
                .entry((job.ending, job.scheduler, seems_to_have_hung(job)))
                .or_insert_with(|| (Terms::of(job), Seen::default()))
                .1
                .add(job);
        }
        job.warnings().for_each(|warning| self.warnings.entry(warning).or_default().add(job));
    }

    /// With a `width`, long ones are wrapped at words.
    pub fn lines(self, config: &Config, width: Option<usize>) -> Vec<String> {
        let has_failures = !self.endings.is_empty();
        // Endings that differ only in what the scheduler noted can read alike.
        let mut meanings: Vec<([String; 3], Seen)> = Vec::new();
        for ((ending, _, has_hung), (terms, seen)) in self.endings {
            let mut meaning = endings::meaning(ending, &terms, config);
            if has_hung && !meaning.is_from_site {
                meaning.action = format!("it was idle, so look for a hang before raising {}", terms.time);
            }
            let words = [endings::status(ending), meaning.what, meaning.action];
            match meanings.iter_mut().find(|(known, _)| *known == words) {
                Some((_, known)) => {
                    *known = Seen { count: known.count + seen.count, last: known.last.take().max(seen.last) }
                }
                None => meanings.push((words, seen)),
            }
        }
        let of_endings = meanings.iter().map(|([status, what, action], seen)| seen.line(status, what, action));
        let of_warnings = self.warnings.iter().map(|(&warning, seen)| {
            let (status, what, action) = endings::warning(warning);
            seen.line(status, what, action)
        });
        let support = config.support.iter().filter(|_| has_failures).map(|support| format!("For help: {support}"));
        let wrapping = textwrap::Options::new(width.unwrap_or(usize::MAX))
            .subsequent_indent("    ")
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        of_endings.chain(of_warnings).chain(support).map(|line| textwrap::fill(&line, &wrapping)).collect()
    }
}
