//! What a job script takes from outside itself: its arguments, its variables, and the programs that it names.

mod arguments;
mod programs;
mod shell;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use arguments::ArgumentUse;

#[derive(Debug, Default)]
pub struct Inputs {
    pub arguments: ArgumentUse,
    /// Those that it or its programs read before anything in them has set them.
    pub variables: BTreeSet<String>,
    pub assigned: BTreeSet<String>,
    /// The modules that it loads, without their versions.
    pub modules: BTreeSet<String>,
    /// It names a program's source that cannot be read from here.
    pub has_unread_program: bool,
    /// The script and those programs, less their comment lines.
    code: String,
}

/// Where a script runs.
pub struct Surroundings<'a> {
    pub folder: &'a Path,
    /// The values that are known, such as that of HOME, and of `1` for the first argument.
    pub values: BTreeMap<String, String>,
    pub arguments: Vec<String>,
    pub read_file: &'a dyn Fn(&Path) -> Option<String>,
}

impl Inputs {
    pub fn of(script: &str, surroundings: Surroundings) -> Self {
        shell::inputs(script, surroundings)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.code.contains(name)
    }

    fn add_code(&mut self, text: &str) {
        self.code
            .extend(text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('#')));
    }
}
