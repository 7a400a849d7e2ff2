//! Which of the errors in a job's output is the cause. Distances are in lines of progress.

use super::rules::Severity;
use super::transcript::{Mark, Transcript};
use crate::analysis::limits::Limit;
use crate::model::{Attempt, Cause, Outcome};

/// Errors this close together are one event, and an event this close to the end may have ended the job.
const NEAR: usize = 30;
/// A complaint explains an error that follows it this closely.
const ADJACENT: usize = 5;
/// How far from its end a job that exited with 0 is still taken to have failed.
const HIDDEN_DEATH: usize = 40;
/// How far from the end a line that proves no death can still explain one.
const LAST_WORDS: usize = 12;
/// A job that printed more than this elsewhere may well have done without a command that was not run.
const QUIET: usize = 20;

pub fn cause(attempt: &Attempt, transcripts: &[Transcript]) -> Option<Cause> {
    let all_progress: usize = transcripts.iter().map(|transcript| transcript.progress).sum();
    let best_of = |transcript| {
        let errors = Errors::of(transcript);
        let mark = match attempt.outcome() {
            _ if Limit::reached_by(attempt) == Some(Limit::Memory) => errors.first(Severity::Kill),
            Outcome::Error | Outcome::Killed => errors.of_failure(attempt.ending.status),
            Outcome::Success => errors.of_success(all_progress - errors.end <= QUIET),
            // The record's own verdict stands.
            _ => None,
        };
        Some((transcript, mark?))
    };
    let (transcript, mark) = transcripts.iter().filter_map(best_of).min_by_key(|(_, mark)| rank(mark.kind))?;
    Some(transcript.cause(mark))
}

/// Between files, whose lines cannot be put in one order.
fn rank(kind: Severity) -> u8 {
    match kind {
        Severity::OfSite => 0,
        Severity::Kill => 1,
        Severity::Fatal | Severity::Serious => 2,
        Severity::Setup | Severity::General | Severity::Exception => 3,
        Severity::NotRun | Severity::Complaint => 4,
        _ => 5,
    }
}

struct Errors<'a> {
    marks: Vec<&'a Mark<'a>>,
    end: usize,
    /// It ends with the scheduler ending the job, which had survived all before that.
    was_stopped: bool,
}

impl<'a> Errors<'a> {
    fn of(transcript: &'a Transcript) -> Self {
        let mut stopped_at = None;
        let is_no_effect = |mark: &&Mark| {
            if mark.kind == Severity::Stop {
                stopped_at = Some(mark.at);
            }
            mark.kind == Severity::Kill || stopped_at.is_none_or(|at| mark.at > at + NEAR)
        };
        let marks = transcript.marks.iter().filter(is_no_effect).collect();
        let end = transcript.progress;
        Self { marks, end, was_stopped: stopped_at.is_some_and(|at| end - at <= NEAR) }
    }

    fn of_failure(&self, status: Option<i32>) -> Option<&'a Mark<'a>> {
        let is_of_a_command = matches!(status, Some(126 | 127));
        if self.was_stopped {
            return self.first(Severity::Kill);
        }
        let chosen = self
            .first(Severity::OfSite)
            .or(self.first(Severity::Kill))
            .or_else(|| {
                if is_of_a_command && self.last_error_is_not_run() {
                    self.all(&[Severity::NotRun]).next_back()
                } else {
                    None
                }
            })
            .or_else(|| self.last_crash().filter(|mark| self.is_within(mark, 2 * NEAR)))
            .or_else(|| self.first_near_the_end(&[Severity::NotRun, Severity::Complaint]))
            .or_else(|| self.last_crash().filter(|mark| mark.is_death))
            .or_else(|| self.all(&[Severity::Effect]).next())
            .or_else(|| self.first_near_the_end(&[Severity::Setup]))
            .or_else(|| self.first_near_the_end(&[Severity::Vague]))?;
        Some(self.traced_to_setup(chosen))
    }

