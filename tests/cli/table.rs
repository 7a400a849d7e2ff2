use unicode_width::UnicodeWidthStr;

use crate::support::*;

fn legacy(arguments: &str) -> Run {
    on_fixture("legacy/accounting", arguments).arg("-uabc123").env("TZ", "Europe/London")
}

fn without_escapes(text: &str) -> String {
    text.split('\x1b')
        .enumerate()
        .map(|(index, part)| if index == 0 { part } else { part.split_once('m').unwrap().1 })
        .collect()
}

#[test]
fn the_legacy_tables_are_matched_byte_for_byte() {
    assert_eq!(legacy("").ok().out, read("legacy/table.txt"));
    assert_eq!(legacy("-l -n 5").ok().out, read("legacy/table-l.txt"));
}

#[test]
fn the_title_says_what_is_shown() {
    for (arguments, title) in [
        ("--demo -a", "ALL JOBS FOR USER abc123"),
        ("--demo --all-users -n3", "LAST 3 JOBS FOR ALL USERS"),
        ("--demo -j 3106935.7", "JOB 3106935.7"),
    ] {
        assert_eq!(jobstats(arguments).ok().out.lines().nth(1).unwrap(), format!("{:64}{title}", ""));
    }
    assert_says(&on_fixture("legacy/accounting", "").ok().out, &["| JOB ID [TASK] | USER | NAME |", "xyz789"]);
}

#[test]
fn colour_marks_the_right_cells_and_changes_nothing_else() {
    let coloured = legacy("--color always").ok().out;
    assert_eq!(without_escapes(&coloured), read("legacy/table.txt"));
    let (red, yellow, green) = (
        |text| format!("\x1b[31m{text}\x1b[39m"),
        |text| format!("\x1b[33m{text}\x1b[39m"),
        |text| format!("\x1b[32m{text}\x1b[39m"),
    );
    assert_says(
        &coloured,
        &[
            "\x1b[1mNAME",
            &red("1:00:01"),
            &red("137"),
            &red("26%"),
            &green("0"),
            &green("77%"),
            &yellow("8.03G"),
            " ~12% ",
            " 0.01G ",
        ],
    );
    assert_says(&jobstats("--demo --color always").ok().out, &[&red("32.03G"), &yellow("55%"), " 95% "]);
}

#[test]
fn colour_is_decided_by_flag_then_variables_then_terminal() {
    let has_colour = |arguments, variables: &[(&str, &str)]| {
        variables
            .iter()
            .fold(legacy(arguments), |run, (name, value)| run.env(name, value))
            .ok()
            .out
            .contains('\x1b')
    };
    assert!(!has_colour("", &[]));
    assert!(has_colour("", &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "")]));
    assert!(!has_colour("", &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(has_colour("--color always", &[("NO_COLOR", "1")]));
    assert!(!has_colour("--color never", &[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour("-c --color always", &[]));
}

#[test]
fn columns_grow_and_stay_aligned_however_long_the_table() {
    let odd = Record {
        id: 123_456_789_012,
        task: 99_999,
        name: "日本語の名前です",
        host: "a-very-long-host",
        end: START + 90_000,
        ..RECORD
    };
    let table = on_text(log(1..=1100) + &odd.line(), "-a --color always").ok().out;
    let widths: std::collections::HashSet<_> =
        without_escapes(&table).lines().skip(2).map(UnicodeWidthStr::width).collect();
    assert_eq!((widths.len(), table.lines().count()), (1, 1107));
    assert_says(&table, &["123456789012.99999", " 日本語の名 ", "a-very-long-host"]);
}

#[test]
fn hidden_characters_are_shown_in_every_view() {
    let record = Record { name: "a\x1b[2J\u{202e}", host: "h\x07", status: 1, ..RECORD }.line();
    for view in [
        "",
        "--explain",
        "--summary",
        "-i csv",
        "-i csv --raw",
        "--json",
        "--explain --json",
        "--summary -i tsv",
    ] {
        let done = on_text(&record, view).ok();
        assert!(!(done.out + &done.err).contains(['\x1b', '\x07', '\u{202e}']), "{view}");
    }
    assert_says(&on_text(&record, "").ok().out, &[r"a\x1b[2J"]);
}

#[test]
fn requested_memory_keeps_the_decimals_that_fit() {
    let requests =
        ["60G", "7.5G", "16000M", "6000M", "100M", "1K", "1536G", "99.99G"].map(|size| format!("h_vmem={size}"));
    let records: String = (1..)
        .zip(&requests)
        .map(|(id, requests)| Record { id, requests, ..RECORD }.line())
        .collect();
    assert_eq!(
        on_text(records, "-i csv --columns mem_r").ok().out,
        "MEM R\n60G\n7.5G\n15.6G\n5.86G\n0.1G\n0.01G\n1536G\n100G\n"
    );
}

#[test]
fn times_have_the_offset_of_their_own_instant() {
    // The clocks went back at 01:00 UTC.
    let records = [1_635_641_999, 1_635_642_000]
        .map(|end| Record { id: end, end, ..RECORD }.line())
        .concat();
    let rows = on_text(records, "").env("TZ", "Europe/London").rows();
    assert_eq!([&rows[0]["ended"], &rows[1]["ended"]], ["2021-10-31T01:59:59+01:00", "2021-10-31T01:00:00+00:00"]);
}

#[test]
fn columns_can_be_chosen_or_added() {
    let out = legacy("-n1 -i csv --columns outcome,id,wait,nodes,mem_eff,time_eff,gpu_eff,user")
        .ok()
        .out;
    assert_eq!(
        out,
        "OUTCOME,JOB ID [TASK],WAIT,NODES,MEM EFF,TIME EFF,GPU EFF,USER\nsuccess,222228,-,1,8%,41%,-,abc123\n"
    );
    assert_says(&legacy("--columns +wait").ok().out, &["| EFF | WAIT |", "| 77% | 2:34:02 |"]);
}

#[test]
fn fit_drops_the_least_needed_columns() {
    for width in [200, 120, 80, 40] {
        let table = legacy("--fit").env("COLUMNS", width.to_string()).ok().out;
        assert_fits(&table, width, 15);
        assert_fits(&jobstats("--demo --fit").env("COLUMNS", width.to_string()).ok().err, width, 30);
        assert_says(&table, &["222228", "STATUS"]);
        assert_eq!(table.contains("SUBMITTED"), width == 200);
    }
}

#[test]
fn no_jobs_is_an_empty_table_and_a_note() {
    let done = jobstats("--demo -u nobody").ok();
    assert_eq!(done.out.lines().count(), 6);
    assert_says(&done.err, &["no jobs", "nobody"]);
}
