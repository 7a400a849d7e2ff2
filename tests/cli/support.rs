use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tempfile::TempDir;

pub const GIB: u64 = 1 << 30;
pub const START: u64 = 1_741_000_000;

/// Whoever runs the tests, to whom the files that they write belong.
pub fn me() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        let answer = Command::new("id").arg("-un").output().unwrap();
        assert!(answer.status.success(), "the tests need a user who has a name");
        String::from_utf8(answer.stdout).unwrap().trim().into()
    });
    &NAME
}

pub fn written_at(path: &Path, time: u64) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(time)).unwrap();
}

pub fn fixture(name: &str) -> String {
    format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn read(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

pub struct Run {
    pub command: Command,
    input: Vec<u8>,
}

#[derive(Debug)]
pub struct Done {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// `arguments` are split at spaces.
pub fn jobstats(arguments: &str) -> Run {
    isolated(Command::new(env!("CARGO_BIN_EXE_jobstats")), arguments)
}

pub fn jobstats_within(mebibytes: u32, arguments: &str) -> Run {
    let mut shell = Command::new("/bin/sh");
    let script = format!("ulimit -v {}; exec \"$0\" \"$@\"", mebibytes * 1024);
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_jobstats")]);
    isolated(shell, arguments)
}

fn isolated(mut command: Command, arguments: &str) -> Run {
    command
        .env_clear()
        .env("TZ", "UTC")
        .env("PATH", "/nonexistent")
        .env("JOBSTATS_CONFIG", "/dev/null");
    command.args(arguments.split_whitespace());
    Run { command, input: Vec::new() }
}

pub fn on_fixture(name: &str, arguments: &str) -> Run {
    let mut run = jobstats("--file").arg(fixture(name));
    run.command.args(arguments.split_whitespace());
    run
}

pub fn on_text(text: impl AsRef<[u8]>, arguments: &str) -> Run {
    jobstats(&format!("--file=- {arguments}")).given(text)
}

impl Run {
    pub fn arg(mut self, argument: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn given(mut self, input: impl AsRef<[u8]>) -> Self {
        self.input = input.as_ref().into();
        self
    }

    pub fn inside(mut self, folder: &Folder) -> Self {
        self.command.current_dir(folder.path());
        self
    }

    pub fn done(mut self) -> Done {
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::spawn(move || stdin.write_all(&self.input));
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Done {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Done {
        let done = self.done();
        assert_eq!(done.status, 0, "{}", done.err);
        done
    }

    /// The message of a run that must fail with this status and print nothing.
    #[track_caller]
    pub fn fails(self, status: i32) -> String {
        let done = self.done();
        assert_eq!((done.status, done.out.as_str()), (status, ""), "{}", done.err);
        assert!(done.err.starts_with("jobstats: "), "{}", done.err);
        done.err
    }

    #[track_caller]
    pub fn rows(self) -> Vec<Value> {
        self.arg("--json").ok().rows()
    }

    /// `19.3 20`.
    #[track_caller]
    pub fn ids(self) -> String {
        self.arg("--json").ok().ids()
    }
}

impl Done {
    pub fn rows(&self) -> Vec<Value> {
        serde_json::from_str(&self.out).unwrap()
    }

    pub fn ids(&self) -> String {
        let id = |row: &Value| {
            row["id"].as_str().unwrap_or("-").to_owned()
                + &row["task"].as_u64().map_or(String::new(), |task| format!(".{task}"))
        };
        self.rows().iter().map(id).collect::<Vec<_>>().join(" ")
    }
}

/// Compares stdout, stderr and the exit status with `snapshots/NAME.snap`.
#[track_caller]
pub fn assert_screen(name: &str, done: &Done) {
    let screen = format!("[stdout]\n{}[stderr]\n{}[status {}]", done.out, done.err, done.status);
    let screen = screen.replace(&fixture(""), "").replace('\x1b', "\\e");
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, screen);
    });
}

/// Line breaks and runs of spaces do not count.
#[track_caller]
pub fn assert_says(text: &str, pieces: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for piece in pieces {
        assert!(flat.contains(piece), "{piece:?} is not in:\n{text}");
    }
}

/// Every key of `expected` has that value in `actual`.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(key), Some(value), "{key} of {actual}");
    }
}

#[track_caller]
pub fn assert_fits(text: &str, columns: usize, lines: usize) {
    assert!(text.lines().all(|line| line.chars().count() <= columns) && text.lines().count() <= lines, "{text}");
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Makes a command that runs this shell text.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        self.write(&format!("{name}.sh"), body);
        let link = self.path().join(name);
        std::os::unix::fs::symlink(fixture("scripted/command"), &link).unwrap();
        link
    }

    pub fn calls(&self) -> Vec<String> {
        fs::read_to_string(self.path().join("calls"))
            .unwrap_or_default()
            .lines()
            .map(Into::into)
            .collect()
    }
}

/// A Grid Engine record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub id: u64,
    pub task: u32,
    pub name: &'a str,
    pub user: &'a str,
    pub host: &'a str,
    pub end: u64,
    pub wall: u64,
    pub cpu: u64,
    pub memory: u64,
    pub failed: u32,
    pub status: u32,
    pub slots: u32,
    pub environment: &'a str,
    pub parallel_task: &'a str,
    pub requests: &'a str,
}

pub const RECORD: Record = Record {
    id: 1,
    task: 0,
    name: "job",
    user: "abc123",
    host: "ddy1",
    end: START,
    wall: 3000,
    cpu: 2900,
    memory: 3 * GIB,
    failed: 0,
    status: 0,
    slots: 1,
    environment: "NONE",
    parallel_task: "NONE",
    requests: "h_rt=3600,h_vmem=4G",
};

impl Record<'_> {
    pub fn line(self) -> String {
        let Self {
            id,
            task,
            name,
            user,
            host,
            end,
            wall,
            cpu,
            memory,
            failed,
            status,
            slots,
            environment,
            parallel_task,
            requests,
        } = self;
        let (start, rss) = (end - wall, memory / 1024);
        format!(
            "all.q:{host}:users:{user}:{name}:{id}:sge:0:{}:{start}:{end}:{failed}:{status}:{wall}:{cpu}:0:{rss}:0:0:0:0:0:0:0:0:0:0:0:0:0:0:\
             NONE:d:{environment}:{slots}:{task}:{cpu}:1:1:-l {requests}:0:{parallel_task}:{memory}:0:0\n",
            start - 30
        )
    }
}

/// Jobs with these ids, a minute apart.
pub fn log(ids: std::ops::RangeInclusive<u64>) -> String {
    ids.map(|id| Record { id, end: START + id * 60, ..RECORD }.line()).collect()
}
