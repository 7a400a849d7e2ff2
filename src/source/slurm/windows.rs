//! Spans of end times that cover Slurm's history, newest first, with no overlap.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::sacct::{Call, Depth, Sacct, alive_between, ended_between};
use crate::clock::Timestamp;
use crate::config::Program;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::source::Context;
use crate::source::values::span;
use crate::units::Seconds;

/// Each window is up to this many times as long as the one before.
const GROWTH: u64 = 8;
/// Windows stop growing when they hold this many jobs.
const FULL_WINDOW: u64 = 8000;
/// Where the site limits the length of a window, an open-ended search stops after this many.
const MOST_WINDOWS: usize = 100;
/// Few jobs end later than this after the last day on which they could have started.
const LONGEST_USUAL_RUN: Seconds = Seconds::DAY.times(31);
/// Slurm is younger than this.
const DAWN: i64 = 1_000_000_000;

/// The jobs that sacct found between two instants. It leaves out every step that lies outside them.
pub struct Window {
    pub jobs: Vec<Job>,
    pub span: RangeInclusive<Timestamp>,
}

pub struct Windows<'a> {
    cx: Context<'a>,
    depth: Depth,
    /// The last second of the next window.
    top: Timestamp,
    floor: Timestamp,
    length: Seconds,
    /// The site's MaxQueryTimeRange, once met.
    longest: Option<Seconds>,
    /// Calls under way, each with its window's last second and length.
    asked: VecDeque<(Timestamp, Seconds, Call)>,
    /// The last window was empty, so the next two are asked for at once.
    is_sparse: bool,
    answered: usize,
    /// With `-e`, the jobs that were still running at `top` are yet to be asked for.
    owes_long_runs: bool,
}

impl<'a> Windows<'a> {
    pub fn new(cx: Context<'a>, depth: Depth) -> Self {
        let query = cx.query;
        // The controller's clock can be ahead of ours.
        let now = cx.now.plus(Seconds::HOUR);
        let top = query.end.map_or(now, |end| end.plus(LONGEST_USUAL_RUN).min(now));
        let is_selective = query.is_selective() || query.succeeded == Some(false);
        let length = if query.user.is_none() { Seconds::HOUR.times(2) } else { Seconds::DAY };
        let length = if is_selective || query.limit.is_none_or(|limit| limit > 100) { length.times(4) } else { length };
        let floor = query.earliest_end().into_iter().fold(Timestamp::from_unix(DAWN), Timestamp::max);
        Self {
            cx,
            depth,
            top,
            floor,
            length,
            longest: None,
            asked: VecDeque::new(),
            is_sparse: false,
            answered: 0,
            owes_long_runs: top < now,
        }
    }

    pub fn next(&mut self, sacct: &mut Sacct) -> Result<Option<Window>> {
        if std::mem::take(&mut self.owes_long_runs) {
            let mut jobs = sacct.ask(self.depth, alive_between(self.top, self.top.plus(Seconds(1)), self.cx.query))?;
            jobs.retain(|job| job.ended > Some(self.top));
            return Ok(Some(Window { jobs, span: self.top..=self.top }));
        }
        if self.longest.is_some() && self.answered >= MOST_WINDOWS && self.cx.query.earliest_end().is_none() {
            self.pause();
            let day = self.top.local().date();
            self.cx.console.warn(format_args!("the site's MaxQueryTimeRange makes long searches slow, so this one stopped at {day}; -b DATE goes further back"));
            return Ok(None);
        }
        while self.asked.len() <= usize::from(self.is_sparse) && self.top >= self.floor && self.floor <= self.cx.now {
            self.ask(sacct)?;
        }
        let Some((top, length, call)) = self.asked.pop_front() else { return Ok(None) };
        match sacct.finish(call) {
            Err(Error::Failed(message)) if message.contains("Too wide") && length > Seconds::MINUTE => {
                self.asked.clear();
                let stated =
                    self.longest.is_none().then(|| self.stated_limit()).flatten().filter(|&limit| limit < length);
                (self.top, self.longest) = (top, stated.or(Some(Seconds(length.0.min(Seconds::DAY.times(512).0) / 2))));
                self.next(sacct)
            }
            answer => {
                let jobs = answer?;
                self.answered += 1;
                self.is_sparse = jobs.is_empty();
                if self.asked.is_empty() {
                    self.length = length.times((FULL_WINDOW / (jobs.len() as u64).max(1)).clamp(1, GROWTH));
                }
                Ok(Some(Window { jobs, span: top.minus(length)..=top }))
            }
        }
    }

    /// Ends a call that was made ahead, and may now not be needed.
    pub fn pause(&mut self) {
        if let Some((top, length, _)) = self.asked.pop_front() {
            (self.top, self.length) = (top, length);
        }
        self.asked.clear();
    }

    fn ask(&mut self, sacct: &Sacct) -> Result<()> {
        let is_the_rest = self.length > Seconds::DAY.times(1000);
        let length =
            self.longest.unwrap_or(Seconds(u64::MAX)).min(if is_the_rest { Seconds(u64::MAX) } else { self.length });
        // sacct refuses a start that is in the future.
        let bottom = self.top.minus(length).max(self.floor).min(self.cx.now);
        let call = sacct.start(self.depth, ended_between(bottom, self.top, self.cx.query))?;
        self.asked.push_back((self.top, self.top.since(bottom).unwrap_or(length), call));
        (self.top, self.length) = (bottom.minus(Seconds(1)), self.length.times(GROWTH));
        Ok(())
    }

    fn stated_limit(&self) -> Option<Seconds> {
        let (settings, _) = self.cx.output(self.cx.command(Program::Sacctmgr).args(["show", "config"])).ok()?;
        let value =
            settings.lines().find_map(|line| line.strip_prefix("MaxQueryTimeRange"))?.trim_start_matches([' ', '=']);
        span(value.trim()).map(Seconds::from).filter(|limit| limit.0 > 0)
    }
}
