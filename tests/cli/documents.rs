use std::fs;
use std::path::Path;

use crate::support::*;

const GENERATED: [(&str, &str, &str); 4] = [
    ("man", "man/jobstats.1", "share/man/man1/jobstats.1"),
    ("bash", "completions/jobstats.bash", "share/bash-completion/completions/jobstats"),
    ("zsh", "completions/_jobstats", "share/zsh/site-functions/_jobstats"),
    ("fish", "completions/jobstats.fish", "share/fish/vendor_completions.d/jobstats.fish"),
];

fn committed(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn the_committed_files_are_not_stale() {
    for (kind, path, _) in GENERATED {
        assert!(
            jobstats("--generate").arg(kind).ok().out == committed(path),
            "run: cargo run -- --generate {kind} > {path}"
        );
    }
}

#[test]
fn short_help_is_the_legacy_synopsis_and_a_line_for_each_flag() {
    let help = jobstats("-h").ok().out;
    assert!(help.starts_with("USAGE: jobstats [ -a ] [ -b BEGIN_DATE ] [ -c ] [ -e END_DATE ] [ -f | -s ] [ -g | -m | -p \"NODE PATTERN\" ]\n"));
    assert_eq!(
        help.lines().filter_map(|line| line.strip_prefix(" -")?.get(..1)).collect::<String>(),
        "abcefghijlmnpsu"
    );
    assert!(help.ends_with("--help\n"));
    assert_eq!(jobstats("--usage").ok().out, help);
}

#[test]
fn long_help_and_version() {
    let help = jobstats("--help").ok().out;
    assert_fits(&help, 100, 90);
    assert_says(&help, &["-n, --last N", "--failed-tasks", "csv, tsv, ssv", "mem_eff"]);
    assert_eq!(jobstats("--version").ok().out, format!("jobstats {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_manual_names_every_column_and_key() {
    let manual = committed("man/jobstats.1");
    let columns = jobstats("--columns x").fails(2);
    let columns = columns
        .split("there are ")
        .nth(1)
        .unwrap()
        .split(" (")
        .next()
        .unwrap()
        .split(", ")
        .map(str::to_owned);
    let views = [
        jobstats("--demo"),
        jobstats("--demo --explain"),
        jobstats("--demo --summary"),
        on_fixture("pbs/torque.qstat", "--active"),
    ];
    let keys = views
        .into_iter()
        .flat_map(|view| view.rows()[0].as_object().unwrap().keys().cloned().collect::<Vec<_>>());
    for name in columns.chain(keys) {
        assert!(manual.contains(&name), "{name}");
    }
}

#[test]
fn install_docs_writes_four_files_and_says_what_is_left_to_do() {
    let prefix = Folder::new();
    let report = jobstats("--install-docs").arg(prefix.path()).ok().out;
    for (_, path, installed) in GENERATED {
        assert_eq!(fs::read_to_string(prefix.path().join(installed)).unwrap(), committed(path));
        assert_says(&report, &[&format!("wrote {}", prefix.path().join(installed).display())]);
    }
    assert_says(&report, &["export MANPATH=", "fpath=(", "~/.bashrc", "config.fish"]);
    assert!(
        !jobstats("--install-docs")
            .arg(prefix.path())
            .env("PATH", prefix.path().join("bin"))
            .ok()
            .out
            .contains("MANPATH")
    );
    assert_says(&jobstats("--install-docs /dev/null/x").fails(1), &["cannot write", "~/.local"]);
}
