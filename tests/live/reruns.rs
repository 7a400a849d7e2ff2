//! Each job writes down what it was given. Its rerun must be given the same, or nothing must be submitted.

use crate::lab::*;

/// Fails once for each of these tasks, and for a job that is no array.
const FAIL_ONCE: &str = "case ${task:-3} in 3|7|8|11|31|undefined) ! mkdir \"tried.$task\" 2>/dev/null;; esac";

struct Trial<'a> {
    lab: &'a Lab,
    folder: String,
}

impl<'a> Trial<'a> {
    /// job.sh notes `seen` in a file, and then fails the first time.
    fn new(lab: &'a Lab, directives: &str, seen: &str) -> Self {
        let folder = lab.sh("mktemp -d \"$PWD/trial.XXXX\"").trim().to_owned();
        let task = if lab.is_slurm { "SLURM_ARRAY_TASK_ID" } else { "SGE_TASK_ID" };
        let trial = Self { lab, folder };
        trial.sh(&format!("cat >job.sh <<'END'\n#!/bin/bash\n{directives}\ntask=${task}\necho \"$task:{seen}\" >>seen\n{FAIL_ONCE}\nEND"));
        trial
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.lab.sh(&format!("cd {} || exit\n{script}", self.folder))
    }

    /// Returns the id, once this many rows of it have finished.
    #[track_caller]
    fn submit(&self, command: &str, rows: usize) -> String {
        let id = numbers_in(&self.sh(command)).remove(0);
        self.lab.finished(&id, rows);
        // A rerun in the very second of its job's submission would be taken for a second sample.
        self.sh("sleep 1");
        id
    }

    /// The ids that `| sh` submits, and what jobstats says.
    #[track_caller]
    fn rerun(&self, arguments: &str) -> (Vec<String>, String) {
        let (_, out, err) = run(&mut self.lab.shell(&format!("cd /; jobstats {arguments} --rerun | sh")));
        (numbers_in(&out), err)
    }

    fn seen(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.sh("cat $(find . -name seen)").lines().map(String::from).collect();
        lines.sort();
        lines
    }

    /// Reruns twice at once. The second must submit nothing.
    #[track_caller]
    fn repeats(&self, arguments: &str, rows: usize) -> String {
        let (before, (ids, said)) = (self.seen(), self.rerun(arguments));
        assert_eq!(ids.len(), 1, "{said}");
        let (again, said) = self.rerun(arguments);
        assert_eq!(again, [""; 0], "{said}");
        assert!(self.lab.finished(&ids[0], rows).iter().all(|job| job["outcome"] == "success"));
        let after = self.seen();
        assert!(after.len() == before.len() + rows && after.iter().all(|line| before.contains(line)), "{after:?}");
        assert_says(&self.rerun(arguments).1, &[&format!("0 to resubmit, {rows} already rerun")]);
        ids[0].clone()
    }

    #[track_caller]
    fn holds_back(&self, arguments: &str, reason: &str) {
        let (ids, said) = self.rerun(arguments);
        assert_eq!(ids, [""; 0]);
        assert_says(&said, &["held back", reason]);
    }
}

/// The first of each line.
fn numbers_in(text: &str) -> Vec<String> {
    text.lines()
        .filter_map(|line| line.split([' ', '.']).find(|word| word.parse::<u64>().is_ok()))
        .map(String::from)
        .collect()
}

#[test]
fn slurm_keeps_the_shape_and_revives_what_waits() {
    let lab = Lab::slurm("xyz789");
    let trial = Trial::new(&lab, "#SBATCH -t 5", "$SLURM_ARRAY_TASK_COUNT,$SLURM_ARRAY_TASK_MIN,$SLURM_ARRAY_TASK_MAX");
    trial.sh("printf '#!/bin/sh\\nls -d tried.* | wc -l >>chain; cat seen | wc -l >>chain\\n' >next.sh");
    let id = numbers_in(&trial.sh("sbatch -H -a 1-9 job.sh")).remove(0);
    let after = |options: String| numbers_in(&trial.sh(&format!("sbatch {options} next.sh"))).remove(0);
    let waiting = after(format!("-J waiting -d afterok:{id}"));
    let cancelled = after(format!("-J cancelled --kill-on-invalid-dep=yes -d afterok:{id}"));
    trial.sh(&format!("scontrol release {id}"));
    lab.finished(&id, 9);
    lab.finished(&cancelled, 1);

    let (ids, said) = trial.rerun(&id);
    assert_says(&said, &["4 to resubmit", "1 waiting job to point at the rerun"]);
    assert_eq!(trial.rerun(&id).0, [""; 0]);
    lab.finished(&ids[0], 3);
    for follower in [&waiting, &ids[1]] {
        assert_eq!(lab.finished(follower, 1)[0]["outcome"], "success");
    }
    assert_eq!(trial.seen().join(" ").replace(":9,1,9", ""), "1 2 3 3 4 5 6 7 7 8 8 9");
    assert_eq!(trial.sh("sort -n chain"), "3\n3\n12\n12\n");
    for ids in [format!("{id} {}", ids[0]), ids[0].clone()] {
        assert_eq!(lab.sh(&format!("jobstats {ids} --failed-tasks")), "none\n");
    }
}

