use serde_json::Value;

use crate::lab::*;

const LAST_SCENARIO_JOB: u64 = 32;

#[rustfmt::skip]
const SCENARIO: &[Truth] = &[
    ("busy_1core", "success", (3.9, 5.0), SMALL, "succeeded"),
    ("smp2_uses1", "success", (3.9, 5.0), SMALL, "succeeded"),
    ("alloc_200M", "success", (0.0, 5.0), (200.0, 230.0), "succeeded"),
    ("exit_1", "error", IDLE, SMALL, "exit status 1"),
    ("exit_2", "error", IDLE, SMALL, "exit status 2"),
    ("exit_126", "error", IDLE, SMALL, "ermission"),
    ("exit_127", "error", IDLE, SMALL, "not found"),
    ("sigbus", "killed", IDLE, SMALL, "killed by SIGBUS"),
    ("child_sigbus", "killed", IDLE, SMALL, "crashed with a bus error"),
    ("h_rt_kill", "timeout", IDLE, SMALL, "likely ran out of time"),
    ("h_vmem_malloc", "error", IDLE, SMALL, "memory"),
    ("h_vmem_kill", "out_of_memory", (0.0, 10.0), (300.0, 680.0), "likely ran out of memory"),
    ("array", "error success success success success success", IDLE, SMALL, "5 succeeded, 1 failed"),
    ("rescheduled", "requeued success", IDLE, SMALL, "Requeued (99)"),
    ("qdel_running", "killed", IDLE, SMALL, "deleted it"),
    ("bad_output", "launch_failure", IDLE, SMALL, "could not open its output"),
    ("bad_cwd", "launch_failure", IDLE, SMALL, "could not enter its working folder"),
    ("exit_100", "error", IDLE, SMALL, "exited with 100"),
    ("tight_pe", "success", (7.9, 10.0), SMALL, "succeeded"),
];

#[rustfmt::skip]
const PLAIN_SUCCESSES: [&str; 12] = [
    "success", "gpu", "highmem", "lower_case_1g", "upper_case_1G", "colon_in_category", "comma,semi;pipe|", "quote\"d", "=1+1", "no_requests", "exclusive",
    "long_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
];

fn assert_scenario(lab: &Lab) -> Vec<Value> {
    let all = lab.json("-a");
    let jobs: Vec<_> = all
        .iter()
        .filter(|job| job["id"].as_str().unwrap().parse::<u64>().unwrap() <= LAST_SCENARIO_JOB)
        .cloned()
        .collect();
    let truths: Vec<_> = SCENARIO
        .iter()
        .copied()
        .chain(PLAIN_SUCCESSES.map(|name| (name, "success", IDLE, SMALL, "succeeded")))
        .collect();
    assert_truths(lab, &jobs, &truths);
    jobs
}

#[test]
fn every_scenario_job_has_the_right_outcome_usage_and_verdict() {
    let lab = Lab::gridengine();
    let jobs = assert_scenario(&lab);
    assert_eq!(lab.json("").len(), 25);
    assert_eq!(named(&jobs, "gpu")[0]["mem_requested_bytes"], 60u64 << 30);
    assert_eq!(named(&lab.json("-m"), "highmem").len(), 1);
}

#[test]
fn qacct_gives_the_same_where_the_file_cannot_be_found() {
    let lab = Lab::gridengine();
    // qacct itself is still told where the cell is.
    lab.sh("mkdir -p wrappers; printf '#!/bin/sh\nSGE_ROOT=%s exec /usr/bin/qacct \"$@\"\n' \"$SGE_ROOT\" >wrappers/qacct; chmod +x wrappers/qacct");
    let (status, out, err) =
        run(&mut lab.shell("SGE_ROOT=/nowhere PATH=$PWD/wrappers:$PATH jobstats -a --json --verbose"));
    assert_eq!(status, 0, "{err}");
    assert_says(&err, &["running qacct -o abc123 -j"]);
    let jobs: Vec<Value> = serde_json::from_str(&out).unwrap();
    for (name, outcomes, cpu, memory, _) in SCENARIO {
        let job = named(&jobs, name)[0];
        assert!(
            outcomes.contains(job["outcome"].as_str().unwrap())
                && named(&jobs, name).len() == outcomes.split(' ').count(),
            "{job}"
        );
        assert!((cpu.0..=cpu.1).contains(&job["cpu_s"].as_f64().unwrap_or(0.0)), "{job}");
        assert!((memory.0..=memory.1).contains(&(job["mem_used_bytes"].as_f64().unwrap_or(0.0) / MIB)), "{job}");
    }
}

