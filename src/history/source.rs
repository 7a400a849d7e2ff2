//! Where records come from.

use std::collections::HashSet;
use std::path::PathBuf;

use super::chains;
use super::files::{Copies, Files};
use crate::error::{Error, Result};
use crate::input::log::Walk;
use crate::input::open::Input;
use crate::input::{Context, Sink};
use crate::model::Attempt;
use crate::query::{Depth, Query};
use crate::scheduler::Schedulers;
use crate::scheduler::traits::Live;
use crate::selector::Ids;

const DEMO: &[u8] = include_bytes!("../../fixtures/demo/accounting");

/// When the demo's queue was listed: 2026-11-27 20:00 UTC.
pub const DEMO_TIME: i64 = 1_795_809_600;

pub enum Source<'a> {
    Demo(&'a Schedulers),
    Saved(&'a Schedulers, &'a [PathBuf], &'a Copies),
    Live(Box<dyn Live + 'a>),
}

impl Source<'_> {
    /// Hands over, oldest first, what `Query::must_fetch` picks: with a limit, at least the last so many.
    pub(super) fn recorded(&self, cx: Context, sink: Sink) -> Result<()> {
        match self {
            Self::Demo(schedulers) => {
                Walk::new(schedulers.log_formats(), cx)?.one(Input::of_stream("the demo history", DEMO)?, sink)
            }
            Self::Saved(schedulers, paths, copies) => Files::new(schedulers, copies, cx).read(paths, sink),
            Self::Live(scheduler) => scheduler.history(cx, sink),
        }
    }

    /// Whether it can be asked again, and answers sooner when asked for less.
    pub(super) fn can_read_part(&self, cx: Context) -> bool {
        match self {
            Self::Demo(_) => false,
            Self::Saved(schedulers, paths, copies) => Files::new(schedulers, copies, cx).are_logs(paths),
            Self::Live(scheduler) => scheduler.can_read_part(),
        }
    }

    /// The unfinished jobs that a scheduler reports. Saved output has its own among the recorded ones.
    pub fn queued(&self, cx: Context) -> Option<Result<Vec<Attempt>>> {
        match self {
            Self::Demo(schedulers) => {
                let jobs = schedulers.iter().find_map(|scheduler| scheduler.demo_queue(cx))?;
                Some(jobs.map(|mut jobs| {
                    chains::trace(&mut jobs);
                    jobs
                }))
            }
            Self::Saved(..) => None,
            Self::Live(scheduler) => Some(queue(scheduler.as_ref(), cx)),
        }
    }

    /// For when the queue only adds to an answer: its failure is a note.
    pub(super) fn queued_if_possible(&self, cx: Context) -> Vec<Attempt> {
        self.queued(cx).unwrap_or(Ok(Vec::new())).unwrap_or_else(|error| {
            cx.console.warn(format_args!("unfinished jobs are not included: {error}"));
            Vec::new()
        })
    }

    pub fn live(&self) -> Option<&dyn Live> {
        match self {
            Self::Demo(_) | Self::Saved(..) => None,
            Self::Live(scheduler) => Some(scheduler.as_ref()),
        }
    }

    pub fn no_such_job(&self, ids: &Ids, query: &Query) -> Error {
        let advice = match self {
            Self::Demo(_) => "`jobstats --demo -a` lists the jobs of the demo",
            Self::Saved(..) => "it is not in what --file names; leave out the id to see what is",
            Self::Live(scheduler) => scheduler.why_no_such_job(query),
        };
        Error::Failed(format!("no such job: {ids}; {advice}"))
    }
}

/// A chain of dependencies can lead to another job of the same owner, or of anybody. Each is one more question.
fn queue(scheduler: &dyn Live, cx: Context) -> Result<Vec<Attempt>> {
    let mut jobs = scheduler.queue(cx)?;
    if !cx.query.is_for_a_report() {
        return Ok(jobs);
    }
    let owner = jobs.first().and_then(|job| job.user.as_deref()).map(String::from);
    let of_owner = Query { ids: None, users: Vec::from_iter(owner), ..cx.query.clone() };
    let of_anybody = Query { ids: None, users: Vec::new(), depth: Depth::Row, ..cx.query.clone() };
    let is_narrow = cx.query.ids.is_some() || !cx.query.users.is_empty();
    let wider = [cx.query.ids.as_ref().and(Some(&of_owner)), is_narrow.then_some(&of_anybody)];
    for query in wider.into_iter().flatten() {
        if !chains::leads_outside(&jobs) {
            break;
        }
        let listed: HashSet<_> = jobs.iter().map(Attempt::number).collect();
        match scheduler.queue(Context { query, ..cx }) {
            Ok(others) => jobs.extend(others.into_iter().filter(|job| !listed.contains(&job.number()))),
            Err(error) => cx.console.warn(format_args!("dependencies were not followed to their end: {error}")),
        }
    }
    chains::trace(&mut jobs);
    jobs.retain(|job| cx.query.is_in_scope(job));
    Ok(jobs)
}
