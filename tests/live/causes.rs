//! Real programs fail for real, and are diagnosed with no option.

use crate::lab::*;

const FAILURES: [(&str, &str); 6] = [
    ("python3 -c '{}[1]'", "program_error"),
    ("python3 -c 'import no_such_module'", "missing_package"),
    ("no-such-command", "command_not_found"),
    ("cp /etc/passwd /dev/full", "disk_full"),
    ("python3 -c 'import ctypes; ctypes.string_at(0)'; exit $?", "segfault"),
    ("python3 -c '1/0'; echo finished", "program_error"),
];

/// The jobs are submitted in a folder of their own. Only `ask_from` may have to be the same.
fn diagnoses(lab: &Lab, directive: &str, ask_from: &str) {
    let submit = if lab.is_slurm { "sbatch --parsable -t 5" } else { "qsub -terse -cwd" };
    let folder = lab.sh("mkdir -p causes/logs; realpath causes");
    let submit = |(index, (command, _))| {
        lab.sh(&format!(
            "cd causes; cat >fail{index}.sh <<'END'\n#!/bin/bash\n{directive}\n{command}\nEND\n{submit} fail{index}.sh"
        ))
    };
    let ids: Vec<_> = FAILURES.into_iter().enumerate().map(submit).collect();
    for (id, (command, key)) in ids.iter().zip(FAILURES) {
        let job = lab.finished(id.trim(), 1).remove(0);
        let report = lab.sh(&format!("cd {}; cd {ask_from}; jobstats --json {id}", folder.trim()));
        let report = &serde_json::from_str::<serde_json::Value>(&report).unwrap()[0];
        assert_eq!(report["cause"]["key"], key, "{command}: {report}");
        assert_eq!(report["cause"]["file"].as_str().unwrap().contains("logs/"), !directive.is_empty());
        assert_eq!(report["warnings"].to_string().contains("error_in_log"), job["outcome"] == "success");
    }
}

#[test]
fn on_slurm() {
    let lab = Lab::slurm("xyz789");
    diagnoses(&lab, "", "/");
    diagnoses(&lab, "#SBATCH --output=logs/%x_%j.out", "/");

    // With no script on disk, only the controller knows.
    let id = lab.submit("", "#SBATCH -t 5 -o causes/logs/piped.txt\nno-such-command");
    lab.finished(&id, 1);
    assert_eq!(lab.json(&id)[0]["cause"]["key"], "command_not_found");
}

/// Son of Grid Engine records no folder.
#[test]
fn on_grid_engine() {
    let lab = Lab::gridengine();
    diagnoses(&lab, "", ".");
    diagnoses(&lab, "#$ -j y -o logs/$JOB_NAME_$JOB_ID.out", ".");
}
