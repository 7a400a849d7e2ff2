//! Where a scheduler's record says less than it seems to, or something else.

use serde_json::json;

use crate::sites::*;
use crate::support::*;

const PBS_LOG: &str = "captures/pbs/accounting";
const PBS_JOBS: &str = "captures/pbs/finished.qstat";

fn outcomes(file: &str, id: &str) -> serde_json::Value {
    on_fixture(file, &format!("-j {id} --summary")).rows()[0]["outcomes"].clone()
}

#[test]
fn a_task_without_a_record_of_its_own_is_unknown() {
    for (file, id, expected) in [
        (PBS_JOBS, "106", json!({ "success": 2, "unknown": 8 })),
        (PBS_JOBS, "107", json!({ "unknown": 6 })),
        (PBS_JOBS, "27", json!({ "success": 3, "unknown": 1 })),
        (PBS_JOBS, "100", json!({ "cancelled": 3 })),
        ("captures/pbs/array-expired.qstat", "111", json!({ "running": 1, "unknown": 3 })),
        ("captures/pbs/array-no-history.qstat", "113", json!({ "running": 1, "unknown": 2 })),
        (
            "captures/pbs/array-in-progress.qstat",
            "73",
            json!({ "success": 1, "error": 1, "running": 1, "pending": 2, "unknown": 1 }),
        ),
    ] {
        assert_eq!(outcomes(file, id), expected, "{id}");
        let list = on_fixture(file, &format!("-j {id} --failed-tasks")).done();
        assert_eq!(list.status, i32::from(expected.get("unknown").is_some()), "{id}");
    }
    assert_has(
        &on_fixture(PBS_JOBS, "-j 27.3").rows()[0],
        json!({ "outcome": null, "started": null, "duration_s": null }),
    );
    assert_says(&on_fixture("captures/pbs/array-no-t.qstat", "24").fails(1), &["array 24 without its tasks", "-t"]);
}

#[test]
fn the_pbs_log_has_the_jobs_that_never_ran() {
    for (id, tasks) in [
        ("26", "2-8\n"),
        ("106", "3-10\n"),
        ("107", "2-6\n"),
        ("27", "3-4:2\n"),
        ("100", "1-3\n"),
        ("97", "10-11:2\n"),
    ] {
        assert_eq!(on_fixture(PBS_LOG, &format!("-j {id} --failed-tasks")).ok().out, tasks, "{id}");
    }
    assert_eq!(on_fixture(PBS_LOG, "-j 94").rows().len(), 22);
    let ended = &on_fixture(PBS_LOG, "-j 22").env("TZ", "Asia/Tokyo").rows()[0];
    assert_has(ended, json!({ "outcome": "cancelled", "started": null, "ended": "2026-12-26T01:58:27+09:00" }));
}

#[test]
fn filters_see_a_pbs_job_as_its_whole_story_leaves_it() {
    let all = on_fixture(PBS_LOG, "-a").rows();
    let (good, bad): (Vec<_>, Vec<_>) = all.iter().cloned().partition(|job| job["outcome"] == "success");
    assert_eq!(on_fixture(PBS_LOG, "-a -s -u abc123").rows(), good);
    assert_eq!(on_fixture(PBS_LOG, "-a -f -u abc123").rows(), bad);
    assert_eq!(on_fixture(PBS_LOG, "-n 9 -f").rows(), bad[bad.len() - 9..]);
}

#[test]
fn a_pbs_story_can_span_many_daily_logs() {
    let folder = Folder::new();
    let day = |date: &str| format!("{}/{}/{} 12:00:00", &date[4..6], &date[6..], &date[..4]);
    let job = |date: &str, id: u32| {
        let end = time::Date::parse(date, time::macros::format_description!("[year][month][day]"))
            .unwrap()
            .midnight()
            .assume_utc()
            .unix_timestamp()
            + 43_200;
        format!(
            "{};E;{id}.head;user=abc123 ctime={end} start={end} end={end} Exit_status=0 run_count=1\n",
            day(date)
        )
    };
    for (id, date) in (1..).zip(["20220101", "20240601", "20250101", "20250301", "20250320"]) {
        folder.write(date, job(date, id));
    }
    folder.write(
        "20250302",
        format!("{};Q;9.head;user=abc123 project=p jobname=stuck qtime=1740916800\n", day("20250302")),
    );
    folder.write("20250321", format!("{};D;9.head;requestor=abc123@login\n", day("20250321")));
    let ids = |arguments: &str| jobstats(arguments).arg("--file").arg(folder.path()).ids();
    assert_eq!(
        ["-n 1", "-n 3 -u abc123", "", "-j 2", "-j 9", "-b 2025-03-10"].map(ids),
        ["9", "4 5 9", "1 2 3 4 5 9", "2", "9", "5"]
    );
}

