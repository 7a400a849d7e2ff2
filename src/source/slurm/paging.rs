//! Getting the right jobs out of slurmdbd with the least work for it.
//!
//! sacct has no "last N". So windows of end times are asked for, newest first and without steps, until there
//! are enough jobs; steps are then fetched for just those.

use std::collections::{BTreeSet, HashMap};

use super::sacct::{Depth, Sacct, ended_between, exact_id};
use super::windows::Windows;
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
            && let Some(jobs) = windows.next(&mut sacct)?
        {
            candidates.extend(jobs.into_iter().rev().filter(may_match));
            continue;
        }
        let batch: Vec<_> = candidates.drain(..wanted.min(candidates.len())).collect();
        if batch.is_empty() {
            return chosen.into_iter().rev().try_for_each(sink);
        }
        windows.pause();
        let complete = if depth == Depth::WithSteps { batch } else { with_steps(batch, &mut sacct, query)? };
        chosen.extend(complete.into_iter().filter(|job| query.matches(job)));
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

/// Turns outlines, newest first, into whole jobs.
fn with_steps(mut jobs: Vec<Job>, sacct: &mut Sacct, query: &Query) -> Result<Vec<Job>> {
    // Ids wrap and attempts share one, so the times are part of the key.
    let key = |job: &Job| (job.task(), job.id.as_ref().map(JobId::without_task), job.submitted, job.started, job.ended);
    for batch in jobs.chunks_mut(IDS_A_CALL) {
        let ends = || batch.iter().filter_map(|job| job.ended);
        let Some((oldest, newest)) = ends().min().zip(ends().max()) else { continue };
        let ids = Vec::from_iter(batch.iter().filter_map(exact_id).collect::<BTreeSet<_>>()).join(",");
        // The end times let the database use an index; by id alone, a task costs a search of every job.
        let selection = [vec!["-j".into(), ids], ended_between(oldest, newest.plus(Seconds(1)), query)].concat();
        let mut whole: HashMap<_, _> =
            sacct.ask(Depth::WithSteps, selection)?.into_iter().map(|job| (key(&job), job)).collect();
        for job in batch {
            *job = whole.remove(&key(job)).unwrap_or_else(|| job.clone());
        }
    }
    Ok(jobs)
}
