//! `--rerun` among other jobs: later runs of the same work, the jobs that depend on a failed one, and filters.

use crate::rerun_site::*;
use crate::support::*;

const SUBMIT: &str = "sbatch job.sh";

#[test]
fn work_that_a_later_job_has_taken_on_is_skipped_and_named() {
    let site = Site::slurm("fit $1");
    site.array(9, &["FAILED", "FAILED", "TIMEOUT", "FAILED"], "sbatch -a 1-4 job.sh liver");
    site.array(20, &["COMPLETED"; 4], "sbatch -a 1-4 job.sh brain");
    site.array(21, &["COMPLETED"], "sbatch --array=1 job.sh liver");
    site.job("22_2", "PENDING", "sbatch --array=2 job.sh liver").waiting("22_2", "job.sh", "");
    site.job("23_3", "OUT_OF_MEMORY", "sbatch --time=02:00:00 --array=3 job.sh liver");
    assert_screen("rerun_after_reruns", &site.screen("9 --rerun"));
    assert_eq!(
        site.reruns("9"),
        "<--array=4> <job.sh> <liver>\n<--time=02:00:00> <--mem=4G> <--array=3> <job.sh> <liver>"
    );
}

#[test]
fn a_later_job_of_other_work_is_no_rerun() {
    for (subfolder, command) in
        [("/other", SUBMIT), ("", "sbatch other/job.sh"), ("", "sbatch --export=ALL,S=b job.sh")]
    {
        let site = Site::slurm("");
        site.write("other/job.sh", "").job("9", "FAILED", "sbatch --export=ALL,S=a job.sh");
        site.job_in(
            subfolder,
            "job.sh",
            "20",
            "COMPLETED",
            &command.replace("sbatch job.sh", "sbatch --export=ALL,S=a job.sh"),
        );
        assert_eq!(site.reruns("9"), "<--export=ALL,S=a> <job.sh>");
    }
    let site = Site::slurm("fit $SAMPLE");
    site.job("9", "FAILED", SUBMIT).job("20", "COMPLETED", SUBMIT);
    for (later, expected) in [("brain", "<job.sh> SAMPLE=liver"), ("liver", "")] {
        let kept =
            |id, value| format!("Environment used for {id}\n---\nSAMPLE={value}\nPATH={}\n", site.0.path().display());
        site.0.write("kept-variables", kept(9, "liver") + &kept(20, later));
        assert_eq!(site.reruns("9"), expected);
    }
}

#[test]
fn nothing_is_ready_unless_the_later_jobs_can_be_ruled_out() {
    let site = Site::slurm("fit $1");
    site.job("9", "FAILED", "sbatch job.sh a").waiting("20", "job.sh", "");
    site.holds_back("9", "job 20 may already be its rerun");
    site.0.write("squeue.sh", "echo 'squeue: error: the controller is down' >&2; exit 1");
    site.holds_back("9", "could not be checked for a rerun");
}

#[test]
fn a_chain_is_revived_in_order() {
    let site = Site::slurm("");
    site.job_in("", "first", "9", "TIMEOUT", "sbatch -J first job.sh");
    site.job_in("", "second", "10", "CANCELLED", "sbatch -J second -d afterok:9 job.sh");
    site.job_in("", "third", "11", "CANCELLED", "sbatch -J third -d afterok:10,singleton job.sh");
    site.waiting("12", "fourth", "afterok:9(failed),afterany:5(unfulfilled)");
    site.waiting("13", "fifth", "afterok:9(failed),afterok:4(failed)");
    assert_screen("rerun_chain", &site.screen("9 --rerun"));
    assert_eq!(
        site.reruns("9"),
        "<--parsable> <-J> <first> <--time=02:00:00> <job.sh>\n\
         <--parsable> <-J> <second> <--dependency=afterok:100> <job.sh>\n\
         <-J> <third> <--dependency=afterok:100,singleton> <job.sh>\n\
         scontrol update JobId=12 Dependency=afterok:100,afterany:5"
    );
    site.holds_back("10", "it depends on job 9");
    site.write_now("slurm-9.out", "").write("job.sh", "#!/bin/sh\nfit $SAMPLE");
    site.holds_back("9", "it depends on job 9");
}

