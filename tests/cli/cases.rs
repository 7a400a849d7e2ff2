//! Each `cases.toml` under `fixtures/cases/`. A case runs `--file FILE ARGS` in its folder and its `tz`.
//!
//! `rows` are the objects expected with `--json`, in order, each with only the keys that matter: `a.b` is a nested
//! key, "null" stands for null, `{min, max}` is a range, `{holds}` a part of a text and `{any}` a list of right values. `stdout` is the whole
//! output. `stderr`, `says` and `never` list text that must be on stderr, anywhere, and nowhere.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::*;

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    /// One name, or several.
    file: Value,
    about: String,
    tz: Option<String>,
    config: Option<String>,
    args: Vec<String>,
    status: i32,
    stdout: Option<String>,
    stderr: Vec<String>,
    says: Vec<String>,
    never: Vec<String>,
    rows: Option<Vec<Map<String, Value>>>,
}

impl Case {
    fn run(&self, folder: &str) -> Run {
        let mut run = jobstats("").env("TZ", self.tz.as_deref().unwrap_or("UTC"));
        run = run.env("JOBSTATS_CONFIG", self.config.as_deref().unwrap_or("/dev/null"));
        for file in self.file.as_array().map_or(std::slice::from_ref(&self.file), Vec::as_slice) {
            run = run.arg("--file").arg(file.as_str().unwrap());
        }
        run.command.args(&self.args).current_dir(fixture(folder));
        run
    }

    fn faults(&self, folder: &str) -> Vec<String> {
        let done = self.run(folder).done();
        if done.status != self.status {
            return vec![format!("exit status {}: {}", done.status, done.err)];
        }
        let plain = |text: &str| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let both = format!("{}\n{}", done.out, done.err);
        let mut faults = Vec::new();
        for (pieces, text, is_wanted) in
            [(&self.stderr, &done.err, true), (&self.says, &both, true), (&self.never, &both, false)]
        {
            let wrong = pieces.iter().filter(|piece| plain(text).contains(&plain(piece)) != is_wanted);
            faults.extend(
                wrong.map(|piece| format!("{piece:?} is {} in {text}", if is_wanted { "not" } else { "wrongly" })),
            );
        }
        if self.stdout.as_ref().is_some_and(|stdout| *stdout != done.out) {
            faults.push(format!("prints {:?}", done.out));
        }
        if let Some(expected) = &self.rows {
            faults.extend(faults_in_rows(expected, &self.run(folder).arg("--json").done().rows()));
        }
        faults
    }
}

fn faults_in_rows(expected: &[Map<String, Value>], actual: &[Value]) -> Vec<String> {
    if expected.len() != actual.len() {
        return vec![format!("{} rows, not {}", actual.len(), expected.len())];
    }
    let mut faults = Vec::new();
    for (expected, actual) in expected.iter().zip(actual) {
        for (key, value) in expected {
            let found = key
                .split('.')
                .try_fold(actual, |object, part| if object.is_null() { Some(object) } else { object.get(part) });
            if !found.is_some_and(|found| agrees(key, value, found)) {
                faults.push(format!("{key} of {} is {found:?}, not {value}", actual["id"]));
            }
        }
    }
    faults
}

fn agrees(key: &str, expected: &Value, actual: &Value) -> bool {
    let is_measured = ["_bytes", "_efficiency", "cpu_s", "_hours"].iter().any(|end| key.ends_with(end));
    match (expected, actual.as_f64()) {
        (Value::Object(_), _) if let Some(any) = expected["any"].as_array() => {
            any.iter().any(|one| agrees(key, one, actual))
        }
        (Value::Object(_), _) if let Some(piece) = expected["holds"].as_str() => {
            actual.as_str().is_some_and(|text| text.contains(piece))
        }
        (Value::Object(_), Some(number)) => (expected["min"].as_f64().unwrap_or(f64::MIN)
            ..=expected["max"].as_f64().unwrap_or(f64::MAX))
            .contains(&number),
        (Value::Number(_), Some(number)) => {
            let expected = expected.as_f64().unwrap();
            (expected - number).abs() <= if is_measured { expected.abs() * 0.005 } else { 0.0 }
        }
        _ if expected == "null" => actual.is_null(),
        _ => expected == actual,
    }
}

#[track_caller]
fn check(folder: &str, count: usize) {
    let cases = toml::from_str::<Cases>(&read(&format!("{folder}/cases.toml"))).unwrap().case;
    assert_eq!(cases.len(), count);
    let of_case =
        |case: &Case| Vec::from_iter(case.faults(folder).iter().map(|fault| format!("{}: {fault}", case.about)));
    let faults: Vec<_> = cases.iter().flat_map(of_case).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn records() {
    check("cases", 30);
}

#[test]
fn logs() {
    check("cases/logs", 30);
}

#[test]
fn advice() {
    check("cases/advice", 14);
}

#[test]
fn history() {
    check("cases/history", 6);
}

#[test]
fn schedulers() {
    check("cases/schedulers", 27);
}

#[test]
fn pasted() {
    check("cases/pasted", 20);
}

#[test]
fn figures() {
    check("cases/figures", 9);
}

#[test]
fn workflows() {
    check("cases/workflows", 10);
}

#[test]
fn programs() {
    check("cases/programs", 15);
}

#[test]
fn scripts() {
    check("cases/scripts", 12);
}
