use serde_json::json;

use crate::support::*;

/// `row` is State|ExitCode|Elapsed|AllocTRES|TotalCPU, for a job of two hours at most; each of `steps` is
/// name|State|ExitCode|TRESUsageInTot|NNodes.
fn slurm(row: &str, steps: &[&str]) -> String {
    let step = |step: &&str| {
        let [name, state, code, usage, nodes] = step.split('|').collect::<Vec<_>>()[..] else {
            panic!("{step}")
        };
        format!("5.{name}|{name}|||{state}|{code}||||{usage}|{nodes}\n")
    };
    let text = format!(
        "JobID|JobName|User|Timelimit|State|ExitCode|Elapsed|AllocTRES|TotalCPU|TRESUsageInTot|NNodes\n5|fit|abc123|02:00:00|{row}||\n"
    );
    let report = on_text(text + &steps.iter().map(step).collect::<String>(), "5").ok().out;
    assert_fits(&report, 100, 40);
    report
}

const BATCH: &str = "batch|COMPLETED|0:0|mem=3G|1";

#[test]
fn the_verdict_comes_first_then_the_figures() {
    let report = jobstats("--demo 3107492").ok().out;
    assert!(report.starts_with("Job 3107492 (assemble) likely ran out of memory"));
    assert_says(
        &report,
        &[
            "32G against a limit of 32G",
            "waited 0:00:04",
            "Memory [####################] 100%",
            "3.64 of 4 cores",
            "#$ -l h_vmem=76G",
        ],
    );
    assert_eq!(report, jobstats("--demo -j 3107492 --explain").ok().out);
    assert_fits(&jobstats("--demo -a --explain").ok().out, 100, usize::MAX);
}

#[test]
fn a_success_that_hides_a_failed_step_is_exposed() {
    let report = slurm("COMPLETED|0:0|01:00:00|cpu=1,mem=4G|00:50:00", &[BATCH, "0|OUT_OF_MEMORY|0:125|mem=1G|1"]);
    assert_says(&report, &["exited with 0, but step 0 ran out of memory", "set -e", "#SBATCH --mem=8G"]);
    assert_says(
        &on_fixture("slurm/parsable.txt", "12").ok().out,
        &["step 0 (false) failed with exit status 1", "failed (1)"],
    );
}

#[test]
fn a_hang_is_told_from_a_slow_job() {
    assert_says(
        &slurm("TIMEOUT|0:0|02:00:10|cpu=1,mem=4G|00:02.000", &[BATCH]),
        &["seems to have hung", "more time is unlikely to help"],
    );
    let slow = slurm("TIMEOUT|0:0|02:00:00|cpu=1,mem=4G|01:58:00", &[BATCH]);
    assert_says(&slow, &["slow rather than stuck", "#SBATCH --time=04:00:00"]);
    let unmeasured = slurm("TIMEOUT|0:0|02:00:00|cpu=1,mem=4G|00:00:00", &[]);
    let on_the_gpu = slurm(
        "TIMEOUT|0:0|02:00:00|cpu=1,gres/gpu=1,mem=4G|00:02.000",
        &["batch|CANCELLED|0:15|gres/gpuutil=95,mem=1G|1"],
    );
    assert!(![slow, unmeasured, on_the_gpu].concat().contains("hung"));
}

#[test]
fn wasted_hardware_is_noticed() {
    assert_says(
        &slurm("COMPLETED|0:0|01:00:00|cpu=16,mem=4G|00:59:00", &[BATCH]),
        &["looks like serial code", "#SBATCH --cpus-per-task=1"],
    );
    assert_says(
        &slurm("COMPLETED|0:0|01:00:00|cpu=16,mem=4G,node=4|03:55:00", &[BATCH]),
        &["only one of its 4 nodes"],
    );
    assert!(
        !slurm("COMPLETED|0:0|01:00:00|cpu=16,mem=4G,node=4|03:55:00", &[BATCH, "0|COMPLETED|0:0|mem=1G|4"])
            .contains("only one")
    );
    let gpu = slurm(
        "COMPLETED|0:0|01:00:00|cpu=16,gres/gpu=1,mem=4G|00:59:00",
        &["batch|COMPLETED|0:0|gres/gpuutil=0,mem=3G|1"],
    );
    assert_says(&gpu, &["GPU was idle"]);
    assert!(!gpu.contains("cpus-per-task") && !gpu.contains("serial"));
}

#[test]
fn a_figure_that_cannot_be_trusted_says_so_and_shrinks_nothing() {
    for (row, steps, words) in [
        ("COMPLETED|0:0|00:10:59|cpu=4,mem=64G|09:42:05", &[BATCH][..], "more CPU than it was given"),
        ("COMPLETED|0:0|00:00:59|cpu=4,mem=64G|00:10.000", &[BATCH], "too short to show"),
        ("COMPLETED|0:0|01:30:00|cpu=4,mem=64G|00:00:00", &[], "CPU and memory was not recorded"),
    ] {
        let report = slurm(row, steps);
        assert_says(&report, &[words]);
        assert!(!report.contains("#SBATCH"), "{report}");
    }
}

#[test]
fn it_says_who_cancelled_and_admits_when_it_cannot_know() {
    assert_says(&slurm("CANCELLED by 0|0:0|00:10:00|cpu=1|00:00:00", &[]), &["cancelled by root, an administrator"]);
    assert_says(&slurm("CANCELLED by 4242|0:0|00:10:00|cpu=1|00:00:00", &[]), &["cancelled by uid 4242"]);
    assert_says(&on_fixture("cases/univa.accounting", "222").ok().out, &["by its owner, abc123@login1"]);
    assert_says(&on_fixture("gridengine/accounting", "26").ok().out, &["SIGKILL", "so a deletion is the likeliest"]);
}

#[test]
fn earlier_attempts_have_their_own_endings() {
    assert_says(
        &on_fixture("cases/slurm-ids.txt", "161").ok().out,
        &["Job 161 (align) succeeded", "Before that, 1 attempt", "Requeued"],
    );
    let reports = on_fixture("cases/slurm-ids.txt", "161").rows();
    assert_has(&reports[0]["earlier_attempts"][0], json!({ "outcome": "requeued", "mem_used_bytes": 2 * GIB }));
    assert_says(&on_fixture("cases/slurm-ids.txt", "179").ok().out, &["Job 170.9 "]);
}

#[test]
fn an_unfinished_job_is_explained_only_when_it_is_asked_for() {
    let text = "JobID|State\n5|FAILED\n6|RUNNING\n";
    assert_eq!(["--explain", "--explain -j 6"].map(|view| on_text(text, view).ids()), ["5", "6"]);
}
