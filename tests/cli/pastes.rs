//! What people paste in a ticket: seff, scontrol, and output that they have edited.

use serde_json::json;

use crate::support::*;

const HEADER: &str = "\
JobID           JobName  Partition    Account  AllocCPUS      State ExitCode    Elapsed     ReqMem     MaxRSS
------------ ---------- ---------- ---------- ---------- ---------- -------- ---------- ---------- ----------
";
const ROWS: &str = "\
700              my fit       main     fluids          4     FAILED      1:0   01:00:00         8G
700.batch         batch                fluids          4     FAILED      1:0   01:00:00              2097152K
701                mesh       main     fluids          2  COMPLETED      0:0   00:10:00         4G
701.batch         batch                fluids          2  COMPLETED      0:0   00:10:00               524288K
";

fn paste(name: &str) -> String {
    read(&format!("cases/pasted/{name}"))
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn the_screens_of_seff_and_scontrol() {
    assert_screen("seff_report", &on_fixture("cases/pasted/seff-memory-kill.txt", "730411").ok());
    assert_screen("scontrol_report", &on_fixture("cases/pasted/scontrol-failed.txt", "3107").ok());
    assert_screen("trimmed_qacct_report", &on_fixture("cases/pasted/qacct-trimmed.txt", "481220").ok());
}

#[test]
fn an_edited_table_gives_what_the_clean_one_gives() {
    let table = format!("{HEADER}{ROWS}");
    let collapse = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let clean = on_text(&table, "").rows();
    assert_has(&clean[0], json!({ "name": "my fit", "mem_used_bytes": 2 * GIB, "mem_requested_bytes": 8 * GIB }));
    let command =
        "$ sacct -n -j 700,701 \\\n  -o jobid,jobname%10,partition,account,ncpus,state,exitcode,elapsed,reqmem,maxrss";
    for edited in [
        each_line(&table, collapse),
        each_line(&table, |line| line.split("  ").filter(|word| !word.is_empty()).collect::<Vec<_>>().join("\t")),
        each_line(&table, |line| format!("# {line}")),
        each_line(&table, |line| format!(">> {line}")),
        each_line(&table, |line| format!("> # {}", collapse(line))),
        HEADER.to_owned() + &each_line(ROWS, |line| format!("   {line}")),
        each_line(HEADER, |line| format!("    {line}")) + ROWS,
        table.replace("     fluids", " fluids"),
        table.replace("FAILED  ", "FAILED       "),
        table.replace(HEADER.lines().nth(1).unwrap(), ""),
        format!("{command}\n{ROWS}"),
        format!("{table}\n2 of them FAILED, and it took\n18 minutes.\n700 was marked as FAILED\n"),
    ] {
        let done = on_text(&edited, "--json --quiet").ok();
        assert_eq!((&done.rows(), done.err.as_str()), (&clean, ""), "{edited}");
    }
}

#[test]
fn a_row_with_two_readings_is_reported_and_not_guessed() {
    let done =
        on_text("JobID State Elapsed TotalCPU\n5 COMPLETED 01:00:00\n6 FAILED 00:02:00 00:01:00\n", "--json").ok();
    assert_eq!(done.ids(), "6");
    assert_says(&done.err, &["skipped 1 damaged record", "line 2", "two ways"]);
    let done = on_text(format!("{HEADER}{}", ROWS.replace("      2097152K", "1 2 3 2097152K")), "--json").ok();
    assert_says(&done.err, &["cannot be read", "line 4"]);
}

#[test]
fn a_command_gives_columns_only_if_nothing_changed_them() {
    for command in ["sacct -nPo jobid,state", "sacct --noheader --parsable2 --format=JobID,State | grep 5"] {
        assert_eq!(on_text(format!("{command}\n5|FAILED\n"), "").ids(), "5");
    }
    assert_eq!(on_text("sacct -nb\n5   FAILED   1:0\n", "").rows()[0]["exit_status"], 1);
    for command in ["sacct -nP -o jobid,state,ncpus | cut -f2-", "sacct -nPl", "sacct -nP -o $FIELDS"] {
        assert_says(&on_text(format!("{command}\n5|FAILED|4|1:0\n"), "").fails(1), &["no header"]);
    }
}

#[test]
fn seff_gives_no_figure_that_it_did_not_measure() {
    let seff = |changes: &[(&str, &str)]| {
        let text = changes
            .iter()
            .fold(paste("seff-memory-kill.txt"), |text, (old, new)| text.replace(old, new));
        on_text(text, "").rows().remove(0)
    };
    assert_has(&seff(&[]), json!({ "exit_status": null, "nodes": 1, "gpus": null, "time_requested_s": null }));
    assert_has(&seff(&[("OUT_OF_MEMORY", "COMPLETED")]), json!({ "exit_status": 0, "outcome": "success" }));
    assert_has(&seff(&[("OUT_OF_MEMORY (exit code 0)", "FAILED (exit code 139)")]), json!({ "exit_status": 139 }));
    assert_has(&seff(&[("11.94 GB", "0.00 MB (estimated maximum)")]), json!({ "mem_used_bytes": null }));
    assert_has(&seff(&[("Cluster", "Array Job ID: 730400_7\nCluster")]), json!({ "id": "730400", "task": 7 }));
    assert_has(&seff(&[("Nodes: 1", "Nodes: 3"), ("node: 4", "node: 1")]), json!({ "cores": 4, "nodes": 3 }));
    assert_has(&seff(&[("Job ID: 730411\n", "")]), json!({ "id": null, "cores": 4 }));
    assert_says(&on_fixture("cases/pasted/seff-memory-kill.txt", "-g").fails(1), &["-g cannot be applied"]);
}

#[test]
fn scontrol_is_read_in_each_of_its_forms() {
    let text = paste("scontrol-failed.txt");
    let one_line = text.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    assert_eq!(on_text(one_line, "").rows(), on_text(&text, "").rows());
    let named = on_text(text.replace("warp", "my JobState=COMPLETED"), "").rows();
    assert_has(&named[0], json!({ "name": "my JobState=COMPLETED", "outcome": "error" }));
    assert_eq!(on_text(text.replace("JobName", "ArrayJobId=3100 ArrayTaskId=7 JobName"), "").ids(), "3100.7");
    let running = text.replace("JobState=FAILED", "JobState=RUNNING");
    assert_has(&on_text(&running, "--active").rows()[0], json!({ "outcome": "running", "ended": null }));
    assert_eq!(on_text(running + &text, "--active").ids(), "");
}

#[test]
fn colour_codes_change_nothing() {
    for (text, word) in [
        (paste("seff-memory-kill.txt"), "Memory"),
        (paste("scontrol-failed.txt"), "JobState"),
        (format!("{HEADER}{ROWS}"), "JobName"),
    ] {
        assert_eq!(
            on_text(text.replace(word, &format!("\x1b[01;31m\x1b[K{word}\x1b[m")), "").rows(),
            on_text(text, "").rows()
        );
    }
}

#[test]
fn several_forms_of_one_job_are_one_row() {
    let seff = paste("seff-memory-kill.txt").replace("730411", "3107").replace("mira", "ines");
    let ticket = seff.replace("OUT_OF_MEMORY (exit code 0)", "FAILED (exit code 127)") + &paste("scontrol-failed.txt");
    let rows = on_text(ticket, "").rows();
    assert_eq!(rows.len(), 1);
    assert_has(&rows[0], json!({ "name": "warp", "time_requested_s": 7200, "cpu_s": 21_600.0 }));
}

#[test]
fn qacct_can_be_filtered_to_a_few_lines() {
    let text = "$ qacct -j 55 | egrep 'failed|exit|maxv'\nfailed       0\nexit_status  0\nmaxvmem      2.000G";
    let done = on_text(text, "--json").ok();
    assert_has(
        &done.rows()[0],
        json!({ "id": "55", "outcome": "success", "mem_used_bytes": 2 * GIB, "cores": null }),
    );
    assert_says(&done.err, &["1 record in standard input had lines left out"]);
}

#[test]
fn what_is_not_read_is_named_with_its_job_and_a_command() {
    let files = ["gridengine-mail", "pbs-mail", "pbs-site-epilogue", "slurm-output-line", "tracejob"];
    let others = [
        "Subject: Slurm Job_id=81 Name=fit Failed, Run time 00:00:04, FAILED, ExitCode 1\n",
        "srun: Step 82.0 created\n",
        "  JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n     83 main fit abc123 R 0:04 1 n1\n",
        "Job id   Name  User    Time Use S Queue\n-------- ----- ------- -------- - -----\n84.head  fit   abc123  00:00:04 R work\n",
    ];
    let texts = files
        .map(|name| paste(&format!("{name}.txt")))
        .into_iter()
        .chain(others.map(String::from));
    let err = texts.map(|text| on_text(text, "").fails(1)).collect();
    assert_screen("refusals", &Done { status: 1, out: String::new(), err });
}

#[test]
fn a_folder_of_many_files_gives_a_few_notes() {
    let folder = Folder::new();
    for id in 1..=200 {
        folder.write(&format!("{id}.txt"), format!("JobID|State\n{id}|FAILED\n"));
        folder.write(&format!("{id}.out"), "finished\n");
    }
    let done = jobstats("-a --json --file .").inside(&folder).ok();
    assert_eq!((done.rows().len(), done.err.lines().count()), (200, 7), "{}", done.err);
    assert_says(&done.err, &["and 394 more notes like these"]);
}
