use std::time::{SystemTime, UNIX_EPOCH};

use crate::support::*;

fn ids(arguments: &str) -> String {
    on_fixture("legacy/accounting", arguments).env("TZ", "Europe/London").ids()
}

#[test]
fn each_filter_selects_its_jobs_under_both_its_names() {
    for (short, long, expected) in [
        ("-f", "--failed", "222222 222219 222226"),
        ("-s -n 2", "--successful --last=2", "222227 222228"),
        ("-g", "--gpu", "222228"),
        ("-m", "--highmem", "222224.1 222224.2 222224.3 222225"),
        ("-p ddy[34]?", "--host ddy[34]?", "222223 222227"),
        ("-p sbg1.cluster.*", "--host s[^mr]**", "222228"),
        ("-p ddy", "--host dy7", ""),
        ("-u xyz789", "--user xyz789", "222219"),
        ("-j 222224.2-3", "--job 222224_[2-3]", "222224.2 222224.3"),
        ("-j 222224_2", "--job 222224[2].server", "222224.2"),
        ("-j 222219", "--job 222219.server.example", "222219"),
        ("-fn1", "--failed --last 1", "222226"),
        ("-n 9 -n 1", "--last 9 --last 1", "222228"),
        ("-fa -n1", "--failed --last 1 --all", "222222 222219 222226"),
        ("-b 29/10/21", "--begin 2021-10-29", ""),
        ("-gb 28/10/21 -e 28/10/21", "--gpu --begin 28/10/2021 --end 2021-10-28", "222228"),
        ("-e 27/10/21", "--end 27/10/2021", ""),
        ("--name re*", "--name=research_job", "222227"),
        ("--queue short* -s", "--queue=short.q -s", "222223 222227"),
    ] {
        assert_eq!([ids(short), ids(long)], [expected; 2], "{short}");
    }
    let plain = |arguments| jobstats(arguments).env("CLICOLOR_FORCE", "1").ok().out;
    assert_eq!(plain("--demo -lc"), plain("--demo --compact --no-color"));
    assert_eq!(plain("--demo -i tsv"), plain("--demo --export tsv"));
}

#[test]
fn dates_are_whole_local_days_by_start() {
    // 28 October 2021 in London runs from 1635375600 to 1635461999.
    let starts = [1_635_375_599, 1_635_375_600, 1_635_461_999, 1_635_462_000];
    let records: String = (1..)
        .zip(starts)
        .map(|(id, start)| Record { id, end: start + RECORD.wall, ..RECORD }.line())
        .collect();
    assert_eq!(on_text(records, "-b 28/10/21 -e 28/10/21").env("TZ", "Europe/London").ids(), "2 3");
    assert_eq!(on_fixture("cases/gridengine-endings.accounting", "-b 5/3/2025 -e 5/3/2025 -j 204").ids(), "204");
}

#[test]
fn dates_can_be_relative() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    // A zone in which it is about noon, so that midnight cannot pass during the test.
    let zone = format!("<NOON>{}", (now / 3600 % 24) as i64 - 12);
    let records: String = [20, 10, 5, 1, 0]
        .map(|days| Record { id: 100 + days, end: now - days * 86_400, ..RECORD }.line())
        .concat();
    for (arguments, expected) in [
        ("-b today", "100"),
        ("-b yesterday", "101 100"),
        ("-b 7d", "105 101 100"),
        ("-b 2w -e 5d", "110 105"),
    ] {
        assert_eq!(on_text(&records, arguments).env("TZ", &zone).ids(), expected);
    }
}

#[test]
fn the_default_limit_is_announced_where_it_could_mislead() {
    for (arguments, is_announced) in [
        ("--demo", false),
        ("--demo -i csv", true),
        ("--demo --json", true),
        ("--demo -b 1/1/20", true),
        ("--demo -i csv -n 25", false),
    ] {
        assert_eq!(jobstats(arguments).ok().err.contains("-a shows all"), is_announced, "{arguments}");
    }
    assert_eq!(on_text(log(1..=25), "").ok().err, "");
    let done = on_text(log(1..=26), "--json").ok();
    assert!(done.ids().starts_with("2 3 ") && done.rows().len() == 25 && done.err.contains("-a"));
    assert_eq!(jobstats("--demo -j 3106935").rows().len(), 200);
}

