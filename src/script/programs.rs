//! What can be told of a program in any language, with no parser for it.

use std::path::Path;

use crate::text::pattern;

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ksh", "zsh", "csh", "tcsh"];
const EXTENSIONS: [&str; 16] =
    ["sh", "bash", "csh", "py", "R", "r", "Rmd", "pl", "jl", "m", "do", "rb", "lua", "js", "tcl", "awk"];
/// What a launcher such as torchrun gives to each process that it starts.
const OF_LAUNCHERS: [&str; 6] = ["RANK", "LOCAL_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"];

// Python, R, MATLAB, Julia, Perl, Ruby, awk and Stata. The last group is there if the variable is being set.
pattern!(
    VARIABLE = r#"(?:(?:environ(?:\.get)?|[gG]etenv|\bENV|ENVIRON) *[\[(] *["']|get\(ENV, *"|\$ENV\{["']?|: *env(?:ironment)? +)(\w+)(["'][\]}] *=[^=])?"#
);
pattern!(ARGUMENTS = r"(?i)argv|argparse|commandArgs|optparse|docopt|\bclick\b|\bARGS\b");
pattern!(IMPORT = r#"(?m)^\s*(?:from|import) +\.?([\w.]+)|(?:source|include|require)[ (] *["']([^"'\n]+)["']"#);

/// A script with no `#!` line is run by a shell.
pub fn is_shell(text: &str) -> bool {
    let Some(interpreter) = text.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return true;
    };
    interpreter.split([' ', '/', '\r']).any(is_shell_name)
}

pub fn is_shell_name(name: &str) -> bool {
    SHELLS.contains(&name)
}

pub fn has_extension_of_source(name: &str) -> bool {
    let extension = Path::new(name.trim_end_matches(['"', '\''])).extension();
    extension.is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

pub fn takes_arguments(text: &str) -> bool {
    ARGUMENTS.is_match(text)
}

/// The variables of its environment that it reads, and has not set before.
pub fn variables(code: &str) -> Vec<&str> {
    let mut assigned = Vec::new();
    let mut read = Vec::new();
    for found in VARIABLE.captures_iter(code) {
        let Some(name) = found.get(1).map(|name| name.as_str()) else { continue };
        if found.get(2).is_some() {
            assigned.push(name);
        } else if !assigned.contains(&name) && !OF_LAUNCHERS.contains(&name) {
            read.push(name);
        }
    }
    read
}

/// The files that it may take more code from, relative to it or to the folder in which it runs.
pub fn imports(text: &str) -> impl Iterator<Item = String> {
    IMPORT.captures_iter(text).filter_map(|found| match found.get(1) {
        Some(module) => Some(file_of_module(module.as_str())),
        None => Some(found.get(2)?.as_str().into()),
    })
}

/// `fit/main.py` for Python's `fit.main`.
pub fn file_of_module(module: &str) -> String {
    module.replace('.', "/") + ".py"
}
