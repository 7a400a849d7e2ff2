//! Naming the cause in a job's output.

use serde_json::{Value, json};

use crate::support::*;

const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"fit.py\", line 3, in <module>\n    main()\n";

fn report(state: &str, output: impl AsRef<[u8]>) -> Value {
    let folder = Folder::new();
    let text = format!("JobID|State|ExitCode|Elapsed|Timelimit|NNodes|ReqMem\n5|{state}|01:00:00|48:00:00|1|4G\n");
    on_text(text, "5 --log").arg(folder.write("out", output)).rows().remove(0)
}

fn progress(lines: usize) -> String {
    (0..lines).map(|step| format!("step {step} done\n")).collect()
}

#[test]
fn each_cause_is_named_by_its_line() {
    for (line, key, meaning) in [
        (
            "ModuleNotFoundError: No module named 'scipy.stats'",
            "missing_package",
            "Python has no module named scipy.stats",
        ),
        (
            "Error in library(lme4) : there is no package called \u{2018}lme4\u{2019}",
            "missing_package",
            "R has no package called lme4",
        ),
        (
            "Can't locate Bio/Seq.pm in @INC (you may need to install it)",
            "missing_package",
            "the package Bio/Seq.pm is not installed",
        ),
        ("./job: 8: blastn: not found", "command_not_found", "the command blastn was not found"),
        ("blastn: Command not found.", "command_not_found", "the command blastn was not found"),
        (
            "Lmod has detected the following error: The following module(s) are unknown: \"gcc/99\"",
            "module_load",
            "the module gcc/99 could not be loaded",
        ),
        (
            "job: line 3: cd: /data\r: No such file or directory",
            "crlf_script",
            "a script has Windows line endings",
        ),
        (
            "ImportError: /lib/libstdc++.so.6: version `GLIBCXX_3.4.29' not found",
            "shared_library",
            "a library is not the version that the program was built with",
        ),
        (
            "./a: error while loading shared libraries: libz.so: Cannot allocate memory",
            "alloc_failed",
            "the program was refused the memory that it needed",
        ),
        (
            " 40%|####   |stepd: error: Detected 1 oom_kill event in StepId=5.batch",
            "oom_kill",
            "a process was killed for using more memory than the job asked for",
        ),
        ("[rank3]: ValueError: bad shape", "program_error", "the program stopped with ValueError"),
        ("io.UnsupportedOperation: read", "program_error", "the program stopped with UnsupportedOperation"),
        ("cat: in.txt: Stale file handle", "file_system", "a file system or the network failed"),
        ("job: line 2: 77 Bus error (core dumped) ./a", "bus_error", "the program crashed with a bus error"),
        (
            "qt.qpa.xcb: could not connect to display",
            "no_display",
            "the program tried to open a window, and the node has no display",
        ),
        ("OSError: [Errno 24] Too many open files", "too_many_files", "too many files were open at once"),
        (
            "OpenBLAS blas_thread_init: pthread_create failed for thread 9",
            "too_many_threads",
            "no more threads or processes could be started",
        ),
        ("[E::load] fail to open file `a.fq'.", "file_not_found", "a file could not be opened"),
        ("Can't find /data/mask.nii. Aborting.", "file_not_found", "a file or folder was not found"),
        ("execve(): a.out: No such file or directory", "file_not_found", "a file or folder was not found"),
        (
            "execve(): python3.11: No such file or directory",
            "command_not_found",
            "the command python3.11 was not found",
        ),
        (
            "/bin/bash: ./run.sh: Permission denied",
            "permission_denied",
            "permission to run or write a file was denied",
        ),
        ("GPUassert: out of memory k.cu 12", "gpu_oom", "the GPU ran out of its own memory"),
        (
            "ERROR: not enough memory for the matrix",
            "alloc_failed",
            "the program was refused the memory that it needed",
        ),
        ("free(): invalid pointer", "program_error", "the program stopped with an error"),
        ("ld: error: undefined symbol: main", "program_error", "the program reported an error"),
        ("  [Error] no input was given", "program_error", "the program reported an error"),
        (
            "curl: (6) Could not resolve host: example.org",
            "no_internet",
            "the node could not reach the network",
        ),
    ] {
        let cause = &report("FAILED|1:0", format!("{}{line}\n", progress(50)))["cause"];
        assert_has(cause, json!({ "key": key, "meaning": meaning, "line": line }));
    }
}

#[test]
fn of_several_errors_the_one_that_ended_the_job_wins() {
    let (unknown, missing) = (
        "Unable to locate a modulefile for 'py'\n",
        format!("{TRACEBACK}ModuleNotFoundError: No module named 'x'\n"),
    );
    let key_error = format!("{TRACEBACK}KeyError: 'a'\n");
    let nccl = "Watchdog caught collective operation timeout\n";
    for (output, key) in [
        (format!("{unknown}{}{missing}", progress(100_000)), json!("module_load")),
        (format!("{unknown}{}{key_error}", progress(50)), json!("program_error")),
        (format!("{unknown}{}", progress(50)), json!(null)),
        (format!("cp: cannot stat 'a': No such file or directory\n{}{key_error}", progress(50)), json!("program_error")),
        (format!("{key_error}cp: cannot stat 'results': No such file or directory\n"), json!("program_error")),
        (format!("{key_error}{}{nccl}", progress(10)), json!("program_error")),
        (format!("sh: 1: bwa: not found\n{TRACEBACK}subprocess.CalledProcessError: Command 'bwa' returned 127\n"), json!("command_not_found")),
        ("Error in file(f) : cannot open the connection\nIn addition: Warning message:\nIn file(f) :\n  cannot open file 'a.csv': No such file or directory\nExecution halted\n".into(), json!("file_not_found")),
        (format!("*** JOB 5 ON n1 CANCELLED AT 2025-03-01T10:00:00 DUE TO TIME LIMIT ***\n{key_error}"), json!(null)),
    ] {
        assert_eq!(report("FAILED|1:0", &output)["cause"]["key"], key, "{}", &output[..60]);
    }
}

