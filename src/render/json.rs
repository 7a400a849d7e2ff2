//! JSON: an array with one object a line, so that it can be streamed and searched.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::json;

use super::Look;
use super::figures::{DateStyle, push_date};
use super::record::{self, Field, Value, rounded};
use super::wording::{directives, endings, verdict};
use crate::job::Job;
use crate::report::advice::Advice;
use crate::report::findings::Explanation;
use crate::report::spread::Spread;
use crate::report::tally::Group;
use crate::text::is_hidden;

pub struct Array<'a> {
    out: &'a mut dyn Write,
    is_open: bool,
    line: Vec<u8>,
}

impl<'a> Array<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, is_open: false, line: Vec::new() }
    }

    pub fn push(&mut self, object: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        self.line.extend(if std::mem::replace(&mut self.is_open, true) { b",\n" } else { b"[\n" });
        write(object, &mut self.line)?;
        self.out.write_all(&self.line)
    }

    pub fn finish(self) -> io::Result<()> {
        self.out.write_all(if self.is_open { b"\n]\n" } else { b"[]\n" })
    }

    pub fn write_all(out: &'a mut dyn Write, objects: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
        let mut array = Self::new(out);
        objects.into_iter().try_for_each(|object| array.push(&object))?;
        array.finish()
    }
}

pub fn write(value: &impl Serialize, out: impl Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, EscapeHidden))?)
}

/// JSON lets some characters through that a terminal would obey.
struct EscapeHidden;

impl serde_json::ser::Formatter for EscapeHidden {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(fragment.as_bytes());
        }
        fragment
            .chars()
            .try_for_each(|c| if is_hidden(c) { write!(out, "\\u{:04x}", u32::from(c)) } else { write!(out, "{c}") })
    }
}

/// Makes the object for each job of a list.
pub struct Jobs(Vec<Field>);

struct Object<'a>(&'a [Field], &'a Job);

impl Jobs {
    pub fn new(has_unfinished: bool) -> Self {
        Self(record::fields(has_unfinished))
    }

    pub fn object<'a>(&'a self, job: &'a Job) -> impl Serialize {
        Object(&self.0, job)
    }
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|field| (field.0, record::value(field, self.1))))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unknown => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Integer(number) => serializer.serialize_i128(*number),
            Self::Fraction(number) => serializer.serialize_f64(*number),
            Self::Flag(flag) => serializer.serialize_bool(*flag),
            Self::Words(words) => words.serialize(serializer),
            Self::Time(instant) => {
                let mut text = String::with_capacity(25);
                push_date(&mut text, *instant, DateStyle::Rfc3339);
                serializer.serialize_str(&text)
            }
        }
    }
}

/// The job's own keys, and those of the report.
pub fn explanation(report: &Explanation, look: Look) -> serde_json::Value {
    let Explanation { job, earlier, .. } = report;
    let steps = job.detail().steps.iter().map(|step| {
        json!({
            "id": step.id,
            "name": step.name,
            "outcome": step.ending.outcome.key(),
            "exit_status": step.ending.status,
            "duration_s": step.usage.wall.map(|wall| wall.0),
            "cpu_s": step.usage.cpu.map(|cpu| rounded(cpu.as_secs_f64())),
            "mem_used_bytes": step.usage.memory.map(|memory| memory.0),
        })
    });
    let (jobs, mut object) = (Jobs::new(false), json!(Jobs::new(job.outcome().is_active()).object(job)));
    object["verdict"] = json!(verdict::sentence(report));
    object["likely"] = json!(job.ending.likely);
    object["action"] = json!(verdict::action(report, look.config));
    object["findings"] = report.findings.iter().map(|&finding| verdict::finding(finding, job)).collect();
    object["wait_s"] = json!(job.wait().map(|wait| wait.0));
    object["cancelled_by"] = json!(job.detail().cancelled_by);
    object["steps"] = steps.collect();
    object["earlier_attempts"] = earlier.iter().map(|attempt| json!(jobs.object(attempt))).collect();
    object["log"] = json!(report.log.as_ref().map(|log| json!({ "path": log.path, "lines": log.lines })));
    object["advice"] = advice(report.advice.as_ref());
    object
}

pub fn group(group: &Group, look: Look) -> serde_json::Value {
    let failures = group.failures.iter().map(|failure| {
        let meaning =
            endings::meaning(failure.ending, &endings::Terms::new(group.scheduler, &failure.wording), look.config);
        json!({
            "outcome": failure.ending.outcome.key(),
            "exit_status": failure.ending.status,
            "count": failure.count,
            "tasks": group.array.map(|_| failure.tasks.to_string()),
            "meaning": meaning.what,
            "action": meaning.action,
            "advice": advice(failure.advice.as_ref()),
        })
    });
    json!({
        "id": group.array.map(|id| id.to_string()),
        "name": group.name,
        "user": group.user,
        "jobs": group.count(|_| true),
        "outcomes": group.outcomes.iter().map(|(outcome, count)| (outcome.key(), *count)).collect::<serde_json::Value>(),
        "core_hours": group.cores.reserved.map(rounded),
        "wasted_core_hours": group.cores.reserved.map(|_| rounded(group.wasted)),
        "cpu_efficiency": group.cores.efficiency().map(rounded),
        "mem_efficiency": group.memory.efficiency().map(rounded),
        "duration_s": spread(group.duration.as_ref(), |seconds| seconds.0),
        "mem_used_bytes": spread(group.peak_memory.as_ref(), |bytes| bytes.0),
        "failures": failures.collect::<Vec<_>>(),
        "suspect_host": group.suspect.as_ref().map(|suspect| &suspect.host),
        "advice": advice(group.advice.as_ref()),
    })
}

fn spread<T>(spread: Option<&Spread<T>>, plain: fn(&T) -> u64) -> serde_json::Value {
    let figure = |pick: fn(&Spread<T>) -> &T| spread.map(|spread| plain(pick(spread)));
    json!({ "min": figure(|s| &s.min), "median": figure(|s| &s.median), "p95": figure(|s| &s.p95), "max": figure(|s| &s.max) })
}

fn advice(advice: Option<&Advice>) -> serde_json::Value {
    json!(advice.map(|advice| json!({
        "time_s": advice.time.map(|time| time.0),
        "mem_bytes": advice.memory.map(|memory| memory.0),
        "cores": advice.cores,
        "directives": directives::lines(advice),
        "caveats": directives::caveats(advice),
    })))
}
