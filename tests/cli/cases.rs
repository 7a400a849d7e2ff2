//! `fixtures/cases/cases.toml`. A case runs `--file FILE ARGS --json` in its `tz`. `rows` are the jobs expected,
//! in order, each with only the keys that matter, and "null" for null; `stderr` lists text that must be there.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::*;

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    file: String,
    about: String,
    tz: Option<String>,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    status: i32,
    #[serde(default)]
    stderr: Vec<String>,
    rows: Option<Vec<Map<String, Value>>>,
}

fn agrees(expected: &Value, actual: &Value) -> bool {
    match (expected.as_f64(), actual.as_f64()) {
        (Some(expected), Some(actual)) => (expected - actual).abs() <= expected.abs() * 1e-5,
        _ if expected == "null" => actual.is_null(),
        _ => expected == actual,
    }
}

#[test]
fn every_case_gives_its_values() {
    let cases = toml::from_str::<Cases>(&read("cases/cases.toml")).unwrap().case;
    assert!(cases.len() >= 30);
    for case in cases {
        let done = on_fixture(&format!("cases/{}", case.file), &case.args.join(" "))
            .arg("--json")
            .env("TZ", case.tz.unwrap_or("UTC".into()))
            .done();
        assert_eq!(done.status, case.status, "{}: {}", case.about, done.err);
        assert!(case.stderr.iter().all(|text| done.err.to_lowercase().contains(text)), "{}: {}", case.about, done.err);
        let Some(rows) = case.rows else { continue };
        assert_eq!(done.rows().len(), rows.len(), "{}", case.about);
        for (expected, actual) in rows.iter().zip(done.rows()) {
            assert!(
                expected.iter().all(|(key, value)| agrees(value, &actual[key])),
                "{}: {actual} is not {expected:?}",
                case.about
            );
        }
    }
}
