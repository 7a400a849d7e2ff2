//! What people type without reading the manual.

use std::collections::BTreeSet;

use crate::sites::on;
use crate::support::*;

const ENDINGS: &str = "cases/slurm-endings.txt";

#[test]
fn several_jobs_are_one_query() {
    let site = Folder::new();
    site.write(
        "rows",
        format!(
            "JobID|User|State|Start|End\n{}",
            [76, 77, 79].map(|id| format!("{id}|abc123|COMPLETED|{START}|{START}\n")).concat()
        ),
    );
    site.script("sacct", &read("scripted/sacct.sh"));
    assert_eq!(on(&site, "-j 79,76").ids(), "79 76");
    assert_eq!(site.calls().len(), 1);
    assert_eq!(on(&site, "76 77 79").ids(), "76 77 79");
    let partly = on(&site, "76 78 --json").done();
    assert_eq!((partly.status, partly.ids().as_str()), (1, "76"));
    assert_says(&partly.err, &["no such job: 78"]);
    let kinds: Vec<_> = jobstats("--demo 3107492 3106935 3107820.1 3107820.3")
        .rows()
        .iter()
        .map(|report| report["kind"].clone())
        .collect();
    assert_eq!(kinds, ["job", "group", "job", "job"]);
}

#[test]
fn last_is_the_job_or_the_array_that_finished_last() {
    assert_eq!(jobstats("--demo last").ok().out, jobstats("--demo 3107859").ok().out);
    assert_eq!(jobstats("--demo last -f --name align*").ok().out, jobstats("--demo 3106935").ok().out);
    assert_eq!(on_text(log(1..=3), "last").ids(), "3");
    assert_says(&jobstats("--demo last -u nobody").fails(1), &["no last job"]);
}

#[test]
fn a_state_goes_by_any_of_its_names() {
    for states in ["timeout,oom", "TIME,out_of_memory", "TO,Out_Of_Memory"] {
        assert_eq!(on_fixture(ENDINGS, "--state").arg(states).ids(), "121 122 125");
    }
    assert_eq!(on_fixture(ENDINGS, "--state node_fail,completed").ids(), "123 129");
    assert_eq!(jobstats("--demo --state held").ids(), "3107941 3107942");
    assert_says(&jobstats("--state bad").fails(2), &["'bad' is not a state", "timeout"]);
}

#[test]
fn sorting_goes_by_value_among_the_jobs_chosen() {
    let records: String = [(1, 36_000), (2, 90), (3, 7200), (4, 600)]
        .map(|(id, wall)| Record { id, wall, end: START + id, ..RECORD }.line())
        .concat();
    assert_eq!(
        ["--sort duration", "--sort -DURATION -n 3"].map(|options| on_text(&records, options).ids()),
        ["2 4 3 1", "3 4 2"]
    );
    for order in ["mem_u", "-mem_u"] {
        assert!(jobstats("--demo --sort").arg(order).ids().ends_with("3107766"));
    }
    assert_eq!(jobstats("--demo --summary --sort -jobs").rows()[0]["jobs"], 200);
    assert_says(&jobstats("--sort size").fails(2), &["'size' is not a column", "mem_u"]);
}

#[test]
fn long_names_are_whole_with_wide_and_otherwise_cut_where_they_are_alike() {
    let names = [
        "a_long_pipeline_name_then_align",
        "a_long_pipeline_name_then_count",
        "something_else_that_is_long_too",
    ];
    let records: String = (1..).zip(names).map(|(id, name)| Record { id, name, ..RECORD }.line()).collect();
    assert_says(&on_text(&records, "--wide").ok().out, &names);
    assert_says(&on_text(&records, "--summary --wide").ok().out, &names);
    assert_says(
        &on_text(&records, "--summary").ok().out,
        &["...ine_name_then_align", "...ine_name_then_count", "something_else_that..."],
    );
}

