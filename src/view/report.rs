//! `jobstats ID`: whichever report suits the job.

use std::io::Write;

use super::session::Session;
use super::{active, explain, summary};
use crate::analysis::summary::{Grouping, Summariser};
use crate::error::{Error, Result};
use crate::model::Job;
use crate::query::{Phase, Query};
use crate::selector::{Ids, Selector};

pub fn show(session: &Session, out: &mut dyn Write) -> Result<()> {
    let query = Query { phase: Phase::Any, in_depth: true, ..session.query() };
    let submissions = session.submissions(&query)?;
    let jobs = || submissions.iter().flatten();
    let is_one_task = query.ids.as_ref().and_then(Ids::only).is_some_and(|id| names_one_task(id, jobs()));
    let written = if is_one_task || !jobs().any(|job| job.last.is_array()) {
        explain::write(session, submissions.into_iter().flatten().collect(), out)
    } else if jobs().flat_map(Job::attempts).all(|attempt| attempt.is_active()) {
        active::write(session, submissions.into_iter().flatten().map(|job| job.last).collect(), out)
    } else {
        let mut summariser = Summariser::new(Grouping::ByWork);
        submissions.into_iter().for_each(|jobs| summariser.push(&jobs));
        summary::write(session, &query, &summariser.finish(), out)
    };
    written.map_err(Error::Output)
}

/// As `19.3` does, or the number that the task has for itself.
fn names_one_task<'a>(id: Selector, mut jobs: impl Iterator<Item = &'a Job>) -> bool {
    id.tasks.is_some_and(|tasks| tasks.count() == 1) || jobs.all(|job| job.last.detail().raw_id == Some(id.number))
}
