//! Endings looked up by their code, with no job at hand: `--exit-code`, and the manual's tables.

use serde::Serialize;

use super::endings::{self, Terms};
use super::{capitalised, codes};
use crate::config::{Config, Family};
use crate::job::{Ending, Outcome, Scheduler, Verdict, Wording};

/// Slurm's states, each with the ending it stands for.
const STATES: [(&str, Outcome, Option<Verdict>); 10] = [
    ("COMPLETED", Outcome::Success, None),
    ("FAILED", Outcome::Error, None),
    ("TIMEOUT", Outcome::Timeout, None),
    ("OUT_OF_MEMORY", Outcome::OutOfMemory, None),
    ("CANCELLED", Outcome::Cancelled, None),
    ("NODE_FAIL", Outcome::NodeFailure, None),
    ("PREEMPTED", Outcome::Preempted, None),
    ("REQUEUED", Outcome::Requeued, None),
    ("BOOT_FAIL", Outcome::LaunchFailure, Some(Verdict::BootFail)),
    ("DEADLINE", Outcome::Timeout, Some(Verdict::Deadline)),
];

/// One way to read a code.
#[derive(Serialize)]
pub struct Reading {
    pub code: String,
    pub meaning: String,
    pub action: String,
}

impl Reading {
    fn new(code: String, ending: Ending, terms: &Terms, config: &Config) -> Self {
        let meaning = endings::meaning(ending, terms, config);
        Self { code, meaning: format!("the job {}", meaning.what), action: meaning.action }
    }

    pub fn sentences(&self) -> String {
        format!("{}. {}.", capitalised(&self.meaning), capitalised(self.action.trim_end_matches('.')))
    }
}

/// Every reading of `137`, `0:9`, `-11`, `SIGBUS`, `TIMEOUT` or `failed:26`; none if it is no code.
pub fn look_up(code: &str, family: Option<Family>, config: &Config) -> Vec<Reading> {
    let terms = |scheduler| Terms::new(scheduler, &Wording::default());
    let usual = match family {
        Some(Family::Slurm) => terms(Scheduler::Slurm),
        Some(Family::GridEngine) => terms(Scheduler::GridEngine),
        Some(Family::Pbs) => terms(Scheduler::OpenPbs),
        None => Terms::of_any_scheduler(),
    };
    let read = |label: String, ending, terms: &Terms| Reading::new(label, ending, terms, config);
    let of_status = |status| {
        Ending::new(
            if (257..=320).contains(&status) { Outcome::Killed } else { Outcome::of_status(status) },
            Some(status),
        )
    };
    let of_failed = |code: u16| {
        let ending = Ending { verdict: Some(Verdict::Failed(code)), ..Ending::new(Outcome::Error, None) };
        codes::failed(code).map(|_| read(format!("Grid Engine's failed {code}"), ending, &terms(Scheduler::GridEngine)))
    };
    let code = code.trim().to_uppercase();

    if let Some(number) = code.strip_prefix("FAILED").filter(|rest| !rest.is_empty()) {
        return number.trim_start_matches([':', '=', ' ']).parse().ok().and_then(of_failed).into_iter().collect();
    }
    if let Some((status, signal)) = code.split_once(':') {
        let ending = match (status.parse::<u8>(), signal.parse::<u8>()) {
            (Ok(0), Ok(125)) => Ending::new(Outcome::OutOfMemory, None),
            (Ok(0), Ok(0)) => {
                let (meaning, action) = (
                    "the job succeeded only if its state is COMPLETED: TIMEOUT and CANCELLED show 0:0 too".into(),
                    "look at the state".into(),
                );
                return vec![Reading { code, meaning, action }];
            }
            (Ok(0), Ok(signal @ ..=64)) => of_status(128 + i32::from(signal)),
            (Ok(status), Ok(..=64)) => of_status(status.into()),
            _ => return Vec::new(),
        };
        return vec![read(code, ending, &terms(Scheduler::Slurm))];
    }
    match code.parse::<i32>() {
        Ok(status @ ..0) => [("Torque", Scheduler::Torque), ("OpenPBS and PBS Pro", Scheduler::OpenPbs)]
            .into_iter()
            .filter(|(_, scheduler)| codes::pbs(status, *scheduler == Scheduler::Torque).is_some())
            .map(|(name, scheduler)| read(format!("{status} on {name}"), of_status(status), &terms(scheduler)))
            .collect(),
        Ok(status @ (0..=255 | 257..=320)) => {
            let (plain, in_sacct) = (
                read(code, of_status(status), &usual),
                read(format!("{status}:0 in sacct"), of_status(status), &terms(Scheduler::Slurm)),
            );
            let in_sacct = Some(in_sacct).filter(|reading| family.is_none() && reading.meaning != plain.meaning);
            let as_failed = u16::try_from(status)
                .ok()
                .filter(|&code| code > 2 && family.is_none_or(|family| family == Family::GridEngine))
                .and_then(of_failed);
            [Some(plain), in_sacct, as_failed].into_iter().flatten().collect()
        }
        Ok(_) => Vec::new(),
        Err(_) => {
            let signal =
                (1..=64).find(|&number| [code.clone(), format!("SIG{code}")].contains(&codes::signal(number).0));
            let others = [Outcome::LaunchFailure, Outcome::Killed].map(|outcome| ("", outcome, None));
            let is_named = |(state, outcome, verdict): &(&str, Outcome, Option<Verdict>)| {
                (!state.is_empty() && *state == code)
                    || (verdict.is_none()
                        && (endings::word(*outcome) == Some(&code) || outcome.key().to_uppercase() == code))
            };
            let of_state = STATES.into_iter().chain(others).find(is_named).map(|(_, outcome, verdict)| {
                read(code.clone(), Ending { verdict, ..Ending::new(outcome, None) }, &usual)
            });
            of_state
                .or_else(|| {
                    signal.map(|number| {
                        read(format!("{code} (status {})", 128 + number), of_status(128 + number), &usual)
                    })
                })
                .into_iter()
                .collect()
        }
    }
}

/// Titled lists of codes and their meanings. Codes that read alike share an entry.
pub fn for_manual() -> Vec<(&'static str, Vec<(String, String)>)> {
    let config = Config::default();
    let list = |codes: Vec<String>, prefix: &str, pick: &str| {
        let mut entries: Vec<(String, String)> = Vec::new();
        for code in codes {
            let readings = look_up(&format!("{prefix}{code}"), None, &config);
            let Some(reading) = readings.iter().find(|reading| reading.code.contains(pick)) else { continue };
            let text = reading.sentences().replace(&format!(" (failed {code})"), "");
            match entries.iter_mut().find(|(_, known)| *known == text) {
                Some((codes, _)) => *codes += &format!(", {code}"),
                None => entries.push((code, text)),
            }
        }
        entries
    };
    let numbers = |range: &mut dyn Iterator<Item = i32>| range.map(|number| number.to_string()).collect();
    vec![
        ("Exit statuses", list(numbers(&mut codes::STATUSES.iter().map(|(status, _)| *status)), "", "")),
        ("Signals", list(numbers(&mut (129..=159)), "", "")),
        ("Slurm states", list(STATES[2..].iter().map(|(state, ..)| (*state).into()).collect(), "", "")),
        ("Grid Engine failed codes", list(numbers(&mut (1..=100)), "failed:", "")),
        ("Torque codes", list(numbers(&mut (-30..0).rev()), "", "Torque")),
        ("OpenPBS and PBS Pro codes", list(numbers(&mut (-30..0).rev()), "", "OpenPBS")),
    ]
}
