//! The accounting log: a file a day, of lines such as `MM/DD/YYYY HH:MM:SS;TYPE;ID;key=value key=value`.

use std::path::Path;

use super::attributes::{Attributes, parse_id};
use super::deletions::Deletions;
use super::record;
use crate::config::Config;
use crate::input::damage::{CUT_OFF, quoted};
use crate::input::dates::{DateOrder, Zone, date_time};
use crate::input::log::series::Age;
use crate::input::log::{Entry, Fragment, Fragments, LogFormat, Misread};
use crate::input::values::{span, whole};
use crate::model::{Attempt, Ending, Outcome, Part};

pub struct Log;

impl LogFormat for Log {
    fn parse(&self, line: &str, is_ended: bool, config: &Config) -> Result<Entry, Misread> {
        if !matches!(line.as_bytes(), [_, _, b'/', _, _, b'/', _, _, _, _, b' ', ..]) {
            return Err(Misread::Foreign);
        }
        let [stamp, kind, id, text] = line.splitn(4, ';').collect::<Vec<_>>()[..] else {
            return Err(if line.contains(';') { CUT_OFF.into() } else { Misread::Foreign });
        };
        match kind {
            "E" | "D" => {}
            // Torque's record of a rerun has no text; OpenPBS's describes the attempt.
            "R" if text.contains(" end=") => {}
            _ if kind.len() == 1 => return Ok(Entry::Other),
            _ => return Err(Misread::Foreign),
        }
        let id = parse_id(id).ok_or_else(|| Misread::Damaged(format!("the job id is {}", quoted(id))))?;
        let attributes = pairs(text);
        if kind == "D" {
            let mut attempt = Attempt::new(attributes.family().dialect(), Some(id));
            attempt.detail_mut().cancelled_by = attributes.get("requestor").map(Into::into);
            let written = date_time(stamp, DateOrder::MonthFirst, Zone::Local);
            return Ok(Entry::Fragment(Fragment { attempt, label: kind.into(), written }));
        }
        if id.part == Part::UnknownTasks {
            return Ok(Entry::Other);
        }
        check(&attributes)?;
        if !is_ended && looks_cut_off(&attributes) {
            return Err(CUT_OFF.into());
        }
        let mut attempt = record::attempt(id, &attributes, Zone::Local, config);
        if kind == "R" {
            attempt.ending = Ending::new(Outcome::Requeued, attempt.ending.status);
        }
        Ok(Entry::Attempt(attempt))
    }

    fn marks(&self) -> &'static [&'static str] {
        &[";E;"]
    }

    fn ownerless_marks(&self) -> &'static [&'static str] {
        &[";D;"]
    }

    fn age(&self, path: &Path) -> Option<Age> {
        let name = path.file_name()?.to_str()?;
        let day = name.split('.').next()?;
        if day.len() == "YYYYMMDD".len() { Age::of_suffix(name) } else { None }
    }

    fn fragments(&self) -> Box<dyn Fragments> {
        Box::new(Deletions::default())
    }
}

fn check(attributes: &Attributes) -> Result<(), Misread> {
    if attributes.exit_status().is_none() || attributes.get("user").is_none() {
        return Err(Misread::Damaged(format!("{CUT_OFF}, or lacks user or Exit_status")));
    }
    if attributes.0.iter().filter(|(key, _)| key == "ctime").count() > 1 {
        return Err("two records have run together".into());
    }
    for key in ["ctime", "start", "end", "resources_used.walltime", "resources_used.cput"] {
        let Some(value) = attributes.get(key) else { continue };
        let is_sound = if key.starts_with("resources_used") {
            span(value).is_some()
        } else {
            whole::<u64>(value).is_some()
        };
        if !is_sound {
            return Err(Misread::Damaged(format!("{key} is {}", quoted(value))));
        }
    }
    Ok(())
}

/// Usage comes last, and a figure that was cut short still looks like a figure.
fn looks_cut_off(attributes: &Attributes) -> bool {
    let Some((last_key, last_value)) = attributes.0.last() else { return true };
    let ends_in_part_of_a_figure = match last_key.strip_prefix("resources_used.") {
        Some("mem" | "vmem") => !last_value.ends_with(char::is_alphabetic),
        Some("walltime" | "cput") => {
            last_value.contains(':') && last_value.split(':').nth(2).is_none_or(|seconds| seconds.len() < 2)
        }
        _ => false,
    };
    let has_run = attributes.get("start").is_some_and(|start| start != "0");
    let lacks_usage = ["resources_used.walltime", "resources_used.mem"]
        .iter()
        .any(|key| attributes.get(key).is_none());
    ends_in_part_of_a_figure || (has_run && lacks_usage)
}

/// OpenPBS quotes a value that holds a space. Torque does not, so a word that is no `key=` goes on the last value.
fn pairs(text: &str) -> Attributes<'_> {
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
