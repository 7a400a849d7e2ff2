//! A log with its rotated predecessors.

use std::fs::File;
use std::path::PathBuf;

use super::Walk;
use crate::clock::Timestamp;
use crate::error::{Error, Result};
use crate::input::context::{Context, Sink};
use crate::input::log::rotation::Snapshot;
use crate::input::log::tail::Tail;
use crate::input::log::{format, series};
use crate::input::open::Input;
use crate::query::Query;
use crate::units::Seconds;

const PERIODS_IN_DAYS: [u64; 3] = [1, 30, 365];

impl Walk<'_> {
    /// `logs` are newest first, by their names. Each is read only if the query reaches back to it.
    pub fn series(&self, logs: &[PathBuf], sink: Sink) -> Result<()> {
        let open_newest = || File::open(logs.first()?).ok();
        let before = open_newest().as_ref().and_then(Snapshot::of);
        let result = self
            .checked_series(&series::checked(logs, |path| self.formats.age(path), |log| self.opening_time(log)), sink);
        if let Some(before) = before {
            before.check(open_newest().as_ref(), &Input::name_of(&logs[0]), self.cx.console);
        }
        result
    }

    fn checked_series(&self, logs: &[PathBuf], sink: Sink) -> Result<()> {
        let mut inputs = logs.iter().filter_map(|path| Input::open(path).ok());
        let newest = inputs.find(|input| !format::is_blank(&input.head));
        let story = newest.as_ref().and_then(|input| self.formats.story_length(&input.head, self.cx));
        let walk = self.with_lead(story);
        match (self.tail(), story) {
            (Some(tail), None) => walk.series_backward(logs, tail, sink),
            (Some(_), Some(_)) if let Some(latest) = newest.and_then(|input| self.opening_time(&input)) => {
                walk.series_by_periods(logs, latest, sink)
            }
            _ => walk.series_forward(logs, sink),
        }
    }

    fn series_backward(&self, logs: &[PathBuf], mut tail: Tail, sink: Sink) -> Result<()> {
        for (index, path) in logs.iter().enumerate() {
            match Input::open(path).and_then(|input| self.backward(self.probed(input), &mut tail)) {
                _ if tail.is_overfull() => {
                    drop(tail);
                    return self.series_forward(logs, sink);
                }
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => self.forgive_predecessor(index, error)?,
            }
        }
        self.finish_tail(tail, sink)
    }

    fn series_forward(&self, logs: &[PathBuf], sink: Sink) -> Result<()> {
        let mut delay = self.delay();
        for (index, path) in logs.iter().enumerate().take(self.count_needed(logs)).rev() {
            if let Err(error) = Input::open(path).and_then(|input| self.forward(self.probed(input), &mut delay, sink)) {
                self.forgive_predecessor(index, error)?;
            }
        }
        self.finish(delay, sink)
    }

    /// The end of a log that can only be read forward: ever longer periods, until one holds the answer.
    fn series_by_periods(&self, logs: &[PathBuf], latest: Timestamp, sink: Sink) -> Result<()> {
        let asked = self.cx.query;
        for since in PERIODS_IN_DAYS.map(|days| latest.minus(Seconds::DAY.times(days))) {
            let query = &Query { ended_after: asked.ended_after.max(Some(since)), ..asked.clone() };
            let walk = Walk { cx: Context { query, ..self.cx }, formats: self.formats.clone(), ..*self };
            if walk.count_needed(logs) == self.count_needed(logs) {
                break;
            }
            let mut found = Vec::new();
            walk.series_forward(logs, &mut |attempt| {
                found.push(attempt);
                Ok(())
            })?;
            let is_enough = match &asked.ids {
                Some(ids) => ids.iter().all(|id| {
                    found
                        .iter()
                        .rfind(|attempt| id.has_number_of(attempt))
                        .is_some_and(|last| last.submitted >= Some(since))
                }),
                None => asked.limit.is_some_and(|limit| found.len() >= limit),
            };
            if is_enough && !asked.may_lack_tasks(&found) {
                return found.into_iter().try_for_each(sink);
            }
        }
        self.series_forward(logs, sink)
    }

    /// An unreadable predecessor must not hide the newer jobs.
    fn forgive_predecessor(&self, index: usize, error: Error) -> Result<()> {
        if index == 0 || !matches!(error, Error::Failed(_)) {
            return Err(error);
        }
        self.cx.console.warn_of_gap(format_args!("some jobs may be missing: {error}"));
        Ok(())
    }

    fn count_needed(&self, logs: &[PathBuf]) -> usize {
        let Some(earliest) = self.cx.query.earliest_fetch() else { return logs.len() };
        let began_earlier = |path: &PathBuf| {
            let began = Input::open(path).ok().and_then(|input| self.opening_time(&input));
            began.is_some_and(|began| began.plus(self.lead) < earliest)
        };
        logs.iter().position(began_earlier).map_or(logs.len(), |index| index + 1)
    }
}
