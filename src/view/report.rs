//! `jobstats ID`: whichever report suits each job.

use std::io::Write;

use super::options::Format;
use super::session::Session;
use super::{active, explain, reports, summary};
use crate::analysis::group::Group;
use crate::error::{Error, Result};
use crate::model::Job;
use crate::query::{Phase, Query};
use crate::requests;
use crate::selector::Ids;

pub fn show(session: &Session, out: &mut dyn Write) -> Result<()> {
    let query = Query { phase: Phase::Any, in_depth: true, ..session.query() };
    let mut submissions = session.submissions(&query)?;
    let is_whole_array = |jobs: &[Job]| {
        jobs.iter().any(|job| job.last.is_array()) && !query.ids.iter().any(|ids| names_single_tasks(ids, jobs))
    };
    let has_not_begun = |jobs: &[Job]| jobs.iter().flat_map(Job::attempts).all(|attempt| attempt.is_active());
    if let [jobs] = &submissions[..]
        && is_whole_array(jobs)
        && has_not_begun(jobs)
        && session.options.format != Format::Html
    {
        let waiting = submissions.into_iter().flatten().map(|job| job.last).collect();
        return active::write(session, waiting, out).map_err(Error::Output);
    }
    session.investigate(submissions.iter_mut().flatten())?;

    // Each kind is worked out together, so that the scheduler is asked once, and then put back in order.
    let kinds: Vec<_> = submissions.iter().map(|jobs| (!is_whole_array(jobs)).then_some(jobs.len())).collect();
    let (arrays, jobs): (Vec<_>, Vec<_>) = submissions.into_iter().partition(|jobs| is_whole_array(jobs));
    let mut groups: Vec<_> = arrays.into_iter().filter_map(|jobs| crate::analysis::summary::of_array(&jobs)).collect();
    requests::keep_within_limits(groups.iter_mut().flat_map(Group::advice_mut), &session.source, session.cx);
    if groups.len() > 1 && groups.iter().any(|group| !group.failures.is_empty()) {
        session
            .cx
            .console
            .hint("each array is shown by itself; if one reruns another, --failed-tasks or --rerun shows what is left");
    }
    summary::note_uncounted(&groups, session.cx.console);
    let explanations = requests::explain(jobs.into_iter().flatten().collect(), &session.source, session.cx);
    let mut of_arrays = groups.iter().map(|group| summary::report(group, 0, session));
    let mut of_jobs = explanations.iter().map(|explanation| explain::report(explanation, true, session));
    let in_order = kinds.into_iter().flat_map(|kind| match kind {
        Some(count) => of_jobs.by_ref().take(count).collect(),
        None => Vec::from_iter(of_arrays.next()),
    });
    reports::write(in_order, session, out).map_err(Error::Output)
}

/// As `19.3` does, or the number that a task has for itself.
fn names_single_tasks(ids: &Ids, jobs: &[Job]) -> bool {
    let mut naming = ids.iter().filter(|id| jobs.iter().any(|job| id.has_number_of(&job.last)));
    naming.all(|id| {
        id.tasks
            .map_or(jobs.iter().all(|job| job.last.number() != Some(id.number)), |tasks| tasks.count() == 1)
    })
}
