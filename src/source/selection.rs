//! From what a source hands over to exactly the jobs that were asked for.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::{Context, Sink, Source};
use crate::error::{Error, Result};
use crate::job::{ID_LIFETIME, Job, Outcome, Part};
use crate::query::{Phase, Query, Selector};

/// What a search found besides the jobs that it handed over.
#[derive(Default)]
pub struct Found {
    pub count: u64,
    /// Records of the job asked for that were left out because they are unfinished.
    pub unfinished: Vec<Job>,
}

impl Source {
    /// Hands over the jobs that match: oldest first, or for an id in the order of its tasks.
    pub fn select(&self, cx: Context, sink: Sink) -> Result<Found> {
        let mut found = Found::default();
        let mut deliver = |job| {
            found.count += 1;
            sink(job)
        };
        if let Some(id) = cx.query.id {
            let records = self.records_of(id, cx)?;
            // A report is about how each task stands now, so its filters go by the last attempt.
            let by_last: HashMap<_, _> = records
                .iter()
                .filter(|_| cx.query.phase == Phase::Any)
                .map(|job| (job.id.clone(), cx.query.matches(job)))
                .collect();
            let is_wanted = |job: &Job| by_last.get(&job.id).copied().unwrap_or_else(|| cx.query.matches(job));
            let (mut jobs, others): (Vec<_>, Vec<_>) = records.into_iter().partition(is_wanted);
            found.unfinished = others.into_iter().filter(|job| job.outcome().is_active()).collect();
            jobs.drain(..jobs.len().saturating_sub(cx.query.limit.unwrap_or(usize::MAX)));
            let mut unsorted = &mut jobs[..];
            while !unsorted.is_empty() {
                let (older, newest) = unsorted.split_at_mut(generation_start(unsorted));
                newest.sort_by(|a, b| a.id.cmp(&b.id));
                unsorted = older;
            }
            jobs.into_iter().try_for_each(deliver)?;
        } else if let Some(limit) = cx.query.limit {
            let mut last = VecDeque::new();
            self.matching(cx, &mut |job| {
                if last.len() == limit {
                    last.pop_front();
                }
                last.push_back(job);
                Ok(())
            })?;
            last.into_iter().try_for_each(deliver)?;
        } else {
            self.matching(cx, &mut deliver)?;
        }
        Ok(found)
    }

    fn matching(&self, cx: Context, sink: Sink) -> Result<()> {
        let mut offer = |job: Job| if cx.query.matches(&job) { sink(job) } else { Ok(()) };
        if cx.query.phase == Phase::Active
            && let Some(queued) = self.queued(cx)
        {
            return queued?.into_iter().try_for_each(offer);
        }
        let mut has_arrays = false;
        self.recorded(cx, &mut |job| {
            has_arrays |= job.is_array();
            offer(job)
        })?;
        if cx.query.phase == Phase::Any && has_arrays {
            self.queued_if_possible(cx).into_iter().flatten().try_for_each(offer)?;
        }
        Ok(())
    }

    /// Every record of the job, in finishing order, with the unfinished ones last.
    fn records_of(&self, id: Selector, cx: Context) -> Result<Vec<Job>> {
        let query = cx.query;
        let mut jobs = Vec::new();
        if query.phase == Phase::Active
            && let Some(queued) = self.queued(cx)
        {
            jobs = queued?;
            if !jobs.is_empty() {
                return Ok(jobs.into_iter().filter_map(|job| id.narrow(job)).collect());
            }
        }
        let history = self.recorded(cx, &mut |job| {
            jobs.push(job);
            Ok(())
        });
        let may_go_on = |job: &Job| job.is_array() || job.outcome() != Outcome::Success;
        let asks_queue = jobs.is_empty() || (query.phase == Phase::Any && jobs.last().is_some_and(may_go_on));
        if asks_queue && (history.is_ok() || !matches!(self, Self::Slurm)) {
            // The controller knows better than the accounts what is still unfinished.
            if let Some(queued) = self.queued_if_possible(cx).filter(|queued| !queued.is_empty()) {
                jobs.retain(|job| !job.outcome().is_active());
                jobs.extend(queued);
            }
        }
        match history {
            Err(error) if jobs.is_empty() => return Err(error),
            Err(error) => cx.console.warn(error),
            Ok(()) => {}
        }
        jobs.sort_by_key(|job| job.outcome().is_active());
        if !query.reused_ids {
            jobs.drain(..generation_start(&jobs));
        }
        let jobs: Vec<_> = without_double_counts(jobs, id).into_iter().filter_map(|job| id.narrow(job)).collect();
        if jobs.is_empty() { Err(self.no_such_job(id, query)) } else { Ok(jobs) }
    }

