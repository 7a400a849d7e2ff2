//! Logs that were joined, numbered, copied or cut in ways that could lose or double jobs.

use std::io::Read;
use std::process::Stdio;

use crate::support::*;

#[test]
fn a_log_joined_newest_first_gives_its_last_jobs_and_says_so() {
    for (newer, older) in [(3001..=6000, 1..=3000), (5991..=6000, 1..=5990), (101..=6000, 1..=10)] {
        let (folder, text) = (Folder::new(), log(newer) + &log(older));
        let file = folder.write("joined", &text);
        for question in ["-n 3", "-n 3 -b 2025-03-07"] {
            for run in [on_text(&text, question), jobstats(question).arg("--file").arg(&file)] {
                let done = run.arg("--json").ok();
                assert_eq!(done.ids(), "5998 5999 6000");
                assert_says(&done.err, &["is out of order"]);
            }
        }
    }
}

#[test]
fn logs_may_be_numbered_upward() {
    let folder = Folder::new();
    for (name, ids) in
        [("accounting.1", 1..=2), ("accounting.2", 3..=4), ("accounting.10", 5..=6), ("accounting", 7..=7)]
    {
        folder.write(name, log(ids));
    }
    assert_eq!(jobstats("-n 4 --file .").inside(&folder).ids(), "4 5 6 7");
    assert_eq!(jobstats("-a --file .").inside(&folder).ids(), "1 2 3 4 5 6 7");
}

#[test]
fn a_log_beside_its_packed_copy_counts_once() {
    let folder = Folder::new();
    // More than are remembered, to notice a record that is repeated.
    let older = log(1..=34_000);
    folder.write("accounting.0.gz", gzip(&older));
    folder.write("accounting.0", older);
    folder.write("accounting", log(34_001..=34_002));
    assert_eq!(jobstats("--by user --file .").inside(&folder).rows()[0]["jobs"], 34_002);
}

#[test]
fn a_log_that_is_cut_or_rotated_during_the_read_is_an_error() {
    let cut = |folder: &Folder| drop(folder.write("accounting", ""));
    let rotate = |folder: &Folder| {
        std::fs::rename(folder.path().join("accounting"), folder.path().join("accounting.0")).unwrap();
        folder.write("accounting", log(1..=1));
    };
    for (file, change) in [("accounting", &cut as &dyn Fn(&Folder)), (".", &rotate)] {
        let folder = Folder::new();
        folder.write("accounting", log(1..=8000));
        let mut run = jobstats("-a -i csv --file").arg(file).inside(&folder);
        let mut child = run.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It has begun, and cannot end until its output is taken.
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        change(&folder);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_says(&String::from_utf8_lossy(&output.stderr), &["cut short or rotated while it was read"]);
    }
}

#[test]
fn an_array_is_never_cut_off_in_silence() {
    let (folder, later) = (Folder::new(), START + 40 * 86_400);
    let failed = Record { task: 1, status: 1, ..RECORD }.line();
    let between = log(2..=6000);
    let last = Record { task: 2, end: later, ..RECORD }.line();
    let done = jobstats("1 --failed-tasks --file")
        .arg(folder.write("log", [&*failed, &between, &last].concat()))
        .done();
    assert_eq!(done.status, 1);
    assert_says(&done.err, &["some tasks of array 1 ended over 30 days before", "would be incomplete"]);

    let held = last.replace(&format!(":{}:", later - 3030), &format!(":{}:", START - 3030));
    assert_eq!(on_text(failed + &between + &held, "1 --failed-tasks").ok().out, "1\n");
}

#[test]
fn logs_that_are_named_one_by_one_are_read_only_as_far_back_as_needed() {
    let folder = Folder::new();
    let mut run = jobstats("-n 1 --json --verbose");
    for (name, ids) in [("accounting.1", 1..=2), ("accounting", 5..=6), ("accounting.0", 3..=4)] {
        run = run.arg("--file").arg(folder.write(name, log(ids)));
    }
    let done = run.ok();
    assert_eq!((done.ids().as_str(), done.err.matches("as an accounting log").count()), ("6", 1));
}
