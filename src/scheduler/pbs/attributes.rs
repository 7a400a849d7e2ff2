//! A job as PBS describes it everywhere: an id, and a list of named attributes.

use std::borrow::Cow;

use super::codes::Family;
use crate::clock::Timestamp;
use crate::input::dates::{DateOrder, Zone, date_time, epoch};
use crate::model::{JobId, Part};
use crate::values::whole;

/// Attributes that Torque never has.
const ONLY_OPENPBS: [&str; 8] = [
    "stime",
    "exec_vnode",
    "run_count",
    "project",
    "Resource_List.select",
    "obittime",
    "history_timestamp",
    "eligible_time",
];
const LOWEST_TORQUE_STATUS: i32 = -13;

/// `123.server`, `123[4].server`, old Torque's `123-4.server`, or an array's parent, `123[].server`.
pub fn parse_id(text: &str) -> Option<JobId> {
    let id = text.trim().split(['.', '@']).next()?;
    let (number, part) = match id.strip_suffix(']').unwrap_or(id).split_once(['[', '-']) {
        None => (id, Part::Whole),
        Some((number, "")) => (number, Part::UnknownTasks),
        Some((number, task)) => (number, Part::Task(whole(task)?)),
    };
    Some(JobId { number: whole(number)?, part })
}

#[derive(Default)]
pub struct Attributes<'a>(pub Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl Attributes<'_> {
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self
            .0
            .iter()
            .find(|(name, _)| name.len() == key.len() && (name == key || name.eq_ignore_ascii_case(key)))?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    pub fn first(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.get(key))
    }

    /// Logs give seconds since 1970, and qstat a date in its own time zone.
    pub fn time(&self, keys: &[&str], zone: Zone) -> Option<Timestamp> {
        let text = self.first(keys)?;
        whole(text).map_or_else(|| date_time(text, DateOrder::MonthFirst, zone), epoch)
    }

    pub fn exit_status(&self) -> Option<i32> {
        self.get("Exit_status")?.parse().ok()
    }

    /// For a value that goes on in the next word or line.
    pub fn extend_last(&mut self, more: &str) {
        if let Some((_, value)) = self.0.last_mut() {
            value.to_mut().push_str(more);
        }
    }

    /// The two families give the same exit codes different meanings, and one file can hold both.
    pub fn family(&self) -> Family {
        let is_openpbs = self.first(&ONLY_OPENPBS).is_some()
            || matches!(self.get("job_state"), Some("F" | "X" | "B"))
            || self.exit_status().is_some_and(|status| status < LOWEST_TORQUE_STATUS);
        if is_openpbs { Family::OpenPbs } else { Family::Torque }
    }
}

/// The text of a log's record.
///
/// OpenPBS quotes a value that holds a space. Torque does not, so a word that is no `key=` goes on the last value.
pub fn pairs(text: &str) -> Attributes<'_> {
    let is_key =
        |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    let mut attributes = Attributes::default();
    let mut rest = text;
    while !rest.is_empty() {
        let (word, after_word) = rest.split_once(' ').unwrap_or((rest, ""));
        let Some((key, value)) = word.split_once('=').filter(|(key, _)| is_key(key)) else {
            attributes.extend_last(&format!(" {word}"));
            rest = after_word;
            continue;
        };
        let in_quotes = |quote: char| rest[key.len() + 1..].strip_prefix(quote)?.split_once(quote);
        // A name is never quoted, but can begin with a quote.
        let quoted = if key == "jobname" { None } else { in_quotes('"').or_else(|| in_quotes('\'')) };
        let (value, after) = quoted.unwrap_or((value, after_word));
        attributes.0.push((key.into(), value.into()));
        rest = after.trim_start();
    }
    attributes
}
