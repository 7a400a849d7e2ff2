//! `--install-docs`: the man page and the completions, each where its reader looks.

use std::path::{Path, PathBuf};
use std::{env, fs, path};

use super::document::Document;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::text::{shell_word, visible};

const FILES: [(Document, &str); 4] = [
    (Document::Man, "man/man1/jobstats.1"),
    (Document::Bash, "bash-completion/completions/jobstats"),
    (Document::Zsh, "zsh/site-functions/_jobstats"),
    (Document::Fish, "fish/vendor_completions.d/jobstats.fish"),
];

/// Returns what to tell the user.
pub fn install(prefix: &Path, environment: &Environment) -> Result<String> {
    let prefix = path::absolute(prefix).map_err(|error| Error::cannot_read(prefix.display(), error))?;
    let share = prefix.join("share");
    let mut report = String::new();
    for (document, place) in FILES {
        let path = share.join(place);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, document.text()))
            .map_err(|error| {
                Error::Failed(format!(
                    "cannot write {}: {error}; choose a prefix of your own, such as ~/.local",
                    path.display()
                ))
            })?;
        report += &format!("wrote {}\n", visible(&path.to_string_lossy()));
    }
    let steps = remaining_steps(&prefix, &share, environment);
    if !steps.is_empty() {
        report += "\nIf `man jobstats` or Tab does not work in a new shell, add the line for it:\n";
        report.extend(steps.iter().map(|step| format!("  {}\n", visible(step))));
    }
    Ok(report)
}

fn remaining_steps(prefix: &Path, share: &Path, environment: &Environment) -> Vec<String> {
    let quoted = |place: &str| shell_word(&share.join(place).to_string_lossy()).into_owned();
    let lists = |name: &str, folder: PathBuf| {
        environment
            .variable(name)
            .is_some_and(|list| env::split_paths(&list).any(|entry| entry == folder))
    };
    let is_system = prefix == Path::new("/usr") || prefix == Path::new("/usr/local");
    // man looks beside each folder on PATH, unless MANPATH overrides that.
    let man_looks_here = lists("MANPATH", share.join("man"))
        || (environment.variable("MANPATH").is_none() && (is_system || lists("PATH", prefix.join("bin"))));
    [
        (man_looks_here, format!("man, in ~/.profile:  export MANPATH={}:\"$MANPATH\"", quoted("man"))),
        (is_system, format!("bash, in ~/.bashrc:  source {}", quoted(FILES[1].1))),
        (
            is_system,
            format!(
                "zsh, in ~/.zshrc:    fpath=({} $fpath); autoload -Uz compinit; compinit",
                quoted("zsh/site-functions")
            ),
        ),
        (is_system, format!("fish, in ~/.config/fish/config.fish:  source {}", quoted(FILES[3].1))),
    ]
    .into_iter()
    .filter_map(|(is_found, step)| (!is_found).then_some(step))
    .collect()
}
