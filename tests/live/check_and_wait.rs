//! `--check` and `--wait`, on real schedulers.

use serde_json::Value;

use crate::lab::*;

const SWEEP: &str = "sleep 4; case $SLURM_ARRAY_TASK_ID$SGE_TASK_ID in 1|2) python3 -c 'import nope';; esac";

/// The status, and `3 error refused` for each finding.
fn check(lab: &Lab, directives: &str) -> (i32, String) {
    let (status, out, _) = run(&mut lab
        .shell(&format!("cat >tried.sh <<'END'\n#!/bin/bash\n{directives}\nEND\njobstats --check tried.sh --json")));
    let brief = |row: &Value| format!("{} {} {}", row["line"], row["level"], row["key"]).replace('"', "");
    (
        status,
        serde_json::from_str::<Vec<Value>>(&out)
            .unwrap()
            .iter()
            .map(brief)
            .collect::<Vec<_>>()
            .join(", "),
    )
}

fn refuses_each(lab: &Lab, marker: &str, options: &[&str]) {
    for option in options {
        let directives = format!("{marker} {}\n{marker} {option}", if lab.is_slurm { "-J tried" } else { "-N tried" });
        assert_eq!(check(lab, &directives), (3, "3 error refused".into()), "{option}");
    }
}

/// `submit` takes options and a script, and prints the id as the scheduler does.
fn waits(lab: &Lab, submit: &str, array: &str, hold: &str) {
    lab.sh(&format!("printf '#!/bin/bash\\n%s\\n' \"$(cat <<'END'\n{SWEEP}\nEND\n)\" >sweep.sh"));
    lab.sh("printf '#!/bin/bash\\nsleep 3\\n' >good.sh; printf '#!/bin/bash\\npython3 -c \"import nope\"\\ntrue\\n' >hides.sh");
    let wait =
        |options: &str, more: &str| run(&mut lab.shell(&format!("jobstats --wait $({submit} {options}) {more}")));

    let (status, out, err) = wait("good.sh", "--json");
    assert_eq!((status, err.as_str()), (0, ""));
    assert_says(&out, &["\"outcome\":\"success\""]);
    let (status, out, _) = wait("hides.sh", "");
    assert_eq!(status, 3);
    assert_says(&out, &["exited with 0", "no module named nope"]);

    let (status, screen, _) =
        run(&mut lab.shell(&format!("script -qec \"jobstats -c --wait $({submit} {array} sweep.sh)\" /dev/null")));
    assert_eq!(status, 3, "{screen}");
    let (during, report) = screen.rsplit_once("\x1b[K").unwrap();
    assert_says(during, &["running", "waiting (array is throttled)", "2 failed"]);
    assert_eq!(during.matches("no module named nope").count(), 1, "{during}");
    assert_says(report, &["2 tasks failed", "Tasks 1-2"]);

    let held = lab.sh(&format!("{submit} {hold} good.sh"));
    let (status, out, _) = run(&mut lab.shell(&format!("jobstats --wait {held}")));
    assert_eq!(status, 3);
    assert_says(&out, &["is blocked: it is on hold"]);
    lab.sh(&format!("{} {held}", if lab.is_slurm { "scancel" } else { "qdel" }));

    let id = lab.submit("", "sleep 6");
    assert_eq!(run(&mut lab.shell(&format!("timeout --preserve-status -s INT 2 jobstats --wait {id}"))).0, 130);
    assert_eq!(run(&mut lab.shell(&format!("jobstats --wait {id}"))).0, 0);
}

#[test]
fn slurm_judges_a_script_and_runs_nothing() {
    let lab = Lab::slurm("xyz789");
    refuses_each(&lab, "#SBATCH", &["-p nope", "--reservation=nope", "--mem=9000G", "-t 20-0", "-C nope"]);
    assert_eq!(check(&lab, "#SBATCH -J tried --frobnicate=1"), (3, "2 error bad_directive".into()));
    assert_eq!(check(&lab, "#SBATCH -J tried -n 1\n#SBATCH hetjob\n#SBATCH -n 1"), (0, String::new()));
    assert_says(
        &lab.sh("jobstats --check tried.sh"),
        &["no faults found. Slurm would accept it, and expects to start it at"],
    );
    assert_eq!(lab.sh("squeue -h -t all -n tried"), "");

    // The warning must be given just where the job would fail.
    let is_warned = !check(&lab, "#SBATCH -o unmade/%j.out\ntrue").1.is_empty();
    let status = run(&mut lab.shell("jobstats --wait $(sbatch --parsable tried.sh)")).0;
    assert_eq!(status, if is_warned { 3 } else { 0 });
}

#[test]
fn grid_engine_judges_a_script_and_runs_nothing() {
    let lab = Lab::gridengine();
    refuses_each(&lab, "#$", &["-q nope", "-P nope", "-pe nope 2", "-l h_vmem=9000G", "-l nope=1"]);
    assert_eq!(check(&lab, "#$ -N tried -l mem_free=1M -w n -sync y"), (0, String::new()));

    let verifier = "while read -r word _; do case $word in START) echo STARTED;; BEGIN) echo PARAM w n; echo RESULT STATE CORRECT;; QUIT) exit;; esac; done";
    lab.sh(&format!("cat >submits <<'END'\n#!/bin/bash\n{verifier}\nEND\nchmod +x submits"));
    assert_eq!(check(&lab, "#$ -N tried -jsv ./submits"), (0, String::new()));
    assert!(!lab.sh("qstat").contains("tried"));
}

#[test]
fn a_wait_on_slurm() {
    waits(&Lab::slurm("xyz789"), "sbatch --parsable -t 5", "-a 1-8%2", "-H");
}

#[test]
fn a_wait_on_grid_engine() {
    waits(&Lab::gridengine(), "qsub -terse -cwd -j y", "-t 1-8 -tc 2", "-h");
}

#[test]
fn a_wait_outlasts_a_restart_of_slurms_controller() {
    // A restart makes Slurm forget who cancelled its recent jobs, which would spoil the other lab's scenario.
    let lab = Lab::restricted_slurm("xyz789");
    let id = lab.submit("-t 5", "sleep 15");
    let mut waiting = lab.shell(&format!("jobstats --wait {id}"));
    let (status, out, err) = std::thread::scope(|scope| {
        let waited = scope.spawn(|| run(&mut waiting));
        lab.as_root("sleep 3; scontrol shutdown slurmctld; sleep 30; slurmctld >/dev/null 2>&1 </dev/null");
        waited.join().unwrap()
    });
    assert_eq!(status, 0, "{out}{err}");
    assert_says(&out, &["succeeded"]);
}
