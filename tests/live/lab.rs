use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;

pub const MIB: f64 = 1_048_576.0;

/// One test at a time uses a lab.
pub struct Lab {
    pub is_slurm: bool,
    pub folder: PathBuf,
    pub user: &'static str,
    _turn: MutexGuard<'static, ()>,
}

/// The binary under test: `$JOBSTATS_BINARY`, such as that of the release tarball, or else Cargo's.
pub fn binary() -> PathBuf {
    env::var_os("JOBSTATS_BINARY").unwrap_or(env!("CARGO_BIN_EXE_jobstats").into()).into()
}

/// The status, stdout and stderr.
pub fn run(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code().unwrap(), text(&output.stdout), text(&output.stderr))
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let (status, out, err) = run(command);
    assert_eq!(status, 0, "{command:?}: {out}{err}");
    out
}

#[track_caller]
pub fn assert_says(text: &str, pieces: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    pieces
        .iter()
        .for_each(|piece| assert!(flat.contains(piece), "{piece:?} is not in:\n{text}"));
}

#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(240);
    loop {
        match look() {
            Some(found) => return found,
            None => assert!(Instant::now() < deadline, "gave up waiting for {what}"),
        }
        thread::sleep(Duration::from_millis(500));
    }
}

#[track_caller]
pub fn named<'a>(jobs: &'a [Value], name: &str) -> Vec<&'a Value> {
    let found: Vec<_> = jobs.iter().filter(|job| job["name"] == name).collect();
    assert!(!found.is_empty(), "no job is named {name:?}");
    found
}

impl Lab {
    /// Its scenario was run as abc123; new jobs are xyz789's.
    pub fn slurm(user: &'static str) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Self::join(true, "SLURM_LAB", user, &TURN)
    }

    /// It limits queries and hides other users' jobs. It has no scenario, so its daemons can be restarted.
    pub fn restricted_slurm(user: &'static str) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Self::join(true, "RESTRICTED_SLURM_LAB", user, &TURN)
    }

    pub fn gridengine() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Self::join(false, "GRIDENGINE_LAB", "abc123", &TURN)
    }

    fn join(is_slurm: bool, variable: &str, user: &'static str, turn: &'static Mutex<()>) -> Self {
        let folder = env::var_os(variable)
            .unwrap_or_else(|| panic!("{variable} must name a lab's folder; see .ci/run"))
            .into();
        let lab = Self {
            is_slurm,
            folder,
            user,
            _turn: turn.lock().unwrap_or_else(PoisonError::into_inner),
        };
        // The lab's users may not be able to reach the checkout.
        fs::create_dir_all(lab.folder.join("tested")).unwrap();
        succeed(
            Command::new("install")
                .args(["-m", "755"])
                .arg(binary())
                .arg(lab.folder.join("tested/jobstats")),
        );
        lab
    }

    pub fn control(&self, arguments: &[&str]) -> Command {
        let script = if self.is_slurm { "slurm-lab" } else { "gridengine-lab" };
        let mut command = Command::new(format!("{}/tests/lab/{script}", env!("CARGO_MANIFEST_DIR")));
        command
            .env_clear()
            .env("PATH", format!("{}/tested:/usr/bin:/bin:/usr/sbin:/sbin", self.folder.display()));
        command.env("LAB_DIR", &self.folder).current_dir("/").args(arguments);
        command
    }

    pub fn shell(&self, script: &str) -> Command {
        let home = if self.is_slurm { "$HOME" } else { "$LAB_DIR/jobs" };
        self.control(&["exec", "-u", self.user, "--", "bash", "-c", &format!("cd \"{home}\" 2>/dev/null\n{script}")])
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        succeed(&mut self.shell(script))
    }

    #[track_caller]
    pub fn as_root(&self, script: &str) -> String {
        succeed(&mut self.control(&["exec", "--", "bash", "-ec", script]))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Vec<Value> {
        serde_json::from_str(&self.sh(&format!("jobstats --json {arguments}"))).unwrap()
    }

    /// Returns the job's id.
    #[track_caller]
    pub fn submit(&self, options: &str, script: &str) -> String {
        let submit = if self.is_slurm { "sbatch --parsable" } else { "qsub -terse -cwd -j y" };
        let answer = self.sh(&format!("{submit} {options} <<'END'\n#!/bin/bash\n{script}\nEND"));
        answer.trim().split('.').next().unwrap().into()
    }

    /// Waits for this many rows of the job.
    #[track_caller]
    pub fn finished(&self, id: &str, rows: usize) -> Vec<Value> {
        eventually(&format!("job {id}"), || {
            let jobs: Vec<Value> =
                serde_json::from_str(&run(&mut self.shell(&format!("jobstats --json -j {id}"))).1).ok()?;
            // Slurm can record a job's end before that of its steps, and even before its name and its folder.
            let report = if self.is_slurm {
                self.sh(&format!("sacct -nP -j {id} -o State,JobName"))
            } else {
                String::new()
            };
            (jobs.len() == rows && !report.contains("RUNNING") && !report.contains("|allocation")).then_some(jobs)
        })
    }

    /// Waits until `--active` has a row with each name, outcome, count and words in its reason.
    #[track_caller]
    pub fn active(&self, expected: &[(&str, &str, u64, &str)]) -> Vec<Value> {
        eventually(&format!("{expected:?}"), || {
            let rows = self.json("--active");
            let is_there = |&(name, outcome, count, words): &(&str, &str, u64, &str)| {
                rows.iter().any(|row| {
                    row["name"] == name
                        && row["outcome"] == outcome
                        && row["count"] == count
                        && row["reason"].as_str().unwrap_or_default().contains(words)
                })
            };
            expected.iter().all(is_there).then_some(rows)
        })
    }

    pub fn calls(&self, arguments: &str) -> usize {
        run(&mut self.shell(&format!("jobstats --verbose {arguments}")))
            .2
            .matches("jobstats: running ")
            .count()
    }
}

/// A job's name; the outcome of each of its rows; its CPU seconds; its memory in MiB; and words of its verdict.
pub type Truth = (&'static str, &'static str, (f64, f64), (f64, f64), &'static str);

pub const IDLE: (f64, f64) = (0.0, 1.0);
/// No more than a shell takes, or too brief to be sampled.
pub const SMALL: (f64, f64) = (0.0, 60.0);

pub fn assert_truths(lab: &Lab, jobs: &[Value], truths: &[Truth]) {
    for job in jobs {
        assert!(truths.iter().any(|(name, ..)| job["name"] == *name), "no truth for {job}");
    }
    for (name, outcomes, cpu, memory, verdict) in truths {
        let rows = named(jobs, name);
        let mut seen: Vec<_> = rows.iter().map(|job| job["outcome"].as_str().unwrap()).collect();
        seen.sort_unstable();
        assert_eq!(seen.join(" "), *outcomes, "{name}");
        for job in &rows {
            assert!((cpu.0..=cpu.1).contains(&job["cpu_s"].as_f64().unwrap_or(0.0)), "{job}");
            assert!((memory.0..=memory.1).contains(&(job["mem_used_bytes"].as_f64().unwrap_or(0.0) / MIB)), "{job}");
        }
        assert_says(&lab.sh(&format!("jobstats {}", rows[0]["id"].as_str().unwrap())), &[verdict]);
    }
}
