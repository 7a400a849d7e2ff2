//! Accounting logs: dialects, rotation, damage, and records that belong together.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

fn in_file(content: impl AsRef<[u8]>, arguments: &str) -> Done {
    let folder = Folder::new();
    jobstats(arguments).arg("--file").arg(folder.write("log", content)).done()
}

#[test]
fn qacct_gives_what_the_accounting_file_gives() {
    let (from_file, from_qacct) =
        (on_fixture("gridengine/accounting", "-a").rows(), on_fixture("gridengine/qacct.txt", "-a").rows());
    assert_eq!((from_file.len(), from_qacct.len()), (37, 37));
    for (file, qacct) in from_file.iter().zip(&from_qacct) {
        for key in ["id", "task", "name", "outcome", "exit_status", "ended", "duration_s", "cores"] {
            assert_eq!(file[key], qacct[key], "{key} of {file}");
        }
        for key in ["mem_used_bytes", "cpu_s"] {
            let (exact, rounded) = (file[key].as_f64().unwrap_or(0.0), qacct[key].as_f64().unwrap_or(0.0));
            assert!((exact - rounded).abs() <= 0.002 + exact * 0.001, "{key} of {qacct}");
        }
    }
    assert_says(&on_fixture("cases/univa.qacct", "-g").fails(1), &["-g", "category"]);
}

#[test]
fn both_layouts_of_json_lines_are_read() {
    for group in ["usage", "eusage"] {
        let line = json!({
            "job_number": 7, "task_number": 2, "job_name": "a b", "owner": "abc123", "qname": "all.q", "hostname": "n1", "slots": 2, "granted_pe": "smp",
            "submission_time": (START - 700) * 1_000_000, "start_time": (START - 600) * 1_000_000, "end_time": START * 1_000_000 + 9,
            "category": "-scope global -hard -l h_rt=900,h_vmem=2G -soft -l gpu=1", "failed": 100, "exit_status": 137, "deleted_by": "root@head",
            "usage": { "rusage": { "ru_wallclock": 600, "ru_maxrss": 1024 }, group: { "wallclock": 601.5, "cpu": 300.0, "maxrss": GIB } },
        });
        let expected = json!({
            "task": 2, "name": "a b", "ended": "2025-03-03T11:06:40+00:00", "duration_s": 600, "cpu_efficiency": 0.25, "mem_used_bytes": GIB,
            "mem_requested_bytes": 4 * GIB, "gpus": 0, "outcome": "cancelled",
        });
        assert_has(&in_file(format!("{line}\n"), "-u abc123 --json").rows()[0], expected);
    }
}

#[test]
fn sge_6_0_has_two_fields_fewer() {
    assert_eq!(on_text(log(1..=2).replace(":0:0\n", "\n"), "").ids(), "1 2");
}

#[test]
fn rotated_logs_are_opened_only_as_far_back_as_needed() {
    let cell = Folder::new();
    let day = |first: u64| {
        (first..first + 30)
            .map(|id| Record { id, end: START + id * 2880, ..RECORD }.line())
            .collect::<String>()
    };
    cell.write("default/common/accounting", day(200));
    cell.write("default/common/accounting.0.gz", gzip(day(170)));
    cell.write("default/common/accounting.2.gz", gzip(day(140)));
    cell.write("default/common/accounting.10.gz", b"\x1f\x8bbroken");
    let run = |arguments| {
        jobstats(arguments)
            .arg("-uabc123")
            .arg("--verbose")
            .arg("--json")
            .env("SGE_ROOT", cell.path())
            .ok()
    };
    for (arguments, count, files) in
        [("-n 30", 30, 1), ("-n 90", 90, 3), ("-a", 90, 3), ("-a -b 9/3/25", 62, 3), ("-a -b 11/3/25", 2, 1)]
    {
        let done = run(arguments);
        let opened: BTreeSet<_> = done.err.lines().filter(|line| line.contains("as an accounting log")).collect();
        assert_eq!((done.rows().len(), opened.len()), (count, files), "{arguments}");
        assert_eq!(done.err.contains("accounting.10.gz"), matches!(arguments, "-a" | "-n 90"));
        assert!(done.rows().is_sorted_by_key(|job| job["id"].to_string()));
    }
}

#[test]
fn a_long_log_is_read_whole_in_either_direction() {
    let records = log(1..=30_000).replacen("abc123", "early", 3);
    assert_eq!(in_file(&records, "-u early --json").ids(), "1 2 3");
    assert_eq!(in_file(&records, "-j 4 --json").ids(), "4");
    let all = in_file(&records, "-a -i csv --columns id").out;
    assert!(all.lines().skip(1).map(|id| id.parse::<u64>().unwrap()).eq(1..=30_000));
}

#[test]
fn tasks_recorded_long_before_their_job_are_folded_in() {
    let master = Record {
        id: 99_999,
        slots: 4,
        environment: "fill_up",
        wall: 400_000,
        cpu: 400_000,
        end: START + 400_000,
        ..RECORD
    };
    let task = Record {
        parallel_task: "1.ddy2",
        host: "ddy2",
        wall: 100,
        cpu: 300,
        end: START + 200,
        ..master
    };
    let records = task.line() + &log(4..=6000) + &master.line();
    for arguments in ["-n 1", "-j 99999", "-a"] {
        assert_has(
            in_file(&records, &format!("{arguments} --json")).rows().last().unwrap(),
            json!({ "cpu_s": 400_300.0, "nodes": 2, "mem_used_bytes": 6 * GIB }),
        );
    }
    assert_says(&on_text(task.line(), "").ok().err, &["no row for 1 parallel task"]);
}

