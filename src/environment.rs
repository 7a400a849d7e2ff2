//! What jobstats knows of its surroundings. It is gathered once, and passed down.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};

use crate::clock::Timestamp;
use crate::sys;

pub struct Environment {
    pub now: Timestamp,
    pub stdout_is_terminal: bool,
    pub stderr_is_terminal: bool,
    variables: HashMap<OsString, OsString>,
}

impl Environment {
    pub fn gather() -> Self {
        Self::at(Timestamp::now())
    }

    pub fn at(now: Timestamp) -> Self {
        Self {
            now,
            stdout_is_terminal: io::stdout().is_terminal(),
            stderr_is_terminal: io::stderr().is_terminal(),
            variables: std::env::vars_os().collect(),
        }
    }

    /// An empty variable counts as unset.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        self.variables
            .get(OsStr::new(name))
            .map(OsString::as_os_str)
            .filter(|value| !value.is_empty())
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().filter_map(|name| name.to_str())
    }

    /// Looked up only when needed, since a site's directory of users can be slow.
    pub fn user(&self) -> Option<String> {
        let from_variables = || Some(self.variable("USER").or(self.variable("LOGNAME"))?.to_str()?.to_owned());
        sys::user_name(sys::uid()).or_else(from_variables)
    }

    pub fn terminal_width(&self) -> Option<usize> {
        let stated = self.variable("COLUMNS").and_then(|columns| columns.to_str()?.parse().ok());
        stated.filter(|&width| width > 0).or_else(sys::terminal_width)
    }
}
