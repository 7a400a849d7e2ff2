//! Input that is too long to hold, which is read in other ways and must give the same answers.

use serde_json::json;
use time::macros::format_description;

use crate::support::*;

const HEADER: &str =
    "JobID|User|State|ExitCode|Submit|Start|End|Elapsed|Timelimit|NCPUS|ReqMem|TotalCPU|MaxRSS|JobName\n";

/// A job's row and its step's.
fn rows(id: &str, user: &str, ending: &str, start: u64, name: &str) -> String {
    let format = format_description!("[year]-[month]-[day]T[hour]:[minute]:[second]");
    let time = |at: u64| time::OffsetDateTime::from_unix_timestamp(at as i64).unwrap().format(format).unwrap();
    let minutes = 1 + start / 60 % 53;
    let end = if ending.starts_with("RUNNING") {
        "Unknown".into()
    } else {
        time(start + minutes * 60)
    };
    let ran = format!("{ending}|{}|{}|{end}|00:{minutes:02}:00", time(START), time(start));
    format!(
        "{id}|{user}|{ran}|01:00:00|2|4G|{minutes:02}:07.013||{name}\n{id}.batch||{ran}||2||00:{minutes:02}:00|{minutes}M|batch\n"
    )
}

/// Mostly plain jobs, with each kind that the quick way must leave to the full one.
fn dump(ids: std::ops::Range<u64>) -> String {
    let job = |id: u64| {
        let (user, start) = (["abc123", "xyz789", "def456"][id as usize % 3], START + id * 60);
        let job = |part: &str, ending, later, name| rows(&format!("{id}{part}"), user, ending, start + later, name);
        match id % 41 {
            0 => job("", "NODE_FAIL|0:0", 0, "fit") + &job("", "COMPLETED|0:0", 9000, "fit"),
            1 => job("", "COMPLETED|0:0", 0, "a|b"),
            2 => job("", "FAILED|1:0", 0, "two\nlines"),
            3 => job("", "RUNNING|0:0", 0, "fit"),
            4 => job("_1", "FAILED|2:0", 0, "sweep") + &job("_2", "COMPLETED|0:0", 60, "sweep"),
            5 => {
                job("_1", "COMPLETED|0:0", 0, "sweep")
                    + &format!("{id}_[2-4]|{user}|PENDING|0:0||Unknown|Unknown|00:00:00|01:00:00|2|4G|||sweep\n")
            }
            6 => job("", "TIMEOUT|0:0", 0, "mesh").repeat(2),
            7 if id > 900 => job("", "FAILED|139:0", 0, "mesh"),
            _ => job("", "COMPLETED|0:0", 0, "fit"),
        }
    };
    HEADER.to_owned() + &ids.map(job).collect::<String>()
}

const QUESTIONS: [&str; 13] = [
    "-a --json",
    "-u abc123 --json",
    "-f -n 40 --json",
    "-a -b 2025-03-04 -i csv --raw",
    "--summary --all-users",
    "--summary -u xyz789 -n 50",
    "--by name -i csv",
    "--active --json",
    "820 --json",
    "-j 824.2 --json",
    "825 --json",
    "824 --failed-tasks",
    "1000 --json",
];

/// Quoted as in a mail, a table is held whole.
#[track_caller]
fn assert_same_as_held(text: &str, ways: &[&[&str]], folder: &Folder) {
    let quoted: String = text.lines().map(|line| format!("> {line}\n")).collect();
    for question in QUESTIONS {
        let expected = on_text(&quoted, question).arg("--quiet").ok();
        for files in ways {
            let done = files
                .iter()
                .fold(jobstats(question), |run, file| run.arg("--file").arg(file))
                .inside(folder)
                .ok();
            let mut lines = done.out.lines().zip(expected.out.lines());
            assert_eq!(
                lines.find(|(one, other)| one != other && !one.contains("--file")),
                None,
                "{files:?} {question}"
            );
            assert_eq!(done.out.lines().count(), expected.out.lines().count(), "{files:?} {question}");
            assert!(!done.err.contains("skipped"), "{}", done.err);
        }
    }
}

#[test]
fn a_long_table_gives_the_same_as_a_file_and_packed() {
    let (folder, text) = (Folder::new(), dump(1..1200));
    folder.write("dump", format!("$ sacct -a -P\n{text}").replace('\n', "\r\n"));
    folder.write("dump.gz", gzip(&text));
    assert_same_as_held(&text, &[&["dump"], &["dump.gz"]], &folder);
}

