//! One job of a saved `qstat -f -F json`.

use serde_json::{Map, Value};

use super::attributes::Attributes;

pub fn attributes(object: &str) -> Result<Attributes<'static>, String> {
    let job: Map<String, Value> = serde_json::from_str(object)
        .or_else(|error| serde_json::from_str(&repair(object)).map_err(|_| format!("its JSON is broken ({error})")))?;
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned).into();
    let mut attributes = Attributes::default();
    for (key, value) in job {
        match value {
            Value::Object(resources) => attributes
                .0
                .extend(resources.into_iter().map(|(name, value)| (format!("{key}.{name}").into(), text(value)))),
            value => attributes.0.push((key.into(), text(value))),
        }
    }
    Ok(attributes)
}

/// qstat writes values that are not JSON, such as `005` and `"it\'s"`, but always one to a line: quote those anew.
fn repair(object: &str) -> String {
    let repair_line = |line: &str| {
        let (key, rest) = line.split_once("\":")?;
        let (value, comma) = rest.trim().strip_suffix(',').map_or((rest.trim(), ""), |value| (value, ","));
        let is_sound = matches!(value, "{" | "[") || serde_json::from_str::<Value>(value).is_ok();
        (!is_sound).then(|| {
            format!("{key}\":{}{comma}", Value::from(value.trim_matches('"').replace("\\'", "'").replace("\\,", ",")))
        })
    };
    object.lines().map(|line| repair_line(line).unwrap_or_else(|| line.into())).collect()
}
