//! Unfinished jobs, with each array folded into one row for each state.

use std::collections::BTreeMap;

use crate::job::{Job, JobId, Outcome, Part, TaskSet};

/// Running first, then waiting, then blocked.
pub fn fold(jobs: Vec<Job>) -> Vec<Job> {
    let mut rows: BTreeMap<(Outcome, Option<JobId>, usize), Vec<Job>> = BTreeMap::new();
    for (index, job) in jobs.into_iter().enumerate() {
        let id = job.id.clone().map(|id| if id.is_array() { JobId::new(id.number, None) } else { id });
        rows.entry((job.outcome(), id, if job.is_array() { 0 } else { index })).or_default().push(job);
    }
    rows.into_values().filter_map(one_row).collect()
}

/// The row shows the tasks nearest to their limits: the longest run, and the largest peak.
fn one_row(tasks: Vec<Job>) -> Option<Job> {
    let mut row = tasks.iter().rev().max_by_key(|task| (task.usage.wall, task.count()))?.clone();
    if tasks.len() > 1 {
        let known: TaskSet =
            tasks.iter().flat_map(|task| &task.id).flat_map(|id| id.tasks().ranges().to_vec()).collect();
        row.id.as_mut()?.part = if known.is_empty() { Part::UnknownTasks } else { Part::Tasks(known.into()) };
        row.usage.memory = tasks.iter().filter_map(|task| task.usage.memory).max();
        row.usage.limited_memory = tasks.iter().filter_map(|task| task.usage.limited_memory).max();
        row.host.take_if(|host| tasks.iter().any(|task| task.host.as_ref() != Some(host)));
    }
    Some(row)
}
