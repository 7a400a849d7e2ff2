//! One job of a saved `qstat -f -F json`.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::attributes::Attributes;
use crate::input::tree::Tree;

/// Gives the job's attributes to `take`.
pub fn with_attributes(object: &str, take: impl FnOnce(&Attributes)) -> Result<(), String> {
    let repaired;
    let job = match Tree::parse(object, |_| false) {
        Ok(job) => job,
        Err(error) => {
            repaired = repair(object);
            Tree::parse(&repaired, |_| false).map_err(|_| format!("its JSON is broken ({error})"))?
        }
    };
    let Tree::Map(entries) = job else { return Err("it is not an object".into()) };
    let mut attributes = Attributes::default();
    for (key, value) in entries {
        if let Tree::Map(resources) = value {
            let named = |(name, value): (_, Tree<'_>)| {
                Some((format!("{key}.{name}").into(), value.into_text()?.into_owned().into()))
            };
            attributes.0.extend(resources.into_iter().filter_map(named));
        } else {
            attributes.0.extend(value.into_text().map(|text| (key, text)));
        }
    }
    take(&attributes);
    Ok(())
}

/// qstat writes values that are not JSON, such as `005` and `"it\'s"`, but always one to a line: quote those anew.
fn repair(object: &str) -> String {
    object.lines().map(|line| requoted(line).unwrap_or_else(|| line.into())).collect()
}

/// `None` for a line that is sound.
fn requoted(line: &str) -> Option<String> {
    let (key, rest) = line.split_once("\":")?;
    let rest = rest.trim();
    let value = rest.strip_suffix(',').unwrap_or(rest);
    if matches!(value, "{" | "[") || serde_json::from_str::<IgnoredAny>(value).is_ok() {
        return None;
    }
    let text = Value::from(value.trim_matches('"').replace("\\'", "'").replace("\\,", ","));
    let comma = &rest[value.len()..];
    Some(format!("{key}\":{text}{comma}"))
}