#[test]
fn unfinished_jobs_are_shown_with_their_reasons() {
    let lab = Lab::gridengine();
    let running = lab.submit("-N runs -l h_rt=600,h_vmem=300G", "perl -e '$m = q(x); $m x= 100 << 20; sleep 600'");
    lab.active(&[("runs", "running", 1, "")]);
    let waiting = lab.submit("-N waits -l h_vmem=300G", "true");
    let held = lab.submit("-N paused -h", "true");
    let impossible = lab.submit("-N too_big -l h_vmem=900G", "true");
    lab.submit("-N too_wide -pe smp 64", "true");
    lab.submit("-N too_long -l h_rt=999:0:0", "true");
    lab.submit(&format!("-N follows -hold_jid {running}"), "true");
    let array = lab.submit("-N sweep -t 1-900 -tc 2", "[ $SGE_TASK_ID != 1 ] || exit 3; sleep 600");
    let broken = lab.submit("-N broken -o /no/such/folder/out", "true");
    lab.active(&[
        ("sweep", "running", 2, ""),
        ("sweep", "pending", 897, "as many tasks at once as it may"),
        ("waits", "pending", 1, "in use"),
        ("follows", "pending", 1, "depends on job"),
        ("paused", "held", 1, "on hold"),
        ("too_big", "held", 1, "h_vmem=900G"),
        ("too_wide", "held", 1, "64 slots"),
        ("too_long", "held", 1, "h_rt"),
        ("broken", "held", 1, "/no/such/folder/out"),
    ]);
    eventually("live usage", || {
        (named(&lab.json("--active"), "runs")[0]["mem_used_bytes"].as_f64() > Some(100.0 * MIB)).then_some(())
    });

    let table = lab.sh("jobstats --active");
    assert!(table.lines().all(|line| line.len() <= 120), "{table}");
    assert_says(
        &table,
        &[&format!("qrls {held}"), &format!("qmod -cj {broken}"), &format!("qdel {impossible}"), "qalter"],
    );
    assert!(lab.calls("--active") <= 4);
    assert_says(&lab.sh(&format!("jobstats {broken}")), &["is blocked", "qmod -cj"]);
    assert_says(&lab.sh(&format!("jobstats -j {waiting} 2>&1")), &["has not finished"]);
    eventually("the array's count", || {
        lab.sh(&format!("jobstats {array}"))
            .contains("900 tasks: 1 failed, 2 running, 897 waiting")
            .then_some(())
    });

    lab.sh(named(&lab.json("--active"), "paused")[0]["fix"].as_str().unwrap());
    assert_eq!(lab.finished(&held, 1)[0]["outcome"], "success");
    lab.sh("qdel -u abc123");
    eventually("the queue to empty", || lab.json("--active").is_empty().then_some(()));
}

#[test]
fn totals_by_user_are_those_of_qacct() {
    let lab = Lab::gridengine();
    let totals = lab.sh("qacct -o");
    let groups = lab.json("--all-users -a --by user");
    let rows: Vec<Vec<_>> = totals.lines().skip(2).map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows.len(), groups.len());
    for row in rows {
        let group = groups.iter().find(|group| group["key"] == row[0]).unwrap();
        let cpu: f64 = row[4].parse().unwrap();
        assert!((group["cpu_hours"].as_f64().unwrap() * 3600.0 - cpu).abs() < 0.05, "{group} {totals}");
    }
}