#[test]
fn tables_that_overlap_give_each_job_once() {
    let (folder, parts) = (Folder::new(), [dump(1..830), dump(700..1200), dump(995..1005)]);
    ["one", "two", "short"]
        .iter()
        .zip(&parts)
        .for_each(|(name, text)| drop(folder.write(name, text)));
    folder.write("joined", parts.concat());
    assert_same_as_held(&parts.concat(), &[&["one", "two", "short"], &["joined"]], &folder);
}

#[test]
fn a_long_table_reports_its_damage_and_follows_a_new_header() {
    let text = dump(1..1200).replace("\n1000|xyz789|COMPLETED", "\n1000|xyz789|COMPLEAT");
    let line = 1 + text.lines().position(|line| line.contains("COMPLEAT")).unwrap();
    let reordered =
        HEADER.replace("User|State", "State|User") + &rows("5000", "FAILED", "abc123|1:0", START + 999_000, "late");
    let done =
        on_text(text + reordered.lines().take(2).collect::<Vec<_>>().join("\n").as_str() + "\n", "-a --json").ok();
    assert_has(done.rows().last().unwrap(), json!({ "id": "5000", "user": "abc123", "outcome": "error" }));
    assert_says(&done.err, &["skipped 1 damaged record", &format!("line {line}:")]);
}

#[test]
fn a_long_fixed_width_table_is_read_whole() {
    let row = |id: &str, user: &str, memory: &str| format!("{id:<12} {user:>9}  COMPLETED {memory:>10} \n");
    let job = |id: u64| {
        row(&id.to_string(), ["abc123", "long_nam+"][id as usize % 2], "")
            + &row(&format!("{id}.batch"), "", &format!("{id}K"))
    };
    let header = "JobID             User      State     MaxRSS \n------------ --------- ---------- ---------- \n";
    let rows = on_text(header.to_owned() + &(1..=3000).map(job).collect::<String>(), "-a -u long_name_1").rows();
    assert!(
        rows.iter()
            .map(|row| row["mem_used_bytes"].as_u64().unwrap() / 1024)
            .eq((1..3000).step_by(2))
    );
}

#[test]
fn a_large_array_is_counted_whole_though_it_is_not_held() {
    let task = |task: u32| Record {
        task,
        status: task.is_multiple_of(4000).into(),
        wall: 60 + u64::from(task % 2),
        ..RECORD
    };
    let retried = Record { status: 99, failed: 25, end: START - 600, ..task(11_999) };
    let folder = Folder::new();
    let log = folder.write("log", retried.line() + &(1..=12_000).map(|number| task(number).line()).collect::<String>());
    let ask = |question| jobstats(question).arg("--file").arg(&log);
    for question in ["1", "--summary -j 1"] {
        assert_has(&ask(question).rows()[0], json!({ "jobs": 12_000, "outcomes": { "success": 11_997, "error": 3 } }));
    }
    assert_eq!(ask("1").rows()[0]["core_hours"], ask("--summary").rows()[0]["core_hours"]);
    assert_eq!(ask("1 --failed-tasks").ok().out, "4000\n8000\n12000\n");
    assert_eq!(ask("-j 1.11999").ids(), "1.11999 1.11999");
}

#[test]
fn a_job_of_many_steps_is_read_from_json() {
    let mut document: serde_json::Value = serde_json::from_str(&read("captures/slurm/requeued-26.05.json")).unwrap();
    let job = &mut document["jobs"][1];
    let (id, step) = (job["job_id"].to_string(), job["steps"][0].clone());
    let numbered = |number| serde_json::from_str(&step.to_string().replace(".batch", &format!(".{number}"))).unwrap();
    job["steps"] = (0..2000).map(numbered).collect::<Vec<serde_json::Value>>().into();
    let text = serde_json::to_string_pretty(&document).unwrap();
    assert!(text.len() > 4 << 20);
    let done = on_text(text, &format!("{id} --json")).ok();
    assert_eq!((done.rows()[0]["steps"].as_array().unwrap().len(), done.err.as_str()), (2000, ""));
}

#[test]
fn what_cannot_be_held_is_refused_and_never_aborts() {
    let folder = Folder::new();
    let bomb = folder.write("bomb.gz", gzip(format!("JobID|State\n{}", "1|FAILED\n".repeat(400_000))));
    let refusal = jobstats_within(1024, "--file").arg(bomb).fails(1);
    assert_says(&refusal, &["jobstats: cannot read", "over 300,000 records"]);

    let half = |name, first: u32| {
        let rows: String = (first..first + 160_000).map(|id| format!("{id}::FAILED\n")).collect();
        folder.write(name, format!("JobID::State\n{rows}"))
    };
    let both = jobstats("--file").arg(half("a", 1)).arg("--file").arg(half("b", 200_000));
    assert_says(&both.fails(1), &["over 300,000 records"]);
}