    /// For when the queue only adds to an answer: its failure is a note.
    fn queued_if_possible(&self, cx: Context) -> Option<Vec<Job>> {
        self.queued(cx)?
            .inspect_err(|error| cx.console.warn(format_args!("unfinished jobs are not included: {error}")))
            .ok()
    }

    fn no_such_job(&self, id: Selector, query: &Query) -> Error {
        let advice = match self {
            Self::Demo => "`jobstats --demo -a` lists the jobs of the demo",
            Self::Saved(_) => "it is not in what --file names; leave out the id to see what is",
            Self::Slurm if query.cluster.is_some() => "check the id and the cluster's name",
            Self::Slurm => "check the id; the site may also hide other users' jobs",
            Self::GridEngine(_) => "check the id; a job deleted while it waited leaves no record",
            Self::Pbs(_) => "check the id; the server may no longer remember it",
        };
        Error::Failed(format!("no such job: {id}; {advice}"))
    }
}

/// Where the newest job's records begin, among all that have its number.
fn generation_start(jobs: &[Job]) -> usize {
    let Some(newest) = jobs.last() else { return 0 };
    let mut submitted = None;
    let older = jobs.iter().rposition(|job| {
        let is_stale =
            job.finished_at().zip(submitted).is_some_and(|(ended, submitted)| ended.plus(ID_LIFETIME) < submitted);
        submitted = [submitted, job.submitted.or(job.finished_at())].into_iter().flatten().min();
        is_stale || job.user.as_ref().zip(newest.user.as_ref()).is_some_and(|(owner, newest)| owner != newest)
    });
    older.map_or(0, |index| index + 1)
}

/// A record shared by several tasks can name some that have a record of their own.
fn without_double_counts(mut jobs: Vec<Job>, id: Selector) -> Vec<Job> {
    let own: BTreeSet<u32> = jobs.iter().filter_map(Job::task).collect();
    let has_all_asked_for =
        id.tasks.is_some_and(|asked| own.range(asked.first..=asked.last).count() as u64 == asked.count());
    jobs.retain(|job| !has_all_asked_for || job.id.as_ref().is_none_or(|id| id.part != Part::UnknownTasks));
    // A task that waits may well have run before.
    jobs.retain_mut(|job| job.outcome().is_active() || job.drop_tasks(&own));
    jobs
}

/// Notices an attempt that was recorded twice, among the last few thousand.
#[derive(Default)]
pub struct Repeats {
    recent: HashSet<u64>,
    older: HashSet<u64>,
}

impl Repeats {
    const REMEMBERED: usize = 1 << 14;

    pub fn is_new(&mut self, job: &Job) -> bool {
        // With no time on them, equal records are as likely to be equal attempts.
        let Some(time) = job.started.or(job.submitted).filter(|_| job.id.is_some()) else { return true };
        let attempt = FixedState::default().hash_one((&job.id, time, &job.host, job.ending, job.request.memory));
        if self.recent.len() == Self::REMEMBERED {
            std::mem::swap(&mut self.recent, &mut self.older);
            self.recent.clear();
        }
        self.recent.insert(attempt) && !self.older.contains(&attempt)
    }
}
