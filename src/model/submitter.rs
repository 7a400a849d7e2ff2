//! How jobs are submitted to a scheduler: its options, its directives, and the names that it gives to their output.

use std::fmt;

use super::command_line::{CommandLine, Grammar, Setting};
use super::id::JobId;
use super::launch::{Launch, Stream};
use super::request::{NewRequest, Request};
use super::tasks::TaskSet;

pub trait Submitter: Sync {
    fn grammar(&self) -> &'static Grammar;

    /// The errors, and then the ordinary output.
    fn streams(&self, launch: &Launch, job: &Placeholders) -> [Stream; 2];

    /// A regular expression for the names of output files, which captures `id` and perhaps `task`.
    fn output_name(&self) -> &'static str;

    /// Whether a job adds to an output file that is there already.
    fn appends_output(&self) -> bool {
        false
    }

    /// The variables by which a task learns the size of its array.
    fn array_size_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// Adds what only the job's options tell.
    fn refine(&self, _request: &mut Request, _launch: &Launch) {}

    /// A line of a job script for each thing that changes.
    fn directives(&self, request: &NewRequest) -> Vec<Directive>;

    /// Which lines of the script must go, where those of the same names are not all.
    fn lines_to_replace(&self, _request: &NewRequest) -> Option<&'static str> {
        None
    }

    /// The line that keeps a job off a node.
    fn avoid(&self, _host: &str) -> Option<Directive> {
        None
    }

    /// The arguments of the array option for these tasks: one list, or one range at a time.
    fn array_arguments(&self, tasks: &TaskSet) -> Vec<String>;

    /// How many characters the array option takes.
    fn longest_array_argument(&self) -> usize {
        usize::MAX
    }

    /// Options that stand in for a command line that was not recorded.
    fn restate(&self, launch: &Launch, request: &Request, queue: Option<&str>) -> Vec<Setting>;

    /// `line` without what held only for its first run, and with the changes.
    fn resubmission(&self, line: CommandLine, changes: &Resubmission) -> CommandLine;
}

/// What the name of a job's output can be made of.
pub struct Placeholders<'a> {
    pub id: &'a JobId,
    pub raw_id: Option<u64>,
    pub name: Option<&'a str>,
    pub user: Option<&'a str>,
    pub host: Option<&'a str>,
}

pub struct Resubmission<'a> {
    /// One of `array_arguments`.
    pub tasks: Option<&'a str>,
    pub settings: &'a [Setting],
    pub cluster: Option<&'a str>,
    pub launch: &'a Launch,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Directive {
    /// What makes the comment a directive.
    pub marker: &'static str,
    /// With its `=` or its space.
    pub option: String,
    pub value: String,
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.marker, self.option, self.value)
    }
}
