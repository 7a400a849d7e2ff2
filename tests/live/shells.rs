//! What `--install-docs` wrote, used by the real man, bash, zsh and fish; and jobstats on a real terminal.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::lab::*;

/// A terminal whose user has installed jobstats in `~/.local`.
struct Terminal {
    home: TempDir,
    report: String,
}

impl Terminal {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        fs::create_dir_all(home.path().join(".local/bin")).unwrap();
        std::os::unix::fs::symlink(binary(), home.path().join(".local/bin/jobstats")).unwrap();
        fs::write(home.path().join("my ticket.txt"), "").unwrap();
        let mut terminal = Self { home, report: String::new() };
        terminal.report = succeed(
            terminal
                .command("jobstats")
                .arg("--install-docs")
                .arg(terminal.home.path().join(".local")),
        );
        terminal
    }

    fn command(&self, program: &str) -> Command {
        let (mut command, home) = (Command::new(program), self.home.path());
        command
            .env_clear()
            .env("HOME", home)
            .env("PATH", format!("{}/.local/bin:/usr/bin:/bin", home.display()))
            .current_dir(home);
        command.env("LANG", "C.UTF-8").env("SHELL", "/bin/sh").env("TMUX_TMPDIR", home);
        command
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        succeed(self.command("tmux").args(arguments))
    }

    fn open(&self, width: &str, program: &str) {
        self.tmux(&["new-session", "-d", "-x", width, "-y", "60", program]);
    }

    fn shows(&self, text: &str) -> String {
        eventually(text, || Some(self.tmux(&["capture-pane", "-p"])).filter(|screen| screen.contains(text)))
    }

    /// Types a command's start, presses Tab, and returns the line that the shell makes of it.
    fn complete(&self, typed: &str) -> String {
        self.tmux(&[
            "send-keys",
            &format!("jobstats {typed}"),
            "Tab",
            "C-a",
            "echo >line.new; echo ",
            "C-e",
            " >line.new; mv line.new line",
            "Enter",
        ]);
        let path = self.home.path().join("line");
        let line = eventually("the completed line", || fs::read_to_string(&path).ok());
        fs::remove_file(path).unwrap();
        line.trim().trim_end_matches(',').trim_start_matches("jobstats ").to_owned()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        run(self.command("tmux").arg("kill-server"));
    }
}

const COMPLETIONS: [(&str, &str); 9] = [
    ("--failed-t", "--failed-tasks"),
    ("-i t", "-i tsv"),
    ("--scheduler gr", "--scheduler gridengine"),
    ("--color=al", "--color=always"),
    ("-u nobod", "-u nobody"),
    ("--file my", "--file my ticket.txt"),
    ("--columns +wait,nod", "--columns +wait,nodes"),
    ("--succ", "--successful"),
    ("-g --highm", "-g --highm"),
];

#[test]
fn bash_completes() {
    let terminal = Terminal::new();
    fs::write(terminal.home.path().join(".bashrc"), ". /usr/share/bash-completion/bash_completion; PS1='ready> '")
        .unwrap();
    terminal.open("200", "bash");
    terminal.shows("ready>");
    COMPLETIONS
        .iter()
        .for_each(|(typed, expected)| assert_eq!(terminal.complete(typed), *expected));
}

#[test]
fn zsh_completes_given_the_line_that_it_was_told_to_add() {
    let terminal = Terminal::new();
    let line = terminal.report.lines().find_map(|line| line.split_once("~/.zshrc:")).unwrap().1;
    fs::write(terminal.home.path().join(".zshrc"), format!("{line}\nbindkey -e; PS1='ready> '")).unwrap();
    terminal.open("200", "zsh");
    terminal.shows("ready>");
    COMPLETIONS
        .iter()
        .for_each(|(typed, expected)| assert_eq!(terminal.complete(typed), *expected));
}

#[test]
fn fish_completes() {
    let terminal = Terminal::new();
    for (typed, expected) in COMPLETIONS {
        let offers = succeed(terminal.command("fish").args(["-c", &format!("complete -C 'jobstats {typed}'")]));
        let (before, _) = typed.rsplit_once(' ').unwrap_or_default();
        let offer = offers.split(['\t', '\n']).next().filter(|offer| !offer.is_empty());
        assert_eq!(offer.map_or(typed.into(), |offer| format!("{before} {offer}").trim().to_owned()), expected);
    }
}

#[test]
fn man_finds_the_page_and_it_is_well_formed() {
    let terminal = Terminal::new();
    let page = succeed(terminal.command("man").args(["-w", "jobstats"]));
    assert!(page.trim().ends_with(".local/share/man/man1/jobstats.1"), "{page}");
    assert_eq!(succeed(terminal.command("mandoc").args(["-Tlint", "-Wwarning", page.trim()])), "");
}

#[test]
fn a_terminal_gets_colour_and_the_configured_fit() {
    let terminal = Terminal::new();
    fs::create_dir_all(terminal.home.path().join(".config/jobstats")).unwrap();
    fs::write(terminal.home.path().join(".config/jobstats/config.toml"), "fit = true").unwrap();
    terminal.open("80", "jobstats --demo -n 8; echo finished; sleep 600");
    assert_eq!(
        terminal
            .shows("finished")
            .lines()
            .filter(|line| line.starts_with("| ") && line.ends_with(" |"))
            .count(),
        9
    );
    assert_says(&terminal.tmux(&["capture-pane", "-pe"]), &["\x1b[31m139"]);
}

#[test]
fn only_a_table_that_is_wider_than_the_terminal_gets_a_hint() {
    for (width, is_too_wide) in [("80", true), ("200", false)] {
        let terminal = Terminal::new();
        terminal.open(width, "jobstats --demo -n 2; echo finished; sleep 600");
        assert_eq!(terminal.shows("finished").contains("Add --fit"), is_too_wide);
    }
}

#[test]
fn slow_work_shows_progress_and_then_clears_it() {
    let terminal = Terminal::new();
    let slow =
        "(until [ -e go ]; do sleep 0.1; done; echo 'JobID|State') | jobstats --file -; echo finished; sleep 600";
    terminal.open("200", slow);
    terminal.shows("still reading");
    fs::write(terminal.home.path().join("go"), "").unwrap();
    assert!(!terminal.shows("\nfinished").contains("still reading"));
}

#[test]
fn the_personal_configuration_is_laid_over_the_sites_key_by_key() {
    let terminal = Terminal::new();
    let script = r#"mount -t tmpfs tmpfs /etc
        mkdir -p .config/jobstats
        printf '[exit_codes]\n1 = "the site on 1"\n139 = "the site on 139"' >/etc/jobstats.toml
        printf '[exit_codes]\n139 = "my own on 139"' >.config/jobstats/config.toml
        jobstats --demo -j 3107698,3107742 2>&1"#;
    let output = succeed(terminal.command("unshare").args(["--mount", "sh", "-ec", script]));
    assert_says(&output, &["the site on 1 ", "my own on 139"]);
}
