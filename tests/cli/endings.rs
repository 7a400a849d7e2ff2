use crate::support::*;

#[test]
fn the_list_under_the_table_is_short_and_ends_with_what_to_type() {
    for file in ["cases/slurm-endings.txt", "gridengine/accounting", "captures/pbs/accounting", "demo/accounting"] {
        let list = on_fixture(file, "-a --fit").env("COLUMNS", "80").ok().err;
        let (lines, command) = list.split_once("To see why: jobstats ").unwrap();
        assert_fits(lines, 80, 5);
        assert_eq!(jobstats(command).rows().len(), 1);
    }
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

#[test]
fn a_status_in_the_table_is_in_its_jobs_report() {
    for file in ["cases/slurm-endings.txt", "cases/gridengine-endings.accounting", "cases/torque.log"] {
        let table = on_fixture(file, "-i csv --columns id,status").ok().out;
        let last_attempts: std::collections::BTreeMap<_, _> =
            table.lines().skip(1).filter_map(|row| row.split_once(',')).collect();
        for (id, status) in last_attempts {
            assert_says(&on_fixture(file, id).ok().out, &[&format!("Status {status}")]);
        }
    }
}