#[test]
fn damage_costs_only_its_own_record_and_is_reported_once() {
    let whole = log(2..=2);
    let overlong = format!("{}\n", whole.trim_end().replace("job", &"x".repeat(5 << 20)));
    for broken in [
        format!("{}\n", &whole[..80]),
        whole.replace(":sge:0:", ":sge:0:x"),
        whole[..150].to_owned() + &whole,
        "\0\0\0\n".into(),
        overlong,
    ] {
        let records = log(1..=1) + &broken + &log(3..=3);
        for done in [
            in_file(&records, "--json"),
            in_file(&records, "-a --json --quiet"),
            on_text(&records, "--json").ok(),
        ] {
            assert_eq!(done.ids(), "1 3");
            assert_eq!(done.err.lines().count(), 1, "{}", done.err);
            assert_says(&done.err, &["skipped 1 damaged record", "line 2"]);
        }
    }
}

#[test]
fn a_log_cut_anywhere_gives_no_wrong_row() {
    for name in ["cases/gridengine-wrapped-ids.accounting", "cases/univa.accounting", "cases/torque.log"] {
        let (bytes, whole) = (std::fs::read(fixture(name)).unwrap(), on_fixture(name, "").rows());
        for end in (1..bytes.len()).step_by(5) {
            let done = on_text(&bytes[..end], "--json").done();
            assert!(
                done.status == 1 || done.rows().iter().all(|row| whole.contains(row)),
                "{name} cut at {end}: {}",
                done.out
            );
        }
    }
}

#[test]
fn a_cut_gzip_file_gives_what_came_before() {
    let packed = gzip(log(1..=5000));
    let done = in_file(&packed[..packed.len() / 2], "-a --json");
    assert!((1000..5000).contains(&done.rows().len()));
    assert_says(&done.err, &["skipped"]);
}

#[test]
fn an_attempt_recorded_twice_is_one_row() {
    assert_eq!(on_text(log(1..=3).repeat(2), "").ids(), "1 2 3");
    assert_eq!(on_text(read("cases/torque.log").repeat(2), "-a").rows().len(), 5);
}

#[test]
fn an_old_job_with_the_number_is_told_by_time_as_well_as_owner() {
    let records = [(1, START), (2, START + 40 * 86_400), (3, START + 60 * 86_400)]
        .map(|(task, end)| Record { task, end, ..RECORD }.line())
        .concat();
    assert_eq!(on_text(&records, "-j 1").ids(), "1.2 1.3");
    assert_eq!(on_text(&records, "-j 1 -a").ids(), "1.1 1.2 1.3");
    assert_says(&on_text(&records, "-j 1.1").fails(1), &["no such job"]);
}

#[test]
fn pbs_deletions_and_reruns_are_understood_across_days() {
    let (days, torque) = (Folder::new(), read("cases/torque.log"));
    days.write(
        "20250305",
        torque.lines().take(2).collect::<Vec<_>>().join("\n")
            + "\n03/05/2025 23:59:59;D;304.head;requestor=root@head\n",
    );
    days.write("20250306", torque.lines().skip(2).collect::<Vec<_>>().join("\n") + "\n");
    let jobs = jobstats("-u abc123 --explain --file").arg(days.path()).rows();
    assert_eq!(jobs.len(), 5);
    assert_has(&jobs[3], json!({ "id": "304", "outcome": "cancelled", "cancelled_by": "root@head" }));

    let ended = read("cases/openpbs.log").lines().next().unwrap().to_owned();
    let rerun = ended
        .replace(";E;", ";R;")
        .replace("Exit_status=0", "Exit_status=-14")
        .replace("start=1741239897", "start=1741239840");
    let attempts = on_text(format!("{rerun}\n{ended}\n"), "-j 311").rows();
    assert_eq!([&attempts[0]["outcome"], &attempts[1]["outcome"]], ["requeued", "success"]);
}

#[test]
fn several_files_are_merged_by_end_time() {
    let folder = Folder::new();
    let (odd, even) = (folder.write("odd", log(1..=1) + &log(3..=3)), folder.write("even.gz", gzip(log(2..=4))));
    assert_eq!(jobstats("-n 3 --file").arg(&even).arg("--file").arg(&odd).ids(), "2 3 4");
    folder.write("notes.txt", "nothing here");
    let done = jobstats("--json --file").arg(folder.path()).ok();
    assert_eq!(done.ids(), "1 2 3 4");
    assert_says(&done.err, &["notes.txt"]);
}

#[test]
fn a_late_record_at_the_very_end_hides_nothing() {
    let mut records = log(1..=1000);
    // The last block of 256 KiB then holds just the late record.
    records += &format!("#{}\n", " ".repeat(256 * 1024 - records.len()));
    records += &Record { id: 5000, end: START - 30 * 86_400, ..RECORD }.line();
    for (arguments, count) in [("-a -b 1/3/25 --json", 1000), ("-b 1/3/25 --json", 25)] {
        assert_eq!(in_file(&records, arguments).rows().len(), count);
    }
    assert_says(&in_file(log(1..=1) + "\0\0\0", "").err, &["skipped 1"]);
}

#[test]
fn deleting_a_pbs_array_cancels_only_the_tasks_that_it_ended() {
    let task = read("cases/openpbs.log")
        .lines()
        .nth(2)
        .unwrap()
        .replace("Exit_status=1", "Exit_status=271");
    let outcome = |time| {
        on_text(format!("03/06/2025 {time};D;313[].head;requestor=abc123@login1\n{task}\n"), "").rows()[0]["outcome"]
            .clone()
    };
    assert_eq!([outcome("09:48:40"), outcome("20:00:00")], ["cancelled", "killed"]);
}
