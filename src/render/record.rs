//! A job as plain values, under the keys that `--json` and `--raw` share.

use super::wording;
use crate::clock::Timestamp;
use crate::job::{Job, Outcome};
use crate::text::Text;

pub enum Value {
    Unknown,
    Text(Text),
    Integer(i128),
    Fraction(f64),
    Time(Timestamp),
    Flag(bool),
    Words(Vec<&'static str>),
}

pub type Field = (&'static str, fn(&Job) -> Option<Value>);

fn integer(value: impl Into<i128>) -> Value {
    Value::Integer(value.into())
}

fn text(value: impl AsRef<str>) -> Value {
    Value::Text(Text::new(value))
}

/// More decimals would only be noise.
pub fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

fn fraction(value: f64) -> Value {
    Value::Fraction(rounded(value))
}

pub const OF_EVERY_JOB: &[Field] = &[
    ("id", |job| job.id.as_ref().map(|id| text(id.without_task()))),
    ("task", |job| job.task().map(integer)),
    ("name", |job| job.name.as_ref().map(text)),
    ("user", |job| job.user.as_ref().map(text)),
    ("submitted", |job| job.submitted.map(Value::Time)),
    ("started", |job| job.started.map(Value::Time)),
    ("ended", |job| job.ended.map(Value::Time)),
    ("time_requested_s", |job| job.request.time.map(|time| integer(time.0))),
    ("duration_s", |job| job.usage.wall.map(|time| integer(time.0))),
    ("cpu_s", |job| job.usage.cpu.map(|cpu| fraction(cpu.as_secs_f64()))),
    ("mem_requested_bytes", |job| job.request.memory.map(|memory| integer(memory.0))),
    ("mem_used_bytes", |job| job.usage.memory.map(|memory| integer(memory.0))),
    ("cores", |job| job.request.cores.map(integer)),
    ("nodes", |job| job.request.nodes.map(integer)),
    ("gpus", |job| job.request.gpus.map(integer)),
    ("exclusive", |job| Some(Value::Flag(job.request.exclusive))),
    ("queue", |job| job.queue.as_ref().map(text)),
    ("host", |job| job.short_host().map(text)),
    ("outcome", |job| (job.outcome() != Outcome::Unknown).then(|| text(job.outcome().key()))),
    ("exit_status", |job| job.ending.status.map(integer)),
    ("cpu_efficiency", |job| job.cpu_efficiency().map(fraction)),
    ("gpu_efficiency", |job| job.usage.gpu.map(fraction)),
    ("warnings", |job| Some(Value::Words(job.warnings().map(|warning| warning.key()).collect()))),
];

pub const OF_UNFINISHED_JOBS: &[Field] = &[
    ("count", |job| job.count().map(integer)),
    ("tasks", |job| {
        Some(job.id.as_ref()?.tasks()).filter(|tasks| !tasks.is_empty()).map(|tasks| text(tasks.to_string()))
    }),
    ("reason", |job| wording::waiting::sentence(job).map(text)),
    ("scheduler_reason", |job| job.detail().waiting.as_ref()?.given.as_ref().map(text)),
    ("expected_start", |job| job.detail().waiting.as_ref()?.expected_start.map(Value::Time)),
    ("fix", |job| wording::waiting::command(&[job]).map(text)),
];

pub fn fields(has_unfinished: bool) -> Vec<Field> {
    [OF_EVERY_JOB, if has_unfinished { OF_UNFINISHED_JOBS } else { &[] }].concat()
}

pub fn value((_, read): &Field, job: &Job) -> Value {
    read(job).unwrap_or(Value::Unknown)
}
