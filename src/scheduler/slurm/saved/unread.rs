//! What Slurm prints that is not read.

use super::lacking::FULL_COMMAND;
use crate::input::refusal::UnreadForm;

const fn form(pattern: &'static str, what: &'static str) -> UnreadForm {
    UnreadForm { pattern, what, command: FULL_COMMAND }
}

pub const UNREAD: [UnreadForm; 7] = [
    form(r"(?i)Slurm (?:Array (?:Summary|Task) )?Job_id=(\d+)", "Slurm's mail"),
    form(r"\*\*\* (?:JOB|STEP) (\d+)\S* ON ", "a job's output"),
    form(
        r"(?:slurmstepd|srun|error).*(?:StepId=|[Ss]tep |[Jj]ob )(\d+)\.(?:batch|extern|\d)",
        "a job's output",
    ),
    form(
        r"(?:slurmd|slurm)/job0*(\d+)/slurm_script|^Submitted batch job (\d+)",
        "a job's output, or sbatch's",
    ),
    form(r"NODELIST\(REASON\)\W*(\d+)?", "the output of squeue"),
    form(r"\bJobId=(\d+)", "Slurm's own log"),
    form(r#""?job_id"?: *(\d+)?"#, "YAML, or JSON without its start"),
];
