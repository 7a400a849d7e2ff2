//! Lists such as `afterok:7_*(unfulfilled),afterany:8:9+10(failed)`.

use crate::model::{Dependencies, Dependency, JobId};
use crate::values::whole;

/// `task` is that of the job that waits: with `aftercorr`, it waits for the task of the same number.
pub fn parse(list: &str, task: Option<u32>) -> Dependencies {
    let mut jobs = Vec::new();
    for entry in list.split([',', '?']) {
        let Some((kind, ids)) = entry.split('(').next().and_then(|entry| entry.split_once(':')) else {
            continue;
        };
        for id in ids.split(':').filter_map(|id| id.split('+').next()) {
            let (number, named_task) = id.split_once('_').unwrap_or((id, ""));
            let task = if kind == "aftercorr" { task } else { whole(named_task) };
            jobs.extend(whole(number).map(|number| Dependency {
                job: JobId::new(number, task),
                kind: kind.into(),
                is_broken: entry.ends_with("(failed)"),
            }));
        }
    }
    Dependencies {
        jobs,
        are_alternatives: list.contains('?'),
        is_singleton: list.contains("singleton"),
    }
}
