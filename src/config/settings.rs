//! The settings that all schedulers share.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use regex::Regex;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::model::Outcome;
use crate::text::{Glob, Text};
use crate::units::{Bytes, Seconds};
use crate::values;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub scheduler: Option<Spanned<String>>,
    pub fit: bool,
    pub timeout_s: NonZeroU32,
    pub support: Option<String>,
    pub commands: BTreeMap<String, Spanned<PathBuf>>,
    pub highmem: Highmem,
    pub colors: Colors,
    pub exit_codes: BTreeMap<StatusKey, String>,
    pub causes: Vec<SiteCause>,
    pub limits: BTreeMap<Text, SiteLimit>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            scheduler: None,
            fit: false,
            timeout_s: const { NonZeroU32::new(120).unwrap() },
            support: None,
            commands: BTreeMap::new(),
            highmem: Highmem::default(),
            colors: Colors::default(),
            exit_codes: BTreeMap::new(),
            causes: Vec::new(),
            limits: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Highmem {
    pub resources: Vec<Text>,
    pub queues: Vec<Glob>,
    pub hosts: Vec<Glob>,
}

impl Default for Highmem {
    fn default() -> Self {
        Self {
            resources: vec!["highmem".into()],
            queues: Glob::list(&["*highmem*", "*himem*", "*bigmem*", "*largemem*", "*hugemem*"]),
            hosts: Vec::new(),
        }
    }
}

impl Highmem {
    /// Whether a list of features, such as `ib&highmem` or `1:ppn=4:highmem`, asks for high memory.
    pub fn is_among(&self, features: &str) -> bool {
        let mut words = features.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        words.any(|word| self.resources.iter().any(|name| name == word))
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Colors {
    pub efficiency_red: Percent,
    pub efficiency_yellow: Percent,
    pub memory_yellow: Percent,
    pub memory_unused_gib: u32,
}

impl Default for Colors {
    fn default() -> Self {
        Self {
            efficiency_red: Percent(30),
            efficiency_yellow: Percent(70),
            memory_yellow: Percent(25),
            memory_unused_gib: 4,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
pub struct Percent(pub u64);

impl TryFrom<i64> for Percent {
    type Error = &'static str;

    fn try_from(value: i64) -> Result<Self, Self::Error> {
        match value {
            0..=100 => Ok(Self(value.unsigned_abs())),
            _ => Err("a percentage is from 0 to 100"),
        }
    }
}

/// What the STATUS column can hold.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct StatusKey(pub String);

impl TryFrom<String> for StatusKey {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        let mut words: Vec<_> = Outcome::FAILURES.into_iter().filter_map(Outcome::status_word).collect();
        words.dedup();
        match key.parse::<i32>() {
            Ok(status) => Ok(Self(status.to_string())),
            Err(_) if words.contains(&key.as_str()) => Ok(Self(key)),
            Err(_) => Err(format!("`{key}` is neither an exit status nor one of {}", words.join(", "))),
        }
    }
}

/// A cause of failure that the site knows by a line of output.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SiteCause {
    #[serde(deserialize_with = "pattern")]
    pub pattern: Regex,
    pub meaning: String,
    pub action: String,
    pub key: Option<Text>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SiteLimit {
    #[serde(deserialize_with = "time")]
    pub time: Option<Seconds>,
    #[serde(deserialize_with = "memory")]
    pub memory: Option<Bytes>,
}

fn pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    Regex::new(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Seconds>, D::Error> {
    let text = String::deserialize(deserializer)?;
    // With fewer parts, schedulers disagree on what it means.
    let time = if text.matches(':').count() == 2 {
        values::span(&text).map(Seconds::from)
    } else {
        None
    };
    time.map(Some)
        .ok_or_else(|| D::Error::custom(format!("`{text}` is not a time such as 48:00:00 or 10-00:00:00")))
}

fn memory<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Bytes>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let size = if text.ends_with(char::is_alphabetic) {
        values::size(&text, Bytes::BYTE)
    } else {
        None
    };
    size.map(Some)
        .ok_or_else(|| D::Error::custom(format!("`{text}` is not a size such as 384G")))
}