#[test]
fn a_variable_cannot_pass_for_an_attribute() {
    assert_has(&on_fixture(PBS_JOBS, "-j 38").rows()[0], json!({ "exit_status": 0 }));
    assert_eq!(on_fixture(PBS_JOBS, "-a").rows(), on_fixture("captures/pbs/finished.json", "-a").rows());
}

#[test]
fn openpbs_that_keeps_no_history_gives_no_list_of_tasks() {
    let jobs = fixture("captures/pbs/array-no-history.qstat");
    let site = pbs(
        OPENPBS,
        &format!(
            "case $* in -x*) echo 'qstat: PBS is not configured to maintain job history' >&2;; *) cat {jobs};; esac"
        ),
    );
    let done = on(&site, "-j 113 --failed-tasks").done();
    assert_eq!((done.status, done.out.as_str()), (1, "unknown\n"));
}

#[test]
fn a_complaint_with_no_answer_is_a_failure_and_one_beside_an_answer_is_not() {
    let complaint = "echo 'cannot reach the server' >&2";
    let site_with = |command: &str, script: &str| {
        let site = Folder::new();
        site.script(command, script);
        site
    };
    for site in [
        site_with("sacct", complaint),
        site_with("qacct", complaint),
        pbs(OPENPBS, complaint),
        pbs(TORQUE, complaint),
    ] {
        for view in ["-u abc123", "-j 5", "-u abc123 --summary"] {
            assert_says(&on(&site, view).fails(1), &["cannot reach the server"]);
        }
    }
    let site = site_with("sacct", &format!("{complaint}\n{}", read("scripted/sacct.sh")));
    site.write("rows", format!("JobID|User|State|Start|End\n5|abc123|COMPLETED|{START}|{START}\n"));
    let done = on(&site, "-u abc123 --json").ok();
    assert_eq!((done.ids().as_str(), done.err.as_str()), ("5", ""));

    let error = "<comunication_error><AN_status>11</AN_status><AN_text>unable to contact qmaster</AN_text></comunication_error>";
    for (script, words) in
        [(format!("echo '{error}'"), "unable to contact qmaster"), (complaint.into(), "cannot reach")]
    {
        assert_says(&on(&site_with("qstat", &script), "--active -u abc123 --scheduler gridengine").fails(1), &[words]);
    }
}

fn slurm_with(rows: &str) -> Folder {
    let site = Folder::new();
    site.write("rows", rows.replace("NOW", &START.to_string()));
    site.script("sacct", &read("scripted/sacct.sh"));
    site.script("squeue", &read("scripted/squeue.sh"));
    site.write("queue", "JobArrayID\n");
    site
}

#[test]
fn only_a_slurm_that_drops_128_is_suspected_of_it() {
    let site = slurm_with("JobID|User|State|ExitCode|Start|End\n5|abc123|FAILED|4:0|NOW|NOW\n");
    for (version, is_suspected) in [("slurm 24.11.5", true), ("slurm-wlm 25.11.0", false), ("who knows", true)] {
        site.write(
            "sacct.sh",
            format!("[ $1 != --version ] || {{ echo {version}; exit; }}\n{}", read("scripted/sacct.sh")),
        );
        assert_eq!(on(&site, "5").ok().out.contains("132"), is_suspected, "{version}");
    }
    assert!(
        !on_text("JobID|State|ExitCode\n5|FAILED|4:0\n6|FAILED|137:0\n", "5")
            .ok()
            .out
            .contains("132")
    );
    assert_says(
        &on_fixture("captures/slurm/exit-130-200-24.11.txt", "--explain").ok().out,
        &["130 as 2", "200 as 72"],
    );
}

