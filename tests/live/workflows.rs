//! Real Snakemake and submitit, from the environment that `$WORKFLOW_PYTHON` names.

use crate::lab::*;

const SNAKEFILE: &str = r#"
rule all:
    input: "brain.bam", "brain.qc"
rule align:
    output: "{s}.bam"
    resources: mem_mb=300, runtime=10
    shell: "python3 -c 'import time; x = b\"x\" * (400 << 20); time.sleep(5)' && touch {output}"
rule qc:
    output: "{s}.qc"
    resources: mem_mb=8000, runtime=600
    shell: "sleep 60; touch {output}"
"#;

const SUBMISSION: &str = r#"
import submitit, time
def hold():
    x = b"x" * (400 << 20)
    time.sleep(10)
executor = submitit.AutoExecutor(folder="logs")
executor.update_parameters(name="hold", mem_gb=0.25, timeout_min=5)
print(executor.submit(hold).job_id)
"#;

fn in_folder(name: &str) -> String {
    let python = std::env::var("WORKFLOW_PYTHON").expect("WORKFLOW_PYTHON must name a venv; see .ci/run");
    format!("mkdir -p {name}; cd {name}; PATH={python}/bin:$PATH")
}

#[test]
fn a_snakemake_workflow_finishes_with_its_tuned_profile() {
    let lab = Lab::slurm("xyz789");
    let start = in_folder("smk");
    let snakemake = "snakemake --executor slurm --jobs 4 --keep-going --slurm-init-seconds-before-status-checks 5 \
                     --seconds-between-status-checks 5 --default-resources slurm_account=research slurm_partition=compute";
    let (status, _, err) = run(&mut lab.shell(&format!("{start}; cat >Snakefile <<'END'{SNAKEFILE}END\n{snakemake}")));
    assert_eq!(status, 1, "{err}");
    assert_says(&lab.sh("jobstats last --name align"), &["Rule align (s=brain) ran out of memory. ", "Set mem_mb="]);

    lab.sh(&format!("{start}; mkdir tuned; jobstats --tune snakemake >tuned/config.yaml; rm brain.qc"));
    lab.sh(&format!("{start}; {snakemake} --workflow-profile tuned"));
    let requests = |rule: &str| {
        let job = lab.json(&format!("--name {rule}")).pop().unwrap();
        assert_eq!(job["outcome"], "success");
        (job["mem_requested_bytes"].as_f64().unwrap() / MIB, job["time_requested_s"].as_u64().unwrap() / 60)
    };
    assert!(requests("align").0 >= 600.0);
    let (memory, minutes) = requests("qc");
    assert!(memory < 3000.0 && minutes < 200, "{memory} {minutes}");
}

#[test]
fn submitit_is_told_its_own_parameter() {
    let lab = Lab::slurm("xyz789");
    let id = lab.sh(&format!("{}; python - <<'END'{SUBMISSION}END", in_folder("sub")));
    lab.finished(id.trim(), 1);
    assert_says(&lab.sh(&format!("jobstats {id}")), &["Function hold", "out of memory", "update_parameters(mem_gb="]);
    let rerun = lab.sh(&format!("jobstats --rerun {id}"));
    assert!(rerun.lines().all(|line| line.starts_with('#')), "{rerun}");
}
