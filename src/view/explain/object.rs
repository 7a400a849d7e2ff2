//! One job as JSON: its own keys, and those of the report.

use serde_json::{Value, json};

use super::verdict;
use crate::analysis::advice::Advice;
use crate::analysis::findings::findings;
use crate::config::Config;
use crate::model::{Job, Step};
use crate::output::value::rounded;
use crate::view::rows::fields::ExportFields;
use crate::view::wording::{advice, findings, output};

pub fn of(job: &Job, advice: Option<&Advice>, config: &Config) -> Value {
    let last = &job.last;
    let finished = ExportFields::of_finished();
    let mut object = if last.is_active() {
        json!(ExportFields::of_unfinished().object(last))
    } else {
        json!(finished.object(last))
    };
    object["verdict"] = json!(verdict::sentence(last, config));
    object["likely"] = json!(last.ending.likely);
    object["action"] = json!(verdict::action(last, advice, config));
    object["findings"] = findings(last).into_iter().map(|finding| findings::sentence(finding, last)).collect();
    object["wait_s"] = json!(last.wait().map(|wait| wait.0));
    object["cancelled_by"] = json!(last.detail().cancelled_by);
    object["steps"] = last.detail().steps.iter().map(step).collect();
    object["earlier_attempts"] = job.earlier.iter().map(|attempt| json!(finished.object(attempt))).collect();
    let files = last.detail().output.iter().flat_map(|output| &output.files);
    let mut files = files.filter(|file| last.cause().map_or(!file.lines.is_empty(), |cause| cause.file == file.path));
    object["log"] = match files.next() {
        Some(file) if last.went_wrong() => json!({ "path": file.path, "lines": file.lines }),
        _ => Value::Null,
    };
    object["advice"] = advice::object(advice);
    object["kind"] = json!("job");
    object["cause"] = output::object(last);
    object["retried_as"] = json!(last.retried_as().map(ToString::to_string));
    object
}

fn step(step: &Step) -> Value {
    json!({
        "id": step.id,
        "name": step.name,
        "outcome": step.ending.outcome.key(),
        "exit_status": step.ending.status,
        "duration_s": step.usage.wall.map(|wall| wall.0),
        "cpu_s": step.usage.cpu.map(|cpu| rounded(cpu.as_secs_f64())),
        "mem_used_bytes": step.usage.memory.map(|memory| memory.0),
    })
}