#[test]
fn a_wrapper_or_the_mere_word_is_no_cause() {
    for line in [
        "srun: error: n1: task 0: Exited with exit code 1",
        "[2026-01-05T10:00:00.123] error: *** STEP 5.0 ON n1 FAILED",
        "Error in rule align:",
        "make: *** [all] Error 2",
        "finished with 0 errors",
        "L2 error: 1.5e-08",
        "Standard error: /home/abc123/out",
        "bash: cannot set terminal process group (-1): Inappropriate ioctl for device",
    ] {
        assert_eq!(report("FAILED|1:0", line)["cause"], json!(null), "{line}");
    }
}

#[test]
fn the_remedy_fits_the_cause_and_the_records_verdict_stands() {
    for (state, line, directives) in [
        ("FAILED|1:0", "Error: cannot allocate vector of size 37.3 Gb", json!(["#SBATCH --mem=52G"])),
        ("FAILED|1:0", "MemoryError", json!(["#SBATCH --mem=8G"])),
        ("FAILED|1:0", "MemoryError: Unable to allocate 72.8 TiB for an array", json!(null)),
        ("FAILED|1:0", "java.lang.OutOfMemoryError: Java heap space", json!(null)),
        ("FAILED|1:0", "RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB", json!(null)),
        ("TIMEOUT|0:0", "MemoryError", json!(["#SBATCH --time=96:00:00"])),
    ] {
        let report = report(state, line);
        assert_eq!(report["advice"]["directives"], directives, "{line}");
        assert_eq!(report["cause"].is_null(), state.starts_with("TIMEOUT"));
    }
}

#[test]
fn a_crash_before_a_clean_exit_is_a_hidden_failure_and_an_error_that_was_survived_is_not() {
    let hidden = report("COMPLETED|0:0", format!("{TRACEBACK}KeyError: 'a'\nfinished\n"));
    assert_has(
        &hidden,
        json!({ "outcome": "success", "exit_status": 0, "warnings": ["error_in_log"], "advice": null }),
    );
    for survived in [
        format!("Exception ignored in: <function f>\n{TRACEBACK}KeyError: 'a'\n"),
        format!("ERROR:root:trying again\n{TRACEBACK}KeyError: 'a'\n"),
        "Traceback (most recent call last):\n  File \"w.py\", line 9, in retry\nOSError: timed out\n".into(),
        "Error in log(-1) : caught by try\n".into(),
        "/etc/profile.d/x.sh: line 2: foo: command not found\n".into(),
        "job: line 2: nvidia-smi: command not found\n".into(),
        "cp: cannot stat 'optional': No such file or directory\n".into(),
        format!("job: line 2: helper: command not found\n{}", progress(30)),
        format!("job: line 2: helper: command not found\n{}", "    96.0    424.1\n".repeat(6)),
        "UserWarning: No module named 'apex'\n".into(),
    ] {
        let report = report("COMPLETED|0:0", &survived);
        assert!(report["cause"].is_null() && report["advice"].is_object(), "{survived}");
    }
}

#[test]
fn a_log_gives_the_same_however_it_was_saved() {
    let plain = format!("{}{TRACEBACK}KeyError: 'a'\n", progress(40_000));
    let in_utf16: Vec<u8> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let coloured = plain.replace("KeyError", "\x1b[1;35mKeyError\x1b[0m");
    for saved in [
        plain.replace('\n', "\r\n").into(),
        plain.replace('\n', "\r").into(),
        gzip(&plain),
        in_utf16,
        coloured.into(),
    ] {
        assert_eq!(report("FAILED|1:0", saved)["cause"]["line"], "KeyError: 'a'");
    }
}

#[test]
fn a_site_adds_causes_of_its_own() {
    let folder = Folder::new();
    let run = |pattern: &str| {
        let settings = folder.write(
            "site.toml",
            format!("[[causes]]\npattern = '{pattern}'\nmeaning = '{{name}} was purged'\naction = 'copy it back'"),
        );
        let log = folder.write("out", "No such file or directory: purged /scratch/a\n");
        on_text("JobID|State\n5|FAILED\n", "5 --log").arg(log).env("JOBSTATS_CONFIG", settings)
    };
    assert_has(
        &run(r"purged (?<name>\S+)").rows()[0]["cause"],
        json!({ "key": "site", "meaning": "/scratch/a was purged", "action": "copy it back" }),
    );
    assert_says(&run("(").fails(2), &["site.toml, line 2", "unclosed group"]);
}

#[test]
fn an_arrays_failures_go_by_cause() {
    let folder = Folder::new();
    let mut text = "JobID|User|State|ExitCode\n".to_owned();
    for task in 1..=450 {
        text += &format!("7_{task}|{}|FAILED|{}:0\n", me(), 1 + task % 2);
        folder.write(
            &format!("slurm-7_{task}.out"),
            if task > 440 {
                "KeyError: 'a'".into()
            } else {
                format!("cat: {task}.txt: No such file or directory")
            },
        );
    }
    let done = on_text(text, "7 --json").inside(&folder).ok();
    let brief =
        |failure: &Value| (failure["cause"]["key"].clone(), failure["count"].clone(), failure["exit_status"].clone());
    assert_eq!(
        done.rows()[0]["failures"].as_array().unwrap().iter().map(brief).collect::<Vec<_>>(),
        [(json!("file_not_found"), json!(440), json!(null)), (json!("program_error"), json!(10), json!(null))]
    );
}
