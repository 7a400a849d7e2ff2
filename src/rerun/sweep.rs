//! Several arrays as one sweep: an array, and the reruns of its failed tasks.

use std::collections::BTreeSet;

use super::submission::{Submission, members, never_started, task_set};
use crate::model::Job;

/// Leaves each task only in the array that ran it last. The arrays are oldest first.
pub fn keep_latest_runs(arrays: &mut [&mut Submission]) {
    if arrays.len() < 2 {
        return;
    }
    // A task that was deleted before it could run again stands as it did before.
    let mut seen = BTreeSet::new();
    for array in arrays.iter_mut() {
        array.jobs.retain_mut(|job| !never_started(&job.last) || is_left_after(job, &seen));
        seen.append(&mut members(&array.tasks));
    }
    let mut run_later = BTreeSet::new();
    for array in arrays.iter_mut().rev() {
        array.jobs.retain_mut(|job| is_left_after(job, &run_later));
        run_later.append(&mut members(&task_set(array.attempts())));
    }
}

/// Takes these tasks out of the job's record.
fn is_left_after(job: &mut Job, tasks: &BTreeSet<u32>) -> bool {
    job.last.task().is_none_or(|task| !tasks.contains(&task)) && job.last.drop_tasks(tasks)
}
