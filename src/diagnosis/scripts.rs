//! Finding a job's script, for the options in it.

use std::io::Read;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::disk::Disk;
use crate::model::{Attempt, Script};
use crate::text::{contains_any, decode};

const LONGEST_SCRIPT: u64 = 1 << 20;
const LAUNCHERS: [&str; 3] = ["mpirun", "mpiexec", "ibrun"];

pub struct Scripts<'a> {
    pub disk: Disk,
    pub is_hearsay: bool,
    /// What `--script` names.
    pub given: Option<&'a Path>,
    pub read: HashMap<PathBuf, Option<Script>>,
}

impl Scripts<'_> {
    pub fn of(&mut self, attempt: &Attempt) -> Option<Script> {
        let (disk, path) = match self.given {
            Some(path) => (Disk::Real, path.into()),
            None if self.is_hearsay => return None,
            None => (self.disk, path_of(attempt)?),
        };
        let read = |path: &PathBuf| {
            let mut text = Vec::new();
            disk.open(path, true)
                .ok()?
                .input
                .body
                .into_reader()
                .take(LONGEST_SCRIPT)
                .read_to_end(&mut text)
                .ok()?;
            Some(parse(&decode(&text), attempt))
        };
        self.read.entry(path).or_insert_with_key(read).clone()
    }
}

pub fn parse(text: &str, attempt: &Attempt) -> Script {
    let commands: String = text.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    Script {
        directives: attempt.submitter().grammar().directives(text),
        starts_ranks: starts_ranks(&commands),
        counts_tasks: contains_any(&commands, attempt.submitter().array_size_variables()),
    }
}

pub fn starts_ranks(commands: &str) -> bool {
    contains_any(commands, &LAUNCHERS)
}

/// Where no command was recorded, a job is usually named after its script.
fn path_of(attempt: &Attempt) -> Option<PathBuf> {
    let launch = attempt.launch();
    let script = match &launch.command {
        Some(command) => attempt.submitter().grammar().recorded(command).operands.into_iter().next()?,
        None => attempt.name.clone()?,
    };
    Some(Path::new(launch.folder.as_deref().unwrap_or_default()).join(script))
}
