//! How a job was submitted, and where its output went.

use super::command_line::{CommandLine, Grammar, Setting};

/// In a path, a part that the record does not give. No real path holds it.
pub const ANY: char = '\0';

/// What the records say, and then what the script adds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    pub folder: Option<String>,
    /// With single spaces between its words, and no quotes.
    pub command: Option<String>,
    /// Where there is no command: the options that the record itself lists.
    pub requests: Option<String>,
    /// Each as a pattern of the scheduler's.
    pub stdout: Option<String>,
    pub stderr: Option<String>,
    pub script: Option<Script>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub directives: Vec<Setting>,
    pub starts_ranks: bool,
    /// It works out its share from the size of its array, which a rerun changes.
    pub counts_tasks: bool,
}

impl Launch {
    /// This, with the gaps filled from another record of the same job.
    pub fn or(self, other: Self) -> Self {
        Self {
            folder: self.folder.or(other.folder),
            command: self.command.or(other.command),
            requests: self.requests.or(other.requests),
            stdout: self.stdout.or(other.stdout),
            stderr: self.stderr.or(other.stderr),
            script: self.script.or(other.script),
        }
    }

    /// The script's directives, and after them the command line, which beats them.
    pub fn all_options(&self, grammar: &Grammar) -> CommandLine {
        let mut line = grammar.recorded(self.command.as_deref().unwrap_or_default());
        line.options.splice(..0, self.script.iter().flat_map(|script| script.directives.clone()));
        line
    }
}

/// Where one stream of a job may have gone. A relative path is in the job's folder, and `~/` is its owner's home.
#[derive(Default)]
pub struct Stream {
    pub chosen: Vec<String>,
    pub by_default: Option<String>,
}
