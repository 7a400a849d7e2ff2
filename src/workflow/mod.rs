//! The workflow managers. Each knows its own jobs, and writes a request in its own terms.

mod nextflow;
mod snakemake;
mod submitit;

use crate::model::Attempt;
use crate::model::workflow::{Manager, Marks};

pub const MANAGERS: [&dyn Manager; 3] = [&snakemake::Snakemake, &nextflow::Nextflow, &submitit::Submitit];

/// Notes which step of a workflow the job ran, if these marks show that.
pub fn mark(attempt: &mut Attempt, marks: Marks) {
    if attempt.workflow_step().is_some_and(|step| step.name.is_some()) {
        return;
    }
    if let Some(mut step) = MANAGERS.into_iter().find_map(|manager| manager.recognise(marks)) {
        // An array is named after its first sample only.
        step.sample.take_if(|_| attempt.is_array());
        attempt.detail_mut().workflow_step = Some(step.into());
    }
}

pub fn named(name: &str) -> Option<&'static dyn Manager> {
    MANAGERS.into_iter().find(|manager| manager.words().name.eq_ignore_ascii_case(name))
}
