//! The jobs that an id names, from the history and the queue together.

use std::collections::{HashMap, HashSet};

use super::join::Joiner;
use super::source::Source;
use crate::console::Topic;
use crate::error::Result;
use crate::input::Context;
use crate::model::{Attempt, Job, Outcome, Part, TaskRange};
use crate::query::Phase;
use crate::selector::{Ids, Selector};

/// Each submission with one of the numbers, in the order asked and then oldest first, and its jobs in the order of
/// their tasks. No filter is applied.
pub fn submissions(ids: &Ids, source: &Source, cx: Context) -> Result<Vec<Vec<Job>>> {
    let submissions = submissions_found(ids, source, cx)?;
    let mut unmet: HashSet<_> = ids.iter().collect();
    for job in submissions.iter().flatten() {
        for id in ids.with_number_of(&job.last).filter(|id| id.names(&job.last)) {
            unmet.remove(&id);
        }
    }
    match Ids::new(ids.iter().filter(|id| unmet.contains(id))).map(|missing| source.no_such_job(&missing, cx.query)) {
        Some(error) if submissions.is_empty() => return Err(error),
        Some(error) => cx.console.fail_in_part(error),
        None => {}
    }
    Ok(submissions)
}

/// As `submissions`, where an id need not name any job.
pub fn submissions_found(ids: &Ids, source: &Source, cx: Context) -> Result<Vec<Vec<Job>>> {
    let mut submissions = Vec::new();
    let mut joiner = Joiner::new(cx.query);
    for record in records(ids, source, cx)? {
        joiner.push(record, |jobs| submissions.push(jobs));
    }
    joiner.finish(|jobs| submissions.push(jobs));

    let place = |jobs: &[Job]| jobs.iter().find_map(|job| ids.place_of(&job.last));
    submissions.sort_by_key(|jobs| (place(jobs), jobs.last().map(|job| job.last.position)));
    if !cx.query.reused_ids {
        let older = take_out_older(&mut submissions, ids);
        older.iter().for_each(|jobs| warn_if_cut_off(jobs, &submissions, cx));
    }
    submissions.iter_mut().for_each(|jobs| narrow(jobs, ids));
    submissions.retain(|jobs| !jobs.is_empty());
    Ok(submissions)
}

/// Of the submissions that have had one number on one cluster, only the last is left.
fn take_out_older(submissions: &mut Vec<Vec<Job>>, ids: &Ids) -> Vec<Vec<Job>> {
    let mut seen = HashSet::new();
    let mut is_newest = |jobs: &[Job]| {
        let place = jobs.iter().find_map(|job| ids.place_of(&job.last));
        jobs.first().is_some_and(|job| seen.insert((place, job.last.detail().cluster.clone())))
    };
    submissions.reverse();
    let older = submissions.extract_if(.., |jobs| !is_newest(jobs)).collect();
    submissions.reverse();
    older
}

/// By the rule on reused numbers, these are an older job. But they may be the first tasks of the newer one.
fn warn_if_cut_off(older: &[Job], newer: &[Vec<Job>], cx: Context) {
    let Some(Job { last: old, .. }) = older.iter().find(|job| job.last.is_array()) else { return };
    let is_alike = |job: &&Job| {
        job.last.is_array()
            && (job.last.number(), &job.last.user, &job.last.name) == (old.number(), &old.user, &old.name)
    };
    let tasks: HashSet<_> = newer.iter().flatten().filter(is_alike).map(|job| job.last.task()).collect();
    if !tasks.is_empty()
        && older.iter().any(|job| !tasks.contains(&job.last.task()))
        && let Some(number) = old.number()
    {
        let cause = "ended over 30 days before the others were submitted, and are left out as an older job's";
        cx.console.warn_of_gap(
            Topic::UncountedTasks
                .note(format_args!("some tasks of array {number} {cause}; `-j {number} -a` lists them")),
        );
    }
}

/// In finishing order, with the unfinished ones last.
fn records(ids: &Ids, source: &Source, cx: Context) -> Result<Vec<Attempt>> {
    if cx.query.phase == Phase::Active
        && let Some(queued) = source.queued(cx).transpose()?
        && ids.iter().all(|id| queued.iter().any(|job| id.has_number_of(job)))
    {
        return Ok(queued);
    }
    let mut records = Vec::new();
    let history = source.recorded(cx, &mut |record| {
        records.push(record);
        Ok(())
    });
    if cx.query.phase == Phase::Active || ids.iter().any(|id| may_be_queued(id, &records, cx.query.phase)) {
        take_unfinished_from(source.queued_if_possible(cx), &mut records);
    }
    match history {
        Err(error) if records.is_empty() => return Err(error),
        Err(error) => cx.console.warn_of_gap(error),
        Ok(()) => {}
    }
    let unfinished: Vec<_> = records.extract_if(.., |record| record.is_active()).collect();
    records.extend(unfinished);
    Ok(records)
}

/// An array can have more tasks to come, and a failure can have been queued again.
fn may_be_queued(id: Selector, records: &[Attempt], phase: Phase) -> bool {
    match records.iter().rfind(|record| id.has_number_of(record)) {
        Some(last) => phase == Phase::Any && (last.is_array() || last.outcome() != Outcome::Success),
        None => true,
    }
}

/// The controller knows better what is still unfinished, but only the accounts know how it was submitted.
fn take_unfinished_from(mut queue: Vec<Attempt>, records: &mut Vec<Attempt>) {
    if queue.is_empty() {
        return;
    }
    let launches: HashMap<_, _> = records.iter().map(|record| (record.number(), record.launch())).collect();
    for job in &mut queue {
        if let Some(&launch) = launches.get(&job.number())
            && (launch.command.is_some() || launch.folder.is_some())
        {
            job.set_launch(launch.clone());
        }
    }
    records.retain(|record| !record.is_active());
    records.extend(queue);
}

fn narrow(jobs: &mut Vec<Job>, ids: &Ids) {
    jobs.retain_mut(|job| {
        job.earlier.retain_mut(|attempt| ids.narrow(attempt));
        ids.narrow(&mut job.last)
    });
    // A record that does not say which tasks it is of matters only if some that were asked for have no other.
    let with_own_record = jobs.iter().filter(|job| job.last.task().is_some()).count() as u64;
    let naming = ids.iter().filter(|id| jobs.first().is_some_and(|job| id.has_number_of(&job.last)));
    let asked: Option<u64> = naming.map(|id| id.tasks.map(TaskRange::count)).sum();
    if asked == Some(with_own_record) {
        jobs.retain(|job| job.last.part() != Some(&Part::UnknownTasks));
    }
    jobs.sort_unstable_by(|a, b| (&a.last.id, a.last.position).cmp(&(&b.last.id, b.last.position)));
}
