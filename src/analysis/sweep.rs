//! Several arrays as one sweep: an array, and the reruns of its failed tasks.

use std::collections::BTreeSet;

use crate::model::Job;

/// Tasks that share a record are compared one by one, up to this many.
const MOST_SHARED: usize = 1 << 22;

/// Leaves each task only in the array that was submitted last, and the arrays in that order.
pub fn keep_latest_runs(arrays: &mut [Vec<Job>]) {
    arrays.sort_by_key(|jobs| {
        (
            jobs.iter().flat_map(Job::attempts).filter_map(|attempt| attempt.submitted).min(),
            jobs.first().and_then(|job| job.last.number()),
        )
    });
    let mut run_later = BTreeSet::new();
    for (index, jobs) in arrays.iter_mut().enumerate().rev() {
        jobs.retain_mut(|job| {
            job.last.task().is_none_or(|task| !run_later.contains(&task)) && job.last.drop_tasks(&run_later)
        });
        if index > 0 {
            let ranges = jobs.iter().flat_map(|job| &job.last.id).flat_map(|id| id.tasks().ranges().to_vec());
            run_later.extend(
                ranges
                    .flat_map(|range| (range.first..=range.last).step_by(range.step as usize))
                    .take(MOST_SHARED),
            );
        }
    }
}
