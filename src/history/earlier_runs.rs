//! The other runs of the same work as some jobs, by the same owners.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::select;
use super::source::Source;
use crate::console::Console;
use crate::error::Result;
use crate::input::Context;
use crate::model::{Attempt, work};
use crate::query::{Filter, Query};
use crate::text::Text;
use crate::units::Seconds;

const PERIOD: Seconds = Seconds::DAY.times(30);
const MOST_RUNS: usize = 100;

#[derive(Default)]
pub struct EarlierRuns(HashMap<(Option<Text>, Text), Vec<Attempt>>);

impl EarlierRuns {
    /// One question to the history, however many the jobs.
    pub fn find(jobs: &[&Attempt], source: &Source, cx: Context) -> Result<Self> {
        let patterns: BTreeSet<_> = jobs.iter().filter_map(|job| work::pattern_of(job)).collect();
        let Some(first) = jobs.first().filter(|_| !patterns.is_empty()) else { return Ok(Self::default()) };
        let ends = || jobs.iter().map(|job| job.finished_at());
        let limit = patterns.len() * (MOST_RUNS + 1);
        let mut filters = vec![Filter::Work(patterns)];
        // This only spares a scheduler the search of all the time since.
        filters.extend(
            ends()
                .max()
                .flatten()
                .filter(|_| source.live().is_some())
                .map(|last| Filter::StartedUntil(last.plus(PERIOD))),
        );
        let query = &Query {
            user: first
                .user
                .as_deref()
                .filter(|_| jobs.iter().all(|job| job.user == first.user))
                .map(String::from),
            cluster: cx.query.cluster.clone(),
            filters,
            ended_after: ends().min().flatten().map(|end| end.minus(PERIOD)),
            limit: Some(limit),
            ..Query::default()
        };
        let mut runs = Self::default();
        // What is wrong with the source has been said already.
        let console = Console::silent(cx.console);
        select::attempts(source, Context { query, console: &console, ..cx }, &mut |run| {
            work::pattern_of(&run)
                .into_iter()
                .for_each(|pattern| runs.0.entry((run.user.clone(), pattern)).or_default().push(run.clone()));
            Ok(())
        })?;
        Ok(runs)
    }

    /// The latest first.
    pub fn of(&self, job: &Attempt) -> Vec<&Attempt> {
        let runs = work::pattern_of(job).and_then(|pattern| self.0.get(&(job.user.clone(), pattern)));
        let is_another = |run: &&Attempt| (&run.id, run.started) != (&job.id, job.started);
        let is_recent = |run: &&Attempt| run.finished_at().map(|end| end.plus(PERIOD)) >= job.finished_at();
        runs.into_iter()
            .flatten()
            .rev()
            .filter(is_another)
            .filter(is_recent)
            .take(MOST_RUNS)
            .collect()
    }
}
