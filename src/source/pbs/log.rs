//! A line of the accounting log: `MM/DD/YYYY HH:MM:SS;TYPE;ID;key=value key=value`.

use super::attributes::{Attributes, parse_id};
use crate::config::Config;
use crate::job::{Ending, Outcome, Part};
use crate::source::damage::{CUT_OFF, quoted};
use crate::source::log::entry::{Deletion, Entry, Misread};
use crate::source::values::{DateOrder, Zone, date_time, span, whole};

pub fn parse(line: &[u8], is_ended: bool, config: &Config) -> Result<Entry, Misread> {
    let line = String::from_utf8_lossy(line);
    let [stamp, kind, id, text] = line.splitn(4, ';').collect::<Vec<_>>()[..] else {
        return Err(if line.contains(';') { CUT_OFF.into() } else { Misread::Foreign });
    };
    // Torque's record of a rerun has no text; OpenPBS's describes the attempt.
    if !matches!(kind, "E" | "D") && (kind != "R" || !text.contains(" end=")) {
        return if kind.len() == 1 { Ok(Entry::Other) } else { Err(Misread::Foreign) };
    }
    let id = parse_id(id).ok_or_else(|| Misread::Damaged(format!("the job id is {}", quoted(id))))?;
    let attributes = pairs(text);
    if kind == "D" {
        return Ok(Entry::Deletion(
            id,
            Deletion {
                by: attributes.get("requestor").map(Into::into),
                at: date_time(stamp, DateOrder::MonthFirst, Zone::Local),
            },
        ));
    }
    if id.part == Part::UnknownTasks {
        return Ok(Entry::Other);
    }
    check(&attributes, is_ended)?;
    let mut job = attributes.to_job(id, Zone::Local, config);
    if kind == "R" {
        job.ending = Ending::new(Outcome::Requeued, job.ending.status);
    }
    Ok(Entry::Job(job))
}

fn check(attributes: &Attributes, is_ended: bool) -> Result<(), Misread> {
    if attributes.exit_status().is_none() || attributes.get("user").is_none() {
        return Err(format!("{CUT_OFF}, or lacks user or Exit_status").as_str().into());
    }
    if attributes.0.iter().filter(|(key, _)| key == "ctime").count() > 1 {
        return Err("two records have run together".into());
    }
    let wrong_time = ["ctime", "start", "end"]
        .into_iter()
        .find(|key| attributes.get(key).is_some_and(|time| whole::<u64>(time).is_none()));
    let wrong_span = ["resources_used.walltime", "resources_used.cput"]
        .into_iter()
        .find(|key| attributes.get(key).is_some_and(|time| span(time).is_none()));
    if let Some(key) = wrong_time.or(wrong_span) {
        return Err(Misread::Damaged(format!("{key} is {}", quoted(attributes.get(key).unwrap_or_default()))));
    }
    // Usage comes last, and a figure that was cut short still looks like a figure.
    let ends_in_part_of_a_figure =
        attributes.0.last().is_some_and(|(key, value)| match key.strip_prefix("resources_used.") {
            Some("mem" | "vmem") => !value.ends_with(char::is_alphabetic),
            Some("walltime" | "cput") => {
                value.contains(':') && value.split(':').nth(2).is_none_or(|seconds| seconds.len() < 2)
            }
            _ => false,
        });
    let lacks_usage = attributes.get("start").is_some_and(|start| start != "0")
        && ["resources_used.walltime", "resources_used.mem"].iter().any(|key| attributes.get(key).is_none());
    if !is_ended && (ends_in_part_of_a_figure || lacks_usage) { Err(CUT_OFF.into()) } else { Ok(()) }
}

/// OpenPBS quotes a value that holds a space. Torque does not, so a word that is no `key=` goes on the last value.
fn pairs(text: &str) -> Attributes<'_> {
    let is_key =
        |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    let (mut attributes, mut rest) = (Attributes::default(), text);
    while !rest.is_empty() {
        let (word, after_word) = rest.split_once(' ').unwrap_or((rest, ""));
        let Some((key, value)) = word.split_once('=').filter(|(key, _)| is_key(key)) else {
            attributes.0.last_mut().into_iter().for_each(|(_, value)| value.to_mut().extend([" ", word]));
            rest = after_word;
            continue;
        };
        let in_quotes = |quote: char| rest[key.len() + 1..].strip_prefix(quote)?.split_once(quote);
        let (value, after) =
            in_quotes('"').or_else(|| in_quotes('\'')).filter(|_| key != "jobname").unwrap_or((value, after_word));
        attributes.0.push((key.into(), value.into()));
        rest = after.trim_start();
    }
    attributes
}