#[test]
fn a_printed_command_names_the_cluster_of_its_job() {
    let site = slurm_with(
        "JobID|Cluster|User|State|Start|End\n5|east|abc123|FAILED|NOW|NOW\n5|west|abc123|COMPLETED|NOW|NOW\n",
    );
    site.write(
        "queue",
        "JobArrayID|UserName|State|Reason|Cluster\n8|abc123|PENDING|DependencyNeverSatisfied|east\n",
    );
    let fix = |run: Run| run.rows()[0]["fix"].clone();
    assert_eq!(fix(on(&site, "--active -u abc123")), "scancel 8");
    assert_eq!(fix(on(&site, "--active -u abc123 --cluster east")), "scancel -M east 8");
    assert_eq!(fix(on(&site, "--active -u abc123").env("SLURM_CLUSTERS", "east")), "scancel -M east 8");
    assert!(site.calls().last().unwrap().starts_with("squeue -M east"));
    let reports = on(&site, "5 --cluster east,west").rows();
    assert_eq!(
        reports.iter().map(|job| job["earlier_attempts"].clone()).collect::<Vec<_>>(),
        [json!([]), json!([])]
    );

    let site = slurm_with("JobID\n");
    site.script("sacctmgr", "echo east; echo west");
    assert_says(&on(&site, "-u abc123 --cluster nope").fails(1), &["no cluster named nope", "east, west"]);
}

#[test]
fn a_resized_job_is_one_attempt_in_text_and_in_json() {
    let [text, mut json] =
        ["txt", "json"].map(|form| on_fixture(&format!("captures/slurm/resized-24.11.{form}"), "-a").rows());
    json[0]["account"].take();
    assert_eq!(text, json);
    assert_has(&text[0], json!({ "started": "2026-12-25T17:04:19+00:00", "duration_s": 8, "nodes": 2 }));
}

#[test]
fn a_squeue_that_lacks_a_field_is_asked_again_by_letter() {
    let site = slurm_with("JobID\n");
    let row = "s/%i/9/; s/%u/abc123/; s/%T/PENDING/; s/%[A-Za-z]//g";
    let refusal = "echo 'squeue: error: Invalid job format specification: tres-alloc' >&2; exit 1";
    site.write(
        "squeue.sh",
        format!("for format; do :; done; case $format in %*) echo \"$format\" | sed '{row}';; *) {refusal};; esac"),
    );
    assert_eq!(on(&site, "-u abc123 --active").ids(), "9");
}

#[test]
fn gpus_are_taken_from_the_command_line_where_the_site_does_not_record_them() {
    for (options, gpus) in [
        ("--gres=gpu:a100:2", 4),
        ("-G 3", 3),
        ("--gpus-per-node=v100:1", 2),
        ("-n 6 --gpus-per-task=1", 6),
        ("--gres=tmp:9", 0),
    ] {
        let text = format!("JobID|State|AllocTRES|SubmitLine\n1|COMPLETED|cpu=6,node=2|sbatch {options} job.sh\n");
        assert_eq!(on_text(text, "").rows()[0]["gpus"], gpus, "{options}");
    }
}

#[test]
fn cluster_scheduler_9_has_its_usage_and_its_throttle_read() {
    let site = Folder::new();
    let job = |state: &str, tasks: &str, start: &str| {
        format!(
            "<job_list><JB_job_number>7</JB_job_number><JB_owner>abc123</JB_owner><state>{state}</state>{start}<slots>3</slots><tasks>{tasks}</tasks>\
            <master_hard_request name='h_vmem'>8G</master_hard_request><slave_hard_request name='h_vmem'>1G</slave_hard_request></job_list>"
        )
    };
    let running = job("r", "1", "<JAT_start_time>2025-03-03T11:00:00</JAT_start_time>");
    site.write("jobs.xml", format!("<job_info>{running}{}</job_info>", job("qw", "2-9:1", "")));
    site.write("details.txt", "job_number: 7\ntask_concurrency: 1\nusage    1: wallclock=00:10:00,cpu=00:09:00,maxvmem=3.000G,maxrss=2.000G\n");
    site.script("qstat", &read("scripted/gridengine-qstat.sh"));
    let rows = on(&site, "--active -u abc123 --scheduler gridengine").rows();
    assert_has(&rows[0], json!({ "cpu_s": 540.0, "mem_used_bytes": 2 * GIB, "mem_requested_bytes": 10 * GIB }));
    assert_has(&rows[1], json!({ "reason": "the array is running as many tasks at once as it may" }));
    assert!(site.calls()[0].contains(" -s prs "));
}
