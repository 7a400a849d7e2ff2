//! The table of causes, with the site's own rules before it.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexSet};
use serde::Deserialize;

use crate::config::SiteCause;
use crate::error::{Error, Result};
use crate::text::{Text, decode};

/// A rank's label, such as `[rank1]: ` or ` 0: `, or MATLAB's mark, may come before a message.
const START: &str = r"^(?:\[\w+\]: ?| *[0-9]+: |\{\x08)?";

/// What a line proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The scheduler killed a process.
    Kill,
    /// The scheduler ended the job. The errors that follow are effects of that.
    Stop,
    /// The traceback that follows is of an error that was survived.
    Aside,
    /// It only looks like an error, or it wraps one.
    Harmless,
    /// A part of the set-up failed, which matters if something then lacks it.
    Setup,
    /// A program died, of this cause.
    Fatal,
    /// If a program died, it was of this.
    Serious,
    /// A command of the script was not run, and the script went on.
    NotRun,
    /// Scripts often go on after it.
    Complaint,
    /// A program died, of its own error.
    General,
    /// An error of the program's, which it may have caught.
    Exception,
    /// Usually the result of another error.
    Effect,
    /// It has the word "error", and no more.
    Vague,
    #[serde(skip)]
    OfSite,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default)]
    pub key: Text,
    pub kind: Severity,
    patterns: Vec<String>,
    #[serde(default)]
    pub meaning: String,
    #[serde(default)]
    pub action: String,
    /// A failed set-up has this effect.
    #[serde(default)]
    pub is_symptom: bool,
    /// The same job may well succeed next time.
    #[serde(default)]
    pub is_transient: bool,
    /// Only needed for the line that is shown, so they are made then.
    #[serde(skip)]
    compiled: OnceLock<Vec<Regex>>,
}

pub struct Rules {
    rules: Vec<Rule>,
    /// One for each rule: this one pass over a line stands for them all.
    set: RegexSet,
}

impl Rules {
    pub fn new(site: &[SiteCause]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Table {
            rule: Vec<Rule>,
        }
        let broken = |cause: String| Error::Usage(format!("the rules for causes cannot be used: {cause}"));
        let table: Table = toml::from_str(include_str!("rules.toml")).map_err(|error| broken(error.to_string()))?;
        let mut rules: Vec<_> = site.iter().map(Rule::of_site).collect();
        rules.extend(table.rule.into_iter().map(Rule::made_ready));
        // Patterns that are joined cannot each have a group of the same name.
        let joined = |rule: &Rule| rule.patterns.join("|").replace("(?<name>", "(").replace("(?<size>", "(");
        let set = RegexSet::new(rules.iter().map(joined)).map_err(|error| broken(error.to_string()))?;
        Ok(Self { rules, set })
    }

    /// Every rule that fits, in the order of the table.
    pub fn fitting(&self, line: &str) -> Vec<&Rule> {
        if !self.set.is_match(line.as_bytes()) {
            return Vec::new();
        }
        self.set.matches(line.as_bytes()).iter().map(|index| &self.rules[index]).collect()
    }
}

impl Rule {
    fn of_site(cause: &SiteCause) -> Self {
        Self {
            key: cause.key.clone().unwrap_or("site".into()),
            kind: Severity::OfSite,
            patterns: vec![cause.pattern.as_str().into()],
            meaning: cause.meaning.clone(),
            action: cause.action.clone(),
            is_symptom: false,
            is_transient: false,
            compiled: OnceLock::new(),
        }
    }

    /// Without Unicode's classes, the patterns compile many times as fast.
    fn made_ready(self) -> Self {
        let ready = |pattern: &String| format!("(?-u:{})", pattern.replace("{start}", START));
        Self { patterns: self.patterns.iter().map(ready).collect(), ..self }
    }

    pub fn captured(&self, group: &str, line: &str) -> Option<String> {
        let compiled = self
            .compiled
            .get_or_init(|| self.patterns.iter().flat_map(|pattern| Regex::new(pattern)).collect());
        let found = compiled.iter().find_map(|pattern| pattern.captures(line.as_bytes())?.name(group))?;
        Some(decode(found.as_bytes()).into_owned())
    }
}
