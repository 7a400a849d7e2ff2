//! What `--failed-tasks` and `--rerun` share: the latest run of each task, and the check that none is missing.

use std::collections::BTreeSet;

use super::session::Session;
use crate::analysis::group::Group;
use crate::analysis::summary::Counted;
use crate::analysis::sweep;
use crate::error::{Error, Result};
use crate::model::{Job, Outcome};
use crate::text::counted;

/// A group for each submission, less the tasks that a later one ran again.
pub fn groups(mut submissions: Vec<Vec<Job>>, mut counted_tasks: Counted, session: &Session) -> Result<Vec<Group>> {
    let console = session.cx.console;
    if console.has_gap() {
        return Err(incomplete("some records could not be read"));
    }
    let numbers: BTreeSet<_> = submissions.iter().flatten().map(|job| job.last.number()).collect();
    if numbers.len() < submissions.len() {
        return Err(Error::Usage("several jobs have that number; leave out -a, or choose with --cluster".into()));
    }
    sweep::keep_latest_runs(&mut submissions);
    let groups: Vec<_> = submissions.iter().filter_map(|jobs| counted_tasks.with(jobs)).collect();
    let unfinished: u64 = groups.iter().map(|group| group.count(Outcome::is_active)).sum();
    if unfinished > 0 && unfinished == groups.iter().map(Group::jobs).sum::<u64>() {
        console.warn("no task has finished yet");
    } else if unfinished > 0 {
        console.warn(format_args!("not counting {} still running or waiting", counted(unfinished, "task")));
    }
    groups.iter().filter(|group| group.array.is_some()).try_for_each(check_complete)?;
    Ok(groups)
}

fn check_complete(group: &Group) -> Result<()> {
    let known = group.failed_tasks();
    let so_far = if known.is_empty() {
        String::new()
    } else {
        format!(" (those known to have failed are {known})")
    };
    let unknown = group.count(|outcome| outcome == Outcome::Unknown);
    if unknown > 0 {
        Err(incomplete(&format!("the record does not show how {} ended{so_far}", counted(unknown, "task"))))
    } else if group.has_uncounted || group.count(Outcome::is_failure) > known.count() {
        Err(incomplete(&format!(
            "some tasks are unaccounted for, as their record does not say which they are{so_far}"
        )))
    } else {
        Ok(())
    }
}

fn incomplete(cause: &str) -> Error {
    Error::Failed(format!("the list of failed tasks would be incomplete: {cause}"))
}
