//! Slurm's states: the outcome that each gives, and its meaning where that says more.

use crate::model::Outcome::{self, *};
use crate::model::{Ending, SchedulerCode, SpecialReason};
use crate::scheduler::shell::ASK_SUPPORT;

/// The record of a job at an earlier size. Another follows it.
pub const RESIZING: &str = "RESIZING";

#[derive(Clone, Copy)]
pub struct State {
    pub name: &'static str,
    /// `None` for a record that is no attempt: a job's copy on another cluster.
    pub outcome: Option<Outcome>,
    special_reason: Option<SpecialReason>,
    /// What happened, and what to do.
    pub meaning: Option<(&'static str, &'static str)>,
}

const fn state(name: &'static str, outcome: Outcome) -> State {
    State { outcome: Some(outcome), ..no_attempt(name) }
}

const fn no_attempt(name: &'static str) -> State {
    State { name, outcome: None, special_reason: None, meaning: None }
}

pub const STATES: &[State] = &[
    state("COMPLETED", Success),
    state("FAILED", Error),
    state("TIMEOUT", Timeout),
    state("OUT_OF_MEMORY", OutOfMemory),
    state("CANCELLED", Cancelled),
    state("NODE_FAIL", NodeFailure),
    state("PREEMPTED", Preempted),
    state("REQUEUED", Requeued),
    State {
        meaning: Some(("could not run: [its|their] node failed to boot", ASK_SUPPORT)),
        ..state("BOOT_FAIL", NodeFailure)
    },
    State {
        special_reason: Some(SpecialReason::Deadline),
        meaning: Some(("could not finish before [its|their] deadline", "set a later --deadline, or lower {time}")),
        ..state("DEADLINE", Timeout)
    },
    state("RUNNING", Running),
    state("COMPLETING", Running),
    state("SIGNALING", Running),
    state("STAGE_OUT", Running),
    state("CONFIGURING", Running),
    state("PENDING", Pending),
    state("SUSPENDED", Pending),
    state("STOPPED", Pending),
    state("REQUEUE_FED", Pending),
    state("REQUEUE_HOLD", Held),
    state("RESV_DEL_HOLD", Held),
    state("SPECIAL_EXIT", Held),
    state("EXPEDITING", Pending),
    state(RESIZING, Unknown),
    no_attempt("REVOKED"),
];

impl State {
    /// Reads `CANCELLED by 61001`, and `OUT_OF_ME+` from a narrow column.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(state) = STATES.iter().find(|state| state.name == text) {
            return Some(*state);
        }
        let (word, rest) = text.split_once([' ']).unwrap_or((text, ""));
        let start = word.strip_suffix('+').filter(|start| start.len() >= 3).map(str::to_uppercase);
        let is_named = |state: &&Self| {
            state.name.eq_ignore_ascii_case(word) || start.as_ref().is_some_and(|start| state.name.starts_with(start))
        };
        STATES
            .iter()
            .find(is_named)
            .copied()
            .filter(|state| rest.is_empty() || state.outcome == Some(Cancelled))
    }

    pub fn of_code(SchedulerCode(index): SchedulerCode) -> Option<Self> {
        STATES.get(usize::from(index)).copied()
    }

    /// Adds to an ending what this state says beyond its outcome.
    pub fn mark(self, ending: Ending) -> Ending {
        if self.meaning.is_none() {
            return ending;
        }
        let index = STATES.iter().position(|state| state.name == self.name);
        Ending {
            code: index.map(|index| SchedulerCode(index as u16)),
            special_reason: self.special_reason,
            ..ending
        }
    }
}

/// A state's name for its abbreviation, and anything else as it is.
pub fn in_full(word: &str) -> &str {
    let short = [
        ("CD", "COMPLETED"),
        ("F", "FAILED"),
        ("TO", "TIMEOUT"),
        ("CA", "CANCELLED"),
        ("NF", "NODE_FAIL"),
        ("PR", "PREEMPTED"),
        ("RQ", "REQUEUED"),
    ];
    short.into_iter().find(|(short, _)| *short == word).map_or(word, |(_, name)| name)
}
