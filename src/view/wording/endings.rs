//! What an ending means, and what to do about it.

use crate::analysis::findings::Sign;
use crate::config::{Config, StatusKey};
use crate::model::SIGKILL;
use crate::model::SIGTERM;
use crate::model::dialect::{self, Terms};
use crate::model::{Attempt, Dialect, Ending, Nuance, Outcome, RequestSyntax, Warning};
use crate::scheduler::shell::{self, MORE_MEMORY, MORE_TIME, READ_THE_OUTPUT, SEE_NEXT_ATTEMPT};

/// Whose codes an ending is in, and whose terms the remedy is to be in.
pub struct Speaker {
    dialect: Option<&'static dyn Dialect>,
    pub terms: Terms,
}

impl Speaker {
    pub fn new(dialect: &'static dyn Dialect, syntax: &RequestSyntax) -> Self {
        Self { dialect: Some(dialect), terms: dialect.terms(syntax) }
    }

    pub fn of(attempt: &Attempt) -> Self {
        Self::new(attempt.dialect, &attempt.request.syntax)
    }

    pub fn is_of_any(&self) -> bool {
        self.dialect.is_none()
    }

    /// For when the scheduler is not known.
    pub fn of_any(dialects: &[&'static dyn Dialect]) -> Self {
        let list = |pick: fn(Terms) -> String| {
            let mut terms: Vec<_> =
                dialects.iter().map(|dialect| pick(dialect.terms(&RequestSyntax::default()))).collect();
            terms.dedup();
            terms.join(", ")
        };
        let memory = format!("the memory request ({})", list(|terms| terms.memory));
        let time = format!("the time limit ({})", list(|terms| terms.time));
        Self { dialect: None, terms: Terms { memory, time, core: "core" } }
    }
}

pub struct Meaning {
    /// Completes "the job ...".
    pub what: String,
    code: Option<String>,
    pub action: String,
    pub is_from_site: bool,
}

impl Meaning {
    /// `what`, with the scheduler's own code.
    pub fn story(&self) -> String {
        match &self.code {
            Some(code) => format!("{} ({code})", self.what),
            None => self.what.clone(),
        }
    }
}

/// What STATUS shows.
pub fn status(ending: Ending) -> String {
    match ending.status {
        Some(status) => status.to_string(),
        None => ending.outcome.status_word().unwrap_or("-").into(),
    }
}

/// Reads after a count: "3 out of memory".
pub fn label(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Success => "succeeded",
        Outcome::Error => "failed",
        Outcome::Timeout => "out of time",
        Outcome::OutOfMemory => "out of memory",
        Outcome::NodeFailure => "lost with a node",
        Outcome::LaunchFailure => "not launched",
        Outcome::Pending => "waiting",
        Outcome::Held => "blocked",
        other => other.key(),
    }
}

/// As `meaning`, where the attempt's steps or figures say more than its ending does.
pub fn meaning_with(ending: Ending, sign: Option<Sign>, speaker: &Speaker, config: &Config) -> Meaning {
    let usual = meaning(ending, speaker, config);
    let Terms { memory, time, .. } = &speaker.terms;
    let (what, action) = match sign {
        Some(Sign::Hung) => (usual.what.clone(), format!("it was idle, so look for a hang before raising {time}")),
        Some(Sign::StepOutOfMemory) => {
            ("failed when a step ran out of memory".into(), format!("ask for more with {memory}"))
        }
        None => return usual,
    };
    Meaning { what, action: if usual.is_from_site { usual.action } else { action }, ..usual }
}

pub fn meaning(ending: Ending, speaker: &Speaker, config: &Config) -> Meaning {
    let of_dialect = speaker.dialect.and_then(|dialect| dialect.meaning(ending));
    let dialect::Meaning { what, action, code } = of_dialect.unwrap_or_else(|| under_any_scheduler(ending));
    let from_site = advice_of_site(ending, config);
    let built_in = || action.replace("{memory}", &speaker.terms.memory).replace("{time}", &speaker.terms.time);
    Meaning {
        what,
        code,
        action: from_site.cloned().unwrap_or_else(built_in),
        is_from_site: from_site.is_some(),
    }
}

fn advice_of_site(ending: Ending, config: &Config) -> Option<&String> {
    let under = |key: &str| config.exit_codes.get(&StatusKey(key.into()));
    let by_word = || under(ending.outcome.status_word()?);
    match ending.outcome {
        Outcome::Error | Outcome::Killed => under(&status(ending)).or_else(by_word),
        // The cause says more than the status: 137 can be time or memory.
        _ => by_word().or_else(|| under(&status(ending))),
    }
}

fn under_any_scheduler(ending: Ending) -> dialect::Meaning {
    let by_signal = ending
        .signal()
        .map_or(String::new(), |signal| format!(" (killed by {})", shell::signal_name(signal)));
    let likely = if ending.likely { "likely " } else { "" };
    let (what, action) = match (ending.outcome, ending.signal(), ending.status) {
        (Outcome::Success, ..) => ("succeeded".into(), "nothing to do"),
        (Outcome::Cancelled, ..) if ending.nuance == Some(Nuance::Dependency) => (
            format!("was {likely}cancelled because a job that it depended on did not end as required"),
            "fix that job, then resubmit both",
        ),
        (Outcome::Killed, Some(SIGKILL | SIGTERM), _) if ending.may_be_deletion => (
            format!(
                "was{} at a limit, by the kernel, or because somebody deleted it",
                by_signal.replace(['(', ')'], "")
            ),
            "if nobody deleted it, raise {memory} or {time}",
        ),
        (Outcome::LaunchFailure, ..) if !ending.may_be_deletion => {
            ("never started".into(), "check the request and resubmit")
        }
        (Outcome::Cancelled, ..) => ("was cancelled".into(), "resubmit if that was not meant"),
        (Outcome::Timeout, ..) => (format!("{likely}ran out of time{by_signal}"), MORE_TIME),
        (Outcome::OutOfMemory, ..) => (format!("{likely}ran out of memory{by_signal}"), MORE_MEMORY),
        (Outcome::Killed, Some(signal), _) => {
            let (what, action) = shell::signal(signal);
            (format!("was killed by {}: {what}", shell::signal_name(signal)), action)
        }
        (Outcome::NodeFailure, ..) => ("was lost when a node failed".into(), "resubmit; it was not the job's fault"),
        (Outcome::Preempted, ..) => {
            ("was preempted by a job of higher priority".into(), "resubmit, with checkpoints or in another queue")
        }
        (Outcome::Requeued, ..) => ("was requeued".into(), SEE_NEXT_ATTEMPT),
        (Outcome::LaunchFailure, ..) => {
            ("never started, and may have been deleted while it waited".into(), "check the request and resubmit")
        }
        (.., Some(status)) => {
            let (what, action) = shell::status(status);
            (format!("exited with {status}: {what}"), action)
        }
        _ => ("failed with no exit status recorded".into(), READ_THE_OUTPUT),
    };
    dialect::Meaning::new(what, action)
}

/// What stands for it in the table, what it means, and what to do.
pub fn warning(warning: Warning) -> (&'static str, &'static str, &'static str) {
    match warning {
        Warning::StepFailed => ("0", "succeeded, but a step failed or ran out of memory", "`jobstats ID` shows which"),
        Warning::OutputLost => (
            "Output lost",
            "ran, but its output could not be delivered",
            "check that the output's folder exists and can be written",
        ),
        Warning::CpuOverAllocation => (
            "EFF over 105%",
            "ran more threads than it had cores, or the accounting is faulty",
            "match threads to cores",
        ),
    }
}
