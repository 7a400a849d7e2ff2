//! An answer must not depend on a file's size, its order, how it arrives, or what else is asked.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::*;

const HEADER: &str =
    "JobID|User|JobName|State|ExitCode|Submit|Start|End|ElapsedRaw|Timelimit|AllocCPUS|ReqMem|TotalCPU|MaxRSS\n";
/// As text, this many jobs fill several blocks of a log and several batches of a table.
const PADDING: u64 = 3000;

/// One attempt, which can be written for either scheduler.
#[derive(Clone, Copy)]
struct Attempt {
    id: u64,
    task: u32,
    user: &'static str,
    name: &'static str,
    state: &'static str,
    end: u64,
    wall: u64,
    used_gib: u64,
}

const PLAIN: Attempt = Attempt {
    id: 1,
    task: 0,
    user: "filler",
    name: "filler",
    state: "COMPLETED",
    end: START,
    wall: 600,
    used_gib: 1,
};

impl Attempt {
    fn shown_id(self) -> String {
        if self.task == 0 {
            self.id.to_string()
        } else {
            format!("{}.{}", self.id, self.task)
        }
    }

    fn rows(self) -> Vec<String> {
        let Self { user, name, state, end, wall, used_gib, .. } = self;
        let (id, start) = (self.shown_id().replace('.', "_"), end - wall);
        let code = if state == "FAILED" { "1:0" } else { "0:0" };
        let (ran, cpu) = (format!("{state}|{code}|{start}|{start}|{end}|{wall}"), format!("{:02}:00", wall / 60));
        vec![
            format!("{id}|{user}|{name}|{ran}|01:00:00|1|16G|{cpu}|\n"),
            format!("{id}.batch||batch|{ran}||1||{cpu}|{used_gib}G\n"),
        ]
    }

    fn record(self) -> Vec<String> {
        let Self { id, task, user, name, end, wall, .. } = self;
        let (failed, status) = match self.state {
            "COMPLETED" => (0, 0),
            "FAILED" => (0, 1),
            "REQUEUED" => (25, 99),
            "TIMEOUT" => (44, 137),
            _ => (46, 137),
        };
        let (memory, requests) = (self.used_gib * GIB, "h_rt=3600,h_vmem=16G");
        vec![
            Record {
                id,
                task,
                user,
                name,
                end,
                wall,
                cpu: wall,
                memory,
                failed,
                status,
                requests,
                ..RECORD
            }
            .line(),
        ]
    }
}

/// In finishing order, and no two end together.
fn history(random: &mut fastrand::Rng, jobs: u64) -> Vec<Attempt> {
    let mut attempts = Vec::new();
    for id in 1..=jobs {
        let user = ["abc123", "xyz789"][random.usize(..2)];
        let is_array = random.u8(..10) == 0;
        let name = if is_array { "sweep" } else { ["align", "fit", "plot"][random.usize(..3)] };
        for task in if is_array { 1..=random.u32(2..9) } else { 0..=0 } {
            let last = ["FAILED", "TIMEOUT", "OUT_OF_MEMORY"].get(random.usize(..14)).unwrap_or(&"COMPLETED");
            for state in (random.u8(..12) == 0).then_some("REQUEUED").into_iter().chain([*last]) {
                let end = START + 4000 * attempts.len() as u64;
                let wall = if state == "TIMEOUT" { 3600 } else { 60 * random.u64(2..50) };
                attempts.push(Attempt { id, task, user, name, state, end, wall, used_gib: random.u64(1..8) });
            }
        }
    }
    attempts
}

fn ids<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> String {
    attempts.map(|attempt| attempt.shown_id()).collect::<Vec<_>>().join(" ")
}

/// Checks each view against a model that holds everything.
#[track_caller]
fn assert_as_the_model_says(ask: &dyn Fn(&str) -> Run, attempts: &[Attempt], random: &mut fastrand::Rng) {
    assert_eq!(ask("-a").ids(), ids(attempts.iter()));
    let failures: Vec<_> = attempts
        .iter()
        .filter(|attempt| attempt.user == "abc123" && attempt.state == "TIMEOUT")
        .collect();
    let last_few = &failures[failures.len().saturating_sub(7)..];
    assert_eq!(ask("-u abc123 --state timeout -n 7").ids(), ids(last_few.iter().copied()));

    let id = attempts[random.usize(..attempts.len())].id;
    let peaks: Vec<_> = ask(&format!("-j {id}")).rows().iter().map(|row| row["mem_used_bytes"].as_u64()).collect();
    let of_job = attempts.iter().filter(|attempt| attempt.id == id);
    assert_eq!(peaks, of_job.map(|attempt| Some(attempt.used_gib * GIB)).collect::<Vec<_>>(), "job {id}");

    let mut jobs: BTreeMap<&str, u64> = BTreeMap::new();
    for attempt in attempts.iter().filter(|attempt| attempt.state != "REQUEUED") {
        *jobs.entry(attempt.user).or_default() += 1;
    }
    let groups = ask("--by user").rows();
    let counted = groups
        .iter()
        .map(|group| (group["name"].as_str().unwrap(), group["jobs"].as_u64().unwrap()));
    assert_eq!(counted.collect::<BTreeMap<_, _>>(), jobs);
    let total = format!("Jobs {} ", jobs.values().sum::<u64>());
    assert_says(
        &regex::Regex::new("<[^>]*>")
            .unwrap()
            .replace_all(&ask("-a --html").ok().out.replace(',', ""), " "),
        &[&total],
    );

    // Each work has the request of its latest job's report, whatever other job is named beside it.
    let latest: BTreeMap<_, _> = attempts
        .iter()
        .filter(|attempt| attempt.task == 0)
        .map(|attempt| ((attempt.user, attempt.name), attempt.id))
        .collect();
    let reports = ask(&latest.values().map(u64::to_string).collect::<Vec<_>>().join(" ")).rows();
    let groups = ask("--summary").rows();
    for ((user, name), report) in latest.keys().zip(&reports) {
        let group = groups.iter().find(|group| group["user"] == *user && group["name"] == *name).unwrap();
        assert_eq!(group["advice"], report["advice"], "{name} of {user}");
        assert_eq!(group["advice"].is_null(), group["why_no_advice"].is_string());
    }
    assert_eq!(ask(reports[0]["id"].as_str().unwrap()).rows()[0]["advice"], reports[0]["advice"]);
}

