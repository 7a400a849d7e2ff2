use crate::support::*;

#[test]
fn each_distinct_ending_gets_one_line_in_the_schedulers_terms() {
    let lines = on_fixture("cases/slurm-endings.txt", "").ok().err;
    assert_eq!(lines.lines().count(), 9, "{lines}");
    assert_says(
        &lines,
        &[
            "TIME (1 job, 121): ran out of time; ask for more with --time",
            "137 (1 job, 125): likely ran out of memory",
            "--mem",
            "a step failed",
        ],
    );
    assert_says(
        &on_fixture("gridengine/accounting", "-a").ok().err,
        &["1 (3 jobs, last 14.4)", "h_vmem", "h_rt", "(failed 26)", "SIGBUS"],
    );
    assert_says(&on_fixture("demo/accounting", "-j 3107563").ok().err, &["look for a hang before raising h_rt"]);
    assert_says(
        &on_fixture("cases/torque.log", "").ok().err,
        &["-11 (1 job, 302): ran out of time", "-l walltime", "SIGTERM"],
    );
    assert_says(&on_fixture("slurm/parsable.txt", "-a").ok().err, &["exited with 9, or with 137, which is SIGKILL"]);
    assert_says(&on_fixture("cases/slurm-doubtful-usage.txt", "").ok().err, &["EFF over 105% (1 job, 154)"]);
}

#[test]
fn exports_and_quiet_leave_the_lines_out() {
    for arguments in ["--quiet", "-i csv", "--json"] {
        assert_eq!(on_fixture("cases/slurm-endings.txt", arguments).ok().err, "");
    }
}

#[test]
fn status_0_always_means_success() {
    for file in [
        "slurm/parsable.txt",
        "slurm/sacct-22.05.json",
        "gridengine/accounting",
        "cases/torque.log",
        "demo/accounting",
    ] {
        assert!(
            on_fixture(file, "-a")
                .rows()
                .iter()
                .all(|job| (job["exit_status"] == 0) == (job["outcome"] == "success")),
            "{file}"
        );
    }
    assert_eq!(
        on_fixture("cases/slurm-endings.txt", "-i csv --columns status").ok().out,
        "STATUS\nTIME\nOOM\nNODE\nCANCEL\n137\n139\nEVICT\n127\n0\n"
    );
}

#[test]
fn one_code_is_explained_without_a_scheduler() {
    for (code, words) in [
        ("0", &["succeeded"][..]),
        ("1", &["general error"]),
        ("2", &["argument"]),
        ("126", &["could not be executed"]),
        ("127", &["not found"]),
        ("255", &["fatal"]),
        ("132", &["SIGILL", "newer CPU"]),
        ("137", &["SIGKILL", "h_vmem", "--mem"]),
        ("271", &["SIGTERM"]),
        ("0:9", &["SIGKILL"]),
        ("9:0", &["137"]),
        ("11:0", &["segmentation fault"]),
        ("0:125", &["out of memory"]),
        ("0:0", &["state"]),
        ("-11", &["Torque: The job ran out of time", "PBS Pro: The job was rerun"]),
        ("-29", &["ran out of time"]),
        ("SIGBUS", &["135"]),
        ("segv", &["139"]),
        ("TIMEOUT", &["out of time"]),
        ("OOM", &["out of memory"]),
        ("NODE_FAIL", &["node failed"]),
        ("failed:26", &["output"]),
        ("37", &["Grid Engine's failed 37"]),
    ] {
        assert_says(&jobstats("--exit-code").arg(code).ok().out, words);
    }
    assert!((129..=159).all(|status| jobstats(&format!("--exit-code {status}")).ok().out.contains("killed by SIG")));
    assert_eq!(jobstats("--exit-code OOM --scheduler slurm").rows()[0]["action"], "ask for more with --mem");
}
