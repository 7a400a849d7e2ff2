//! The jobs that an id names, from the history and the queue together.

use std::collections::HashSet;

use super::join::Joiner;
use super::source::Source;
use crate::error::Result;
use crate::input::Context;
use crate::model::{Attempt, Job, Outcome, Part};
use crate::query::Phase;
use crate::selector::Selector;

/// Each submission with the number, oldest first, and its jobs in the order of their tasks. No filter is applied.
pub fn submissions(id: Selector, source: &Source, cx: Context) -> Result<Vec<Vec<Job>>> {
    let mut submissions = Vec::new();
    let mut joiner = Joiner::default();
    for record in records(source, cx)? {
        joiner.push(record, |jobs| submissions.push(jobs));
    }
    joiner.finish(|jobs| submissions.push(jobs));
    submissions.sort_by_key(|jobs| jobs.last().map(|job| job.last.position));
    if !cx.query.reused_ids {
        keep_newest_of_each_cluster(&mut submissions);
    }
    submissions.iter_mut().for_each(|jobs| narrow(jobs, id));
    submissions.retain(|jobs| !jobs.is_empty());
    if submissions.is_empty() {
        Err(source.no_such_job(id, cx.query))
    } else {
        Ok(submissions)
    }
}

/// In finishing order, with the unfinished ones last.
fn records(source: &Source, cx: Context) -> Result<Vec<Attempt>> {
    if cx.query.phase == Phase::Active
        && let Some(queued) = source.queued(cx).transpose()?
        && !queued.is_empty()
    {
        return Ok(queued);
    }
    let mut records = Vec::new();
    let history = source.recorded(cx, &mut |record| {
        records.push(record);
        Ok(())
    });
    let may_go_on =
        |last: &Attempt| cx.query.phase == Phase::Any && (last.is_array() || last.outcome() != Outcome::Success);
    if cx.query.phase != Phase::Active && records.last().is_none_or(may_go_on) {
        let queued = source.queued_if_possible(cx);
        // The controller knows better than the accounts what is still unfinished.
        if !queued.is_empty() {
            records.retain(|record| !record.is_active());
            records.extend(queued);
        }
    }
    match history {
        Err(error) if records.is_empty() => return Err(error),
        Err(error) => cx.console.warn_of_gap(error),
        Ok(()) => {}
    }
    records.sort_by_key(Attempt::is_active);
    Ok(records)
}

fn keep_newest_of_each_cluster(submissions: &mut Vec<Vec<Job>>) {
    let mut clusters = HashSet::new();
    submissions.reverse();
    submissions.retain(|jobs| jobs.first().is_some_and(|job| clusters.insert(job.last.detail().cluster.clone())));
    submissions.reverse();
}

fn narrow(jobs: &mut Vec<Job>, id: Selector) {
    jobs.retain_mut(|job| {
        job.earlier.retain_mut(|attempt| id.narrow(attempt));
        id.narrow(&mut job.last)
    });
    // A record that does not say which tasks it is of matters only if some that were asked for have no other.
    let with_own_record = jobs.iter().filter(|job| job.last.task().is_some()).count() as u64;
    if id.tasks.is_some_and(|asked| asked.count() == with_own_record) {
        jobs.retain(|job| job.last.part() != Some(&Part::UnknownTasks));
    }
    jobs.sort_unstable_by(|a, b| (&a.last.id, a.last.position).cmp(&(&b.last.id, b.last.position)));
}