    /// A false alarm is worse than a miss, so this takes proof.
    fn of_success(&self, is_quiet_elsewhere: bool) -> Option<&'a Mark<'a>> {
        let shows_a_crash = |mark: &&Mark| {
            mark.is_death && self.is_within(mark, if mark.kind == Severity::Fatal { LAST_WORDS } else { HIDDEN_DEATH })
        };
        let chosen = if self.first(Severity::Kill).is_some() || self.marks.iter().any(shows_a_crash) {
            self.first(Severity::OfSite).or(self.first(Severity::Kill)).or(self.last_crash())?
        } else {
            self.all(&[Severity::NotRun])
                .find(|mark| is_quiet_elsewhere && self.is_within(mark, ADJACENT))?
        };
        Some(self.traced_to_setup(chosen))
    }

    /// The most telling line of the last event in which a program may have died.
    fn last_crash(&self) -> Option<&'a Mark<'a>> {
        let crashes: Vec<_> = self
            .all(&[Severity::Fatal, Severity::Serious, Severity::General, Severity::Exception])
            .collect();
        let event = crashes.chunk_by(|before, after| after.at - before.at <= NEAR).next_back()?;
        let specific = event.iter().find(|mark| matches!(mark.kind, Severity::Fatal | Severity::Serious));
        // R gives the error, then a warning with its cause, and then says that it has stopped.
        let last = event.iter().position(|mark| mark.is_death).unwrap_or(event.len() - 1);
        let general = match event[..=last] {
            [.., raised, halt] if halt.kind == Severity::General && halt.at - raised.at <= ADJACENT => raised,
            _ => event[last],
        };
        let led_to_it = |mark: &&Mark| mark.is_before(event[last]) && general.at.saturating_sub(mark.at) <= ADJACENT;
        specific
            .copied()
            .or(self.all(&[Severity::NotRun, Severity::Complaint]).find(led_to_it))
            .or(Some(general))
    }

    fn traced_to_setup(&self, chosen: &'a Mark<'a>) -> &'a Mark<'a> {
        let earlier = || self.all(&[Severity::Setup]).filter(|mark| mark.is_before(chosen));
        let is_explained = chosen.rule.is_symptom || chosen.kind == Severity::Setup;
        // A stray carriage return spoils paths as well.
        let line_ending = earlier()
            .find(|mark| mark.rule.key == "crlf_script" && (is_explained || chosen.rule.key == "file_not_found"));
        // Of several lines on one failure, the last has the details.
        let first = if is_explained { earlier().next().or(Some(chosen)) } else { None };
        let detailed = first.and_then(|first| {
            self.all(&[Severity::Setup])
                .find(|mark| mark.rule.key == first.rule.key && mark.rule.meaning.contains("{name}"))
        });
        line_ending.or(detailed).or(first).unwrap_or(chosen)
    }

    fn last_error_is_not_run(&self) -> bool {
        self.all(&[Severity::NotRun, Severity::Fatal])
            .next_back()
            .is_some_and(|mark| mark.kind == Severity::NotRun)
    }

    fn all(&self, kinds: &[Severity]) -> impl DoubleEndedIterator<Item = &'a Mark<'a>> {
        self.marks.iter().copied().filter(move |mark| kinds.contains(&mark.kind))
    }

    fn first(&self, kind: Severity) -> Option<&'a Mark<'a>> {
        self.all(&[kind]).next()
    }

    fn first_near_the_end(&self, kinds: &[Severity]) -> Option<&'a Mark<'a>> {
        let near: Vec<_> = self
            .all(kinds)
            .filter(|mark| self.is_within(mark, if mark.kind == Severity::Setup { ADJACENT } else { LAST_WORDS }))
            .collect();
        near.chunk_by(|before, after| after.at - before.at <= ADJACENT)
            .next_back()
            .map(|event| event[0])
    }

    fn is_within(&self, mark: &Mark, distance: usize) -> bool {
        self.end - mark.at <= distance
    }
}