#[test]
fn any_history_in_any_order_gives_what_a_plain_model_does() {
    for (seed, jobs) in [(1, 12), (2, 150), (3, 1800)] {
        let random = &mut fastrand::Rng::with_seed(seed);
        let attempts = history(random, jobs);
        for (header, write) in [(HEADER, Attempt::rows as fn(Attempt) -> Vec<String>), ("", Attempt::record)] {
            let mut lines: Vec<_> = attempts.iter().copied().flat_map(write).collect();
            let folder = Folder::new();
            folder.write("plain", header.to_owned() + &lines.concat());
            assert_as_the_model_says(
                &|question| jobstats(question).arg("--file=plain").inside(&folder),
                &attempts,
                random,
            );

            if header.is_empty() {
                lines.rotate_left(attempts.len() / 2);
            } else {
                random.shuffle(&mut lines);
            }
            let packed = gzip(header.to_owned() + &lines.concat());
            assert_as_the_model_says(&|question| on_text(&packed, question), &attempts, random);
        }
    }
}

#[test]
fn every_fixture_gives_the_same_piped_packed_and_padded() {
    let filler = |id| Attempt { id: 90_000_000 + id, end: 1_100_000_000 + id * 60, ..PLAIN };
    let table: String = (0..PADDING).flat_map(|id| filler(id).rows()).collect();
    let log: String = (0..PADDING).flat_map(|id| filler(id).record()).collect();
    let folders = ["cases", "cases/advice", "cases/history", "cases/schedulers", "slurm"];
    let paths = folders
        .iter()
        .flat_map(|folder| fs::read_dir(fixture(folder)).unwrap())
        .map(|entry| entry.unwrap().path());
    let mut padded_count = 0;
    for path in paths.filter(|path| path.is_file()) {
        let ask = |question: &str| jobstats(question).arg("--json").arg("--file").arg(&path).done();
        let (bytes, listed) = (fs::read(&path).unwrap(), ask("-a"));
        if listed.status != 0 {
            continue;
        }
        let same_answer = |input: &[u8], question: &str| {
            let [answer, expected] =
                [on_text(input, question).arg("--json").done(), ask(question)].map(|done| (done.status, done.out));
            assert_eq!(answer, expected, "{} {question}", path.display());
        };
        same_answer(&bytes, "--explain -n 5");
        same_answer(&gzip(&bytes), "--summary");

        let padded = match &bytes {
            bytes if bytes.starts_with(b"JobID|") => [bytes, HEADER.as_bytes(), table.as_bytes()].concat(),
            bytes if path.extension().is_some_and(|end| end == "accounting") => [log.as_bytes(), bytes].concat(),
            _ => continue,
        };
        let rows = listed.rows();
        if rows.iter().all(|row| row["id"].is_null()) {
            continue;
        }
        let numbers: Vec<_> = rows.iter().filter_map(|row| row["id"].as_str()).take(30).collect();
        same_answer(&padded, &numbers.join(" "));
        same_answer(&padded, &format!("-a -j {}", numbers.join(",")));
        padded_count += 1;
    }
    assert!(padded_count > 20, "{padded_count}");
}

#[test]
fn a_filter_and_a_waiting_row_reach_every_task_of_a_large_array() {
    let task = |task: u32| Attempt {
        task,
        end: START + u64::from(task),
        state: if task > 5900 { "FAILED" } else { "COMPLETED" },
        ..PLAIN
    };
    let waiting = format!("1_[6001-6010]|filler|filler|PENDING|0:0|{START}|Unknown|Unknown|0|01:00:00|1|16G|00:00|\n");
    let table = HEADER.to_owned() + &(1..=6000).flat_map(|number| task(number).rows()).collect::<String>() + &waiting;
    let jobs = |question| on_text(&table, question).rows()[0]["jobs"].clone();
    assert_eq!(["1", "1 -f"].map(jobs), [6010, 100].map(Value::from));
}

#[test]
fn the_demos_work_has_one_request_in_every_view() {
    let latest = jobstats("--demo --name assemble -n 1").ids();
    for view in [
        &latest,
        "--summary",
        "--summary --name assemble",
        "--by name",
        "--summary --html",
        &format!("{latest} --rerun"),
    ] {
        let out = jobstats("--demo").arg("--quiet");
        let out = view.split(' ').fold(out, Run::arg).ok().out;
        assert!(out.contains("h_vmem=76G") && !out.contains("h_vmem=17G"), "{view}");
    }
}
