//! What a job script takes from outside itself: its arguments, its variables, and the programs that it names.

mod arguments;
mod programs;
mod quotations;
mod shell;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use arguments::ArgumentUse;
pub use quotations::Quotations;

#[derive(Debug, Default)]
pub struct Inputs {
    pub arguments: ArgumentUse,
    /// Those that it or its programs read before anything in them has set them.
    pub variables: BTreeSet<String>,
    /// It reads variables whose names it works out, as `os.environ[key]` does.
    pub reads_computed_names: bool,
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

    /// Whether the code has this word, in any case.
    pub fn has_word(&self, word: &str) -> bool {
        self.code
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|own| own.eq_ignore_ascii_case(word))
    }

    /// The code that follows each place where it has this text.
    pub fn after_each<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.code.split(text).skip(1)
    }

    fn add_code(&mut self, text: &str) {
        self.code.extend(lines_of_code(text).flat_map(|line| [line, "\n"]));
    }
}

/// Without its comment lines, and so without its directives.
pub fn lines_of_code(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim_start().starts_with('#'))
}