#[test]
fn slurm_repeats_a_job_or_submits_nothing() {
    let lab = Lab::slurm("xyz789");
    let with_arguments = |words: &str| {
        let trial = Trial::new(&lab, "#SBATCH -t 5", "<$1><$2>");
        let id = trial.submit(&format!("sbatch job.sh {words}"), 1);
        (trial, id)
    };
    let (trial, id) = with_arguments("'sample A' hg38");
    trial.holds_back(&id, "arguments may have been one");
    let (trial, id) = with_arguments("liver hg38");
    trial.repeats(&format!("{id} --script {}/job.sh", trial.folder), 1);

    let trial = Trial::new(&lab, "#SBATCH -t 5", "$SAMPLE");
    trial.holds_back(&trial.submit("SAMPLE=liver sbatch job.sh", 1), "it reads SAMPLE");

    let trial = Trial::new(&lab, "#SBATCH -t 5 --chdir=run1 --begin=now+1 -d singleton", "$PWD,$SLURM_SUBMIT_DIR");
    trial.repeats(&trial.submit("mkdir run1; sbatch job.sh", 1), 1);

    let trial = Trial::new(&lab, "", "$SLURM_HET_SIZE");
    let id = trial.submit("sbatch -t 5 -c1 : -t 5 -c2 job.sh", 2);
    let ids = trial.rerun(&id).0;
    lab.finished(&ids[0], 2);
    assert_eq!((ids.len(), trial.seen()), (1, vec![":2".into(); 2]));
}

#[test]
fn what_slurm_kept_makes_a_job_rerunnable() {
    let lab = Lab::slurm("xyz789");
    let reconfigure =
        |change: &str| lab.as_root(&format!("{change} /etc/slurm/slurm.conf; scontrol reconfigure; sleep 3"));
    reconfigure("echo AccountingStoreFlags=job_script,job_env >>");
    for command in [
        "SAMPLE='liver A' sbatch -t 5 job.sh",
        "SAMPLE=liver sbatch -t 5 <job.sh",
        "SAMPLE=liver sbatch --wrap \"$(tail -n 3 job.sh)\" -t 5",
        "SAMPLE=liver sbatch -t 5 job.sh && rm job.sh",
    ] {
        let trial = Trial::new(&lab, "", "$SAMPLE,$SLURM_JOB_NAME");
        trial.repeats(&trial.submit(command, 1), 1);
    }
    reconfigure("sed -i /AccountingStoreFlags/d");
}

#[test]
fn root_neither_reads_nor_submits_for_a_user_of_slurm() {
    let lab = Lab::slurm("xyz789");
    let secret = lab.folder.join("secret").display().to_string();
    lab.as_root(&format!("umask 077; echo \"KeyError: 'only for root'\" >{secret}"));
    let trial = Trial::new(&lab, "#SBATCH -t 5", "");
    let id = trial.submit("sbatch job.sh", 1);
    trial.sh(&format!("ln -sf {secret} slurm-{id}.out"));
    let shown = lab.as_root(&format!("touch {secret}; jobstats {id}; jobstats {id} --rerun | sh"));
    assert_says(&shown, &["does not belong to the job's owner"]);
    for forbidden in ["KeyError", "| sh", "Submitted"] {
        assert!(!shown.contains(forbidden), "{shown}");
    }
}

#[test]
fn grid_engine_keeps_the_shape_or_submits_nothing() {
    let lab = Lab::gridengine();
    let bounds = "$SGE_TASK_FIRST,$SGE_TASK_LAST,$SGE_TASK_STEPSIZE";
    let with_script = |trial: &Trial, id: &str| format!("{id} --script {}/job.sh", trial.folder);
    for (directives, options, tasks, failures) in [("#$ -t 1-40:10", "", 4, 2), ("", "-t 1-9", 9, 3)] {
        let trial = Trial::new(&lab, directives, bounds);
        let id = trial.submit(&format!("qsub -cwd {options} job.sh"), tasks);
        let rerun = trial.repeats(&with_script(&trial, &id), failures);
        for ids in [format!("{id} {rerun}"), rerun] {
            assert_eq!(trial.sh(&format!("jobstats {ids} --failed-tasks")), "none\n");
        }
    }
    for (seen, command, rows, reason) in [
        (bounds, "qsub -cwd -t 1-40:10 job.sh", 4, "bounds of its array"),
        ("$1", "qsub -cwd job.sh liver", 1, "takes arguments"),
        ("$SAMPLE", "qsub -cwd -v SAMPLE=liver job.sh", 1, "it reads SAMPLE"),
    ] {
        let trial = Trial::new(&lab, "", seen);
        trial.holds_back(&with_script(&trial, &trial.submit(command, rows)), reason);
    }
    let trial = Trial::new(&lab, "", "");
    let id = trial.submit("mkdir tried.{3,7,8}; id=$(qsub -terse -cwd -N gaps -h -t 1-8 job.sh); echo $id; qdel ${id%.*}.4-6; qrls ${id%.*}", 5);
    assert_eq!(trial.sh(&format!("jobstats {id} --failed-tasks; echo $?")), "unknown\n1\n");
}
