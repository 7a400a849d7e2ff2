//! Why a command is held back, and what a user should know of one that is not.

use std::path::PathBuf;

use crate::model::{Ambiguity, Attempt, Setting, TaskSet};
use crate::text::Text;

/// Each workflow manager, with what only its jobs have in their script or their command line.
const MANAGERS: [(&str, &[&str]); 3] = [
    ("submitit", &["submitit.core._submit"]),
    ("Nextflow", &["# NEXTFLOW TASK", ".command.run"]),
    ("Snakemake", &["--target-jobs", "# properties = {"]),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    // The job is not the caller's to submit.
    SavedRecord,
    OfAnotherUser(Option<Text>),
    Interactive,
    Managed(&'static str),

    // The same job would not do better.
    NeedsFix,
    Hung,
    AtCeiling,
    StepFailed,
    /// Filters chose it, and somebody had meant to stop it.
    Cancelled,
    OutputUnread,

    // It cannot be shown that the command repeats the job.
    NoScript,
    ScriptIsGone(PathBuf),
    NoFolder,
    FolderIsGone(PathBuf),
    NoOptions,
    Ambiguous(Ambiguity),
    NoArguments,
    ArgumentsInDoubt,
    UnknownVariables(Vec<String>),
    ComputedVariables,
    UnknownShape,
    Heterogeneous,

    // The scheduler would not run it.
    /// A directive that held only for the first run.
    SpentDirective(Setting),
    Conflict(Box<[Setting; 2]>),

    // It depends on other jobs.
    MayBeRerunBy(u64),
    LaterJobsUnknown(String),
    WaitsFor(u64),
    /// The failed job submitted it, and so will the rerun.
    SubmittedBy(u64),
}

impl Obstacle {
    /// Whether there is no command to write, even as a comment.
    pub fn rules_out_a_command(&self) -> bool {
        matches!(self, Self::Interactive | Self::Managed(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Caution {
    ScriptChanged(PathBuf),
    KeptScript,
    /// The record has the job's requests, but not its command line.
    Restated,
    LikelyFailed {
        array: Option<u64>,
        tasks: TaskSet,
    },
    Unfinished(u64),
    /// The array was to have these tasks, but there is no record of them.
    MissingTasks {
        array: u64,
        tasks: TaskSet,
    },
    /// Some of its tasks cannot be named, or their ending is not on record.
    Unaccounted(u64),
    /// For a list of tasks that the user will submit.
    ReadsShape,
}

/// Such a job cannot be run again by its script alone, or not without its manager losing track of it.
pub fn workflow_manager(attempt: &Attempt) -> Option<&'static str> {
    let launch = attempt.launch();
    let texts = [launch.script.as_ref().map(|script| &script.text), launch.command.as_ref().map(|line| &line.text)];
    let has_mark = |mark: &&str| texts.iter().flatten().any(|text| text.contains(mark));
    MANAGERS.iter().find(|(_, marks)| marks.iter().any(has_mark)).map(|(name, _)| *name)
}