#[test]
fn a_job_that_waits_for_an_array_waits_for_all_that_is_left_of_it() {
    let site = Site::slurm("fit $SLURM_ARRAY_TASK_COUNT");
    site.array(9, &["FAILED", "COMPLETED", "FAILED"], "sbatch -a 1-3 job.sh").waiting(
        "12",
        "merge",
        "afterok:9_*(failed)",
    );
    assert_says(&site.reruns("9"), &["scontrol update JobId=12 Dependency=afterok:100_1:100_3"]);
    assert!(!site.reruns("9.1").contains("update"));
}

#[test]
fn commands_share_their_arrays_throttle() {
    let site = Site::slurm("");
    site.array(9, &["FAILED", "TIMEOUT"], "sbatch -a 1-2%1 job.sh");
    assert_eq!(
        site.reruns("9"),
        "<--parsable> <--array=1%1> <job.sh>\n<--time=02:00:00> <--array=2%1> <--dependency=afterany:100> <job.sh>"
    );
    let task = |task| gridengine_record(Record { task, status: task % 2, ..RECORD }, Some("qsub -t 1-5 -tc 1 job.sh"));
    assert_eq!(
        Site::gridengine("", &(1..=5).map(task).collect::<String>()).reruns("1"),
        "<-terse> <-tc> <1> <-t> <1-5> <-h> <job.sh>\nqdel 100.2 100.4\nqrls 100"
    );
}

#[test]
fn filters_choose_the_jobs_and_one_that_cannot_be_rebuilt_stops_no_other() {
    let site = Site::slurm("fit $1");
    site.job("1", "FAILED", "sbatch job.sh a").job("2", "TIMEOUT", "sbatch job.sh b").job(
        "3",
        "FAILED",
        "sbatch gone.sh",
    );
    site.job("4", "FAILED", "srun fit").job("5", "CANCELLED by 0", "sbatch job.sh c").job(
        "6",
        "COMPLETED",
        "sbatch job.sh d",
    );
    site.job("7", "FAILED", "sbatch job.sh e").job("8", "COMPLETED", "sbatch job.sh e").job(
        "9",
        "FAILED",
        "sbatch job.sh a",
    );
    assert_screen("rerun_by_filter", &site.screen("-f -b 2025-01-01 --rerun"));
    assert_eq!(site.reruns("-f -b 2025-01-01"), "<job.sh> <a>\n<--time=02:00:00> <job.sh> <b>");
    assert_eq!(site.reruns("-a --state timeout"), "<--time=02:00:00> <job.sh> <b>");
    assert_eq!(site.reruns("-f"), "");
}

#[test]
fn a_job_that_needs_two_failures_is_revived_with_the_second() {
    let site = Site::slurm("");
    site.job_in("", "left", "8", "FAILED", "sbatch -J left job.sh");
    site.job_in("", "right", "9", "FAILED", "sbatch -J right job.sh");
    site.waiting("12", "merge", "afterok:8(unfulfilled),afterok:9(failed)");
    assert!(!site.reruns("9").contains("update"));
    site.job_in("", "left", "20", "COMPLETED", "sbatch -J left job.sh");
    assert_says(&site.reruns("9"), &["scontrol update JobId=12 Dependency=afterok:100"]);
}

#[test]
fn a_job_that_the_failed_one_submitted_is_left_to_its_rerun() {
    let site = Site::slurm("sbatch -d afterok:$SLURM_JOB_ID child.sh");
    site.job("9", "FAILED", SUBMIT);
    let queue = format!(
        "JobArrayID|UserName|State|SubmitTime|Dependency|Name\n12|{}|PENDING|{}|afterok:9(failed)|child\n",
        me(),
        START + 9
    );
    site.0.write("queue", queue);
    assert_says(&site.ask("9 --rerun").ok().out, &["Job 9 submitted it"]);
    assert!(!site.reruns("9").contains("update"));
}
