//! Getting the right jobs out of slurmdbd with the least work for it.
//!
//! sacct has no "last N". So windows of end times are asked for, newest first and without steps, until there
//! are enough jobs; steps are then fetched for just those.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::sacct::{Depth, Sacct, ended_between, exact_id};
use super::windows::{Window, Windows};
use crate::clock::Timestamp;
use crate::error::Result;
use crate::job::{Job, JobId};
use crate::query::{Query, Selector};
use crate::source::{Context, Sink};
use crate::units::Seconds;

const IDS_A_CALL: usize = 2000;

pub fn history(cx: Context, sink: Sink) -> Result<()> {
    let (query, mut sacct) = (cx.query, Sacct::new(cx));
    if let Some(id) = query.id {
        return by_id(id, &mut sacct)?.into_iter().try_for_each(sink);
    }
    let depth = if query.limit.is_none() && !query.is_selective() { Depth::WithSteps } else { Depth::Outline };
    let mut windows = Windows::new(cx, depth);
    // The master of a job on several nodes is known only from its steps.
    let any_host = Query { host: None, highmem: None, ..query.clone() };
    let may_match = |job: &Job| {
        if job.spans_nodes() && depth == Depth::Outline && (query.host.is_some() || !cx.config.highmem.hosts.is_empty())
        {
            any_host.matches(job)
        } else {
            query.matches(job)
        }
    };

    // Both newest first.
    let (mut chosen, mut candidates) = (Vec::new(), Vec::new());
    loop {
        let wanted = query.limit.map_or(usize::MAX, |limit| limit - chosen.len());
        if candidates.len() < wanted
            && let Some(Window { mut jobs, span }) = windows.next(&mut sacct)?
        {
            jobs.retain(may_match);
            if depth == Depth::WithSteps {
                let crossing_an_edge = jobs.iter_mut().filter(|job| !lies_within(job, &span)).collect();
                fetch_whole(crossing_an_edge, &mut sacct, query)?;
            }
            candidates.extend(jobs.into_iter().rev());
            continue;
        }
        let mut batch: Vec<_> = candidates.drain(..wanted.min(candidates.len())).collect();
        if batch.is_empty() {
            return chosen.into_iter().rev().try_for_each(sink);
        }
        windows.pause();
        if depth == Depth::Outline {
            fetch_whole(batch.iter_mut().collect(), &mut sacct, query)?;
        }
        chosen.extend(batch.into_iter().filter(|job| query.matches(job)));
    }
}

fn lies_within(job: &Job, span: &RangeInclusive<Timestamp>) -> bool {
    match (job.started, job.ended) {
        (Some(started), Some(ended)) => span.contains(&started) && span.contains(&ended),
        // It never ran, so it has no step to lose.
        _ => true,
    }
}

fn by_id(id: Selector, sacct: &mut Sacct) -> Result<Vec<Job>> {
    // sacct would read a larger number as another job's.
    if id.number > u32::MAX.into() {
        return Ok(Vec::new());
    }
    let whole = vec!["-j".into(), id.number.to_string()];
    let Some(range) = id.tasks.filter(|range| range.count() <= IDS_A_CALL as u64) else {
        return sacct.ask(Depth::WithSteps, whole);
    };
    let tasks: Vec<_> = (range.first..=range.last).map(|task| format!("{}_{task}", id.number)).collect();
    let mut jobs = sacct.ask(Depth::WithSteps, vec!["-j".into(), tasks.join(",")])?;
    // Tasks that never started share a record, which only the array's own id finds.
    if jobs.iter().filter_map(Job::task).collect::<BTreeSet<_>>().len() < tasks.len() {
        jobs.retain(|job| job.task().is_some());
        jobs.extend(sacct.ask(Depth::JobsOnly, whole)?.into_iter().filter(|job| job.task().is_none()));
    }
    Ok(jobs)
}

/// Replaces each job by its whole record, with all its steps.
fn fetch_whole(mut jobs: Vec<&mut Job>, sacct: &mut Sacct, query: &Query) -> Result<()> {
    // Ids wrap and attempts share one, so the times are part of the key.
    let key = |job: &Job| (job.task(), job.id.as_ref().map(JobId::without_task), job.submitted, job.started, job.ended);
    for batch in jobs.chunks_mut(IDS_A_CALL) {
        // The times let the database use an index; by id alone, a task costs a search of every job.
        // They filter steps too, so they must reach back to the first start.
        let times = || batch.iter().flat_map(|job| [job.started, job.ended]).flatten();
        let Some((oldest, newest)) = times().min().zip(times().max()) else { continue };
        let ids = Vec::from_iter(batch.iter().filter_map(|job| exact_id(job)).collect::<BTreeSet<_>>()).join(",");
        let selection = [vec!["-j".into(), ids], ended_between(oldest, newest.plus(Seconds(1)), query)].concat();
        let mut whole: HashMap<_, _> =
            sacct.ask(Depth::WithSteps, selection)?.into_iter().map(|job| (key(&job), job)).collect();
        for job in batch {
            if let Some(found) = whole.remove(&key(job)) {
                **job = found;
            }
        }
    }
    Ok(())
}