#[test]
fn hours_months_and_capitals_mean_what_they_say() {
    let now = time::OffsetDateTime::now_utc().unix_timestamp().unsigned_abs();
    let records: String = [(1, 26), (2, 22)]
        .map(|(id, hours)| Record { id, end: now - hours * 3600, ..RECORD }.line())
        .concat();
    assert_eq!(on_text(records, "-b 24h").ids(), "2");
    let days = "JobID|State|Start\n1|FAILED|2024-01-31T23:59:59\n2|FAILED|2024-02-01T00:00:00\n3|FAILED|2024-02-29T23:59:59\n4|FAILED|2024-03-01T00:00:00\n";
    assert_eq!(on_text(days, "-b 2024-02 -e 2024-02").ids(), "2 3");
    assert_eq!(jobstats("--demo -i CSV").ok().out, jobstats("--demo -i csv").ok().out);
}

#[test]
fn a_near_miss_gets_a_suggestion() {
    assert_says(&jobstats("--sumary").fails(2), &["did you mean --summary?"]);
    assert!(!jobstats("--frobnicate").fails(2).contains("mean"));
    assert_says(&jobstats("abc123").fails(2), &["-u abc123"]);
    assert_says(&jobstats("--demo -p ddy").ok().err, &["-p 'ddy*'"]);
}

#[test]
fn fitting_never_parts_a_request_from_its_use() {
    for width in (40..180).step_by(7) {
        let table = jobstats("--demo --fit").env("COLUMNS", width.to_string()).ok().out;
        assert_eq!(
            [table.contains("TIME REQ"), table.contains("MEM R")],
            [table.contains("DURATION"), table.contains("MEM U")]
        );
        assert_fits(&table, width, 40);
    }
}

#[test]
fn each_column_of_figures_sorts_by_its_value_and_not_its_text() {
    type Figure = fn(&serde_json::Value) -> Option<f64>;
    fn second(time: &serde_json::Value) -> Option<f64> {
        let time = time::OffsetDateTime::parse(time.as_str()?, &time::format_description::well_known::Rfc3339);
        Some(time.unwrap().unix_timestamp() as f64)
    }
    let columns: [(&str, Figure); 10] = [
        ("submitted", |job| second(&job["submitted"])),
        ("started", |job| second(&job["started"])),
        ("wait", |job| Some(second(&job["started"])? - second(&job["submitted"])?)),
        ("time_req", |job| job["time_requested_s"].as_f64()),
        ("mem_r", |job| job["mem_requested_bytes"].as_f64()),
        ("mem_u", |job| job["mem_used_bytes"].as_f64()),
        ("cores", |job| job["cores"].as_f64()),
        ("status", |job| job["exit_status"].as_f64()),
        ("eff", |job| job["cpu_efficiency"].as_f64()),
        ("time_eff", |job| Some(job["duration_s"].as_f64()? / job["time_requested_s"].as_f64()?)),
    ];
    // The hours of one wait have two digits, and the dates span two months.
    let late = Record { id: 2, end: START - 5 * 86_400, ..RECORD }.line();
    let waited = RECORD.line().replace(&format!(":{}:", START - 3030), &format!(":{}:", START - 43_000));
    let records = late + &waited + &read("demo/accounting");
    for (column, figure) in columns {
        let rows = on_text(&records, "-a --sort").arg(column).rows();
        let figures: Vec<_> = rows.iter().filter_map(figure).collect();
        assert!(figures.len() > 300 && figures.is_sorted_by(|a, b| a - b < 1e-3), "{column}: {figures:?}");
    }
}

#[test]
fn a_default_limit_that_hides_jobs_is_mentioned() {
    for view in ["", "--explain"] {
        assert_says(&on_text(log(1..=26), view).ok().err, &["only the last 25 jobs are shown"]);
        assert!(!on_text(log(1..=25), view).ok().err.contains("only the last"));
    }
}

#[test]
fn an_id_with_a_server_a_column_taken_out_and_states_of_both_kinds() {
    assert_eq!(jobstats("--demo 3107698.SERVER").ids(), "3107698");
    let headings = |columns: &str| {
        jobstats("--demo -i csv --columns")
            .arg(columns)
            .ok()
            .out
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(headings("-eff,host,+wait"), headings("+wait").replace(",EFF", "").replace(",HOST", ""));
    let rows = jobstats("--demo --state running,timeout").rows();
    let outcomes: BTreeSet<_> = rows.iter().map(|row| row["outcome"].as_str().unwrap()).collect();
    assert_eq!(outcomes, BTreeSet::from(["running", "timeout"]));
}
