//! One group as JSON.

use serde_json::{Value, json};

use super::columns;
use crate::analysis::failures::Failure;
use crate::analysis::group::Group;
use crate::analysis::spread::Spread;
use crate::config::Config;
use crate::output::value::rounded;
use crate::view::wording::{advice, endings, output};

pub fn of(group: &Group, config: &Config) -> Value {
    let mut object = json!({
        "id": group.array.map(|id| id.to_string()),
        "name": group.name,
        "user": group.user,
        "jobs": group.jobs(),
        "outcomes": group.outcomes.iter().map(|(outcome, count)| (outcome.key(), *count)).collect::<Value>(),
        "core_hours": group.hours.cores.reserved.map(rounded),
        "wasted_core_hours": group.hours.wasted().map(rounded),
        "cpu_efficiency": group.hours.cores.efficiency().map(rounded),
        "mem_efficiency": group.hours.memory.efficiency().map(rounded),
        "duration_s": spread(group.duration.as_ref(), |seconds| seconds.0),
        "mem_used_bytes": spread(group.peak_memory.as_ref(), |bytes| bytes.0),
        "failures": group.failures.iter().map(|each| failure(each, group, config)).collect::<Value>(),
        "suspect_host": group.suspect.as_ref().map(|suspect| &suspect.host),
        "advice": advice::object(group.advice.as_deref()),
        "kind": "group",
        "key": group.key,
        "gpu_hours": group.hours.gpu_hours.map(rounded),
        "cpu_hours": group.hours.cores.used.map(rounded),
        "failure_rate": group.failure_rate().map(rounded),
        "hidden_failures": group.hidden_failures.iter().map(|each| failure(each, group, config)).collect::<Value>(),
        "why_no_advice": group.advice.is_none().then(|| advice::why_none(group.why_no_advice).0),
        "work": group.work,
        "keys": group.keys.iter().map(|(key, value)| (key.name(), json!(value))).collect::<Value>(),
    });
    columns::added(group).for_each(|(key, value)| object[key] = json!(value));
    object
}

fn failure(failure: &Failure, group: &Group, config: &Config) -> Value {
    let meaning = endings::of(&failure.first, config);
    json!({
        "outcome": failure.first.outcome().key(),
        "exit_status": failure.status,
        "count": failure.count,
        "tasks": group.array.is_some().then(|| failure.tasks.to_string()),
        "meaning": meaning.in_full(),
        "action": meaning.action,
        "advice": advice::object(failure.advice.as_deref()),
        "cause": output::object(&failure.first),
    })
}

fn spread<T>(spread: Option<&Spread<T>>, plain: fn(&T) -> u64) -> Value {
    json!({
        "min": spread.map(|spread| plain(&spread.min())),
        "median": spread.map(|spread| plain(&spread.median())),
        "p95": spread.map(|spread| plain(&spread.p95())),
        "max": spread.map(|spread| plain(&spread.max())),
    })
}