#[test]
fn conflicts_name_both_flags() {
    let pairs = "-f -s;-s --failed-tasks;-n=1 --failed-tasks;-g -m;-g -p=x;-m -p=x;-j=1 -u=x;-u=x --all-users;--demo --file=x;-f --active;-s --active;--explain --summary;\
        --explain --failed-tasks;--summary --failed-tasks;--active --summary;--active --failed-tasks;--columns=id --explain;--columns=id --summary;\
        --columns=id --failed-tasks;--columns=id --active;--columns=id --json;--columns=id --raw;--raw --explain;--rerun --json;--html --active;--raw --failed-tasks;\
        --raw --json;-i=csv --json;-i=csv --explain;-i=csv --failed-tasks;--generate=man --exit-code=1;--generate=man --install-docs=x;\
        --install-docs=x --exit-code=1";
    for (one, other) in pairs.split(';').map(|pair| pair.split_once(' ').unwrap()) {
        let name = |flag: &'static str| flag.split('=').next().unwrap();
        assert_says(
            &jobstats(&format!("{one} {other}")).fails(2),
            &[&format!("{} and {} cannot", name(one), name(other))],
        );
        assert_says(&jobstats(&format!("{other} {one}")).fails(2), &["together"]);
    }
}

#[test]
fn bad_values_are_named() {
    let values = "-n=0 -n=-1 -n=x -n=1.5 -n=99999999999999999999999 -b=10/28/21 -b=31/02/21 -b=2021/10/28 -b=28-10-21 -b=1/1/202 -b=7 -e=soon \
        -i=xls -j=abc -j=1.5-2 -j=1. -j=1,x -j=1_x -j=1+ -j=1[2 -j=1.1-9:2 -p=[ --name=[ --queue=[ -u=a,,b --by=size --color=pink --scheduler=lsf \
        --generate=pdf --columns=nope --exit-code=999 --exit-code=SIGNOPE --exit-code=-99 --exit-code=1:x --exit-code=failed:99";
    for argument in values.split_whitespace() {
        let (flag, value) = argument.split_once('=').unwrap();
        assert_says(&jobstats("--demo").arg(argument).fails(2), &[flag, &format!("'{value}'")]);
    }
    for flag in "-b -e -i -j -n -p -u --name --queue --cluster --columns --color --file --scheduler --generate --install-docs --exit-code".split(' ') {
        assert_says(&jobstats(flag).fails(2), &[&format!("{flag} needs a value")]);
    }
    for (arguments, cause) in [
        ("-z", "unknown option -z"),
        ("--fail", "unknown option --fail"),
        ("--json=yes", "--json"),
        ("-b 2/1/21 -e 1/1/21", "-b is after"),
        ("--raw", "--raw needs -i"),
        ("--failed-tasks", "-j ID"),
        ("ticket.txt", "--file"),
        ("1 last", "either `last` or job ids"),
        ("--rerun", "needs a job's id or a filter"),
        ("1 -u abc123", "-u"),
    ] {
        assert_says(&jobstats(arguments).fails(2), &[cause]);
    }
}

#[test]
fn failures_to_read_or_write_are_status_1() {
    assert_says(&jobstats("--file /no/such/file").fails(1), &["/no/such/file", "No such file"]);
    assert_says(&jobstats("--demo -j 5").fails(1), &["no such job: 5"]);
    assert_says(&jobstats("--demo --cluster other").fails(1), &["--cluster", "cluster field"]);
    let full = jobstats("--demo")
        .command
        .stdout(std::fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert_eq!(full.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&full.stderr), &["cannot write"]);
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    for view in ["-a", "-a -i csv", "-a --json", "-a --explain", "--summary", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = jobstats(view).arg("--demo").command.stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{view}");
    }
}
