//! Putting rows together: each step with its attempt, and each attempt once, however often it was printed.

use std::collections::{HashMap, HashSet};

use super::field::Field;
use super::row::{Row, RowId, parse_id};
use super::{record, usage};
use crate::config::Config;
use crate::job::{Job, JobId, Outcome, Part, Step};
use crate::source::values::whole;
use crate::text::Text;

type Key = (JobId, Option<Text>);

/// Rows with no id are kept under this one.
const NO_ID: JobId = JobId { number: 0, part: Part::UnknownTasks };
/// How far back a record that may be a repeat is looked for.
const MOST_SEARCHED: usize = 1000;

pub struct Assembler<'a> {
    config: &'a Config,
    jobs: Vec<Job>,
    attempts: HashMap<Key, Vec<usize>>,
    /// Where the jobs of the current output begin.
    output_start: usize,
    /// Jobs of earlier outputs that the current one has printed again.
    reprinted: HashSet<usize>,
    /// The job of the row before, which a step with no usable id belongs to.
    last: Option<usize>,
    /// Steps whose job has not been met yet.
    early: Vec<(Option<Key>, Step)>,
    pub has_steps: bool,
    pub has_cut_ids: bool,
}

impl<'a> Assembler<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self {
            config,
            jobs: Vec::new(),
            attempts: HashMap::new(),
            output_start: 0,
            reprinted: HashSet::new(),
            last: None,
            early: Vec::new(),
            has_steps: false,
            has_cut_ids: false,
        }
    }

    pub fn begin_output(&mut self) {
        (self.output_start, self.last) = (self.jobs.len(), None);
        self.reprinted.clear();
    }

    /// After a damaged row, the next step may be of the job that was lost.
    pub fn lose_track(&mut self) {
        self.last = None;
    }

    pub fn has_jobs_without_usage(&self) -> bool {
        self.jobs.iter().any(|job| job.usage.wall.is_some() && job.usage.memory.is_none())
    }

    pub fn push(&mut self, row: &Row) -> Result<(), &'static str> {
        let field = if row.present.has(Field::JobId) { Field::JobId } else { Field::JobIdRaw };
        let written = row.text(field).map(|id| if row.cut.has(field) { id.trim_end_matches('+') } else { id });
        let last = self.last.map(|index| &self.jobs[index]);
        let script_name = row.text(Field::JobName).filter(|name| matches!(*name, "batch" | "extern" | "interactive"));
        let cluster = row.text(Field::Cluster).map(Text::new);
        match written.and_then(parse_id).filter(|id| id.step.is_some() || !row.cut.has(field)) {
            Some(RowId { job, step: Some(step) }) => {
                let known = ["batch", "extern", "interactive"]
                    .into_iter()
                    .find(|name| !step.is_empty() && name.starts_with(step.as_str()));
                let step = if row.cut.has(field) { known.or(script_name).unwrap_or("?").into() } else { step };
                self.add_step(Some((job, cluster)), record::step(row, step));
            }
            // A spreadsheet turns step 101.0 into 101.
            Some(RowId { job, .. })
                if row.is_blank_like_a_step() == Some(true)
                    && last.is_some_and(|last| {
                        last.id.as_ref() == Some(&job)
                            && last.user.is_some() | last.queue.is_some() | last.request.time.is_some()
                    }) =>
            {
                self.add_step(Some((job, cluster)), record::step(row, "0".into()));
            }
            Some(RowId { job, .. }) => self.add_job(row, Some(job)),
            None => {
                let by_name = || {
                    Some(
                        script_name.is_some()
                            || row.text(Field::MaxRss).is_some()
                            || row.text(Field::JobName)? != last?.name.as_deref()? && continues(written?, last?),
                    )
                };
                let is_step = row
                    .is_blank_like_a_step()
                    .or_else(by_name)
                    .or((!last.zip(written).is_some_and(|(last, id)| continues(id, last))).then_some(false));
                if is_step.ok_or("its JobID is cut too short to tell a job from a step; ask sacct for JobID%30")? {
                    self.add_step(None, record::step(row, script_name.unwrap_or("?").into()));
                } else {
                    self.has_cut_ids |= written.is_some();
                    let array = written
                        .and_then(|id| whole(id.split_once('_')?.0))
                        .map(|number| JobId { number, part: Part::UnknownTasks });
                    self.add_job(
                        row,
                        array.or_else(|| Some(JobId::new(whole(row.whole_text(Field::JobIdRaw)?)?, None))),
                    );
                }
            }
        }
        Ok(())
    }

    /// The jobs, in the order met, and the number of steps whose job is missing.
    pub fn finish(mut self) -> (Vec<Job>, usize) {
        self.last = None;
        for (key, step) in std::mem::take(&mut self.early) {
            self.add_step(key, step);
        }
        let arrays: HashSet<_> =
            self.jobs.iter().filter(|job| job.is_array()).map(|job| (job.number(), job.user.clone())).collect();
        for job in &mut self.jobs {
            usage::add_steps(job);
            // Tasks cancelled before they started can appear under the array's bare number.
            let is_remainder = job.usage.wall.is_none_or(|wall| wall.0 == 0)
                && job.host.is_none()
                && arrays.contains(&(job.number(), job.user.clone()));
            if let Some(id) = job.id.as_mut().filter(|id| is_remainder && id.part == Part::Whole) {
                (id.part, job.usage.wall) = (Part::UnknownTasks, None);
            }
        }
        (self.jobs, self.early.len())
    }

    fn add_job(&mut self, row: &Row, id: Option<JobId>) {
        self.last = None;
        let Some(job) = record::job(row, id, self.config) else { return };
        let has_own_id = job.id.as_ref().is_some_and(|id| id.part != Part::UnknownTasks);
        let attempts =
            self.attempts.entry((job.id.clone().unwrap_or(NO_ID), job.detail().cluster.clone())).or_default();
        let is_same = |&index: &usize| {
            let (known, is_of_this_output) =
                (&self.jobs[index], index >= self.output_start || self.reprinted.contains(&index));
            let times = [(known.submitted, job.submitted), (known.started, job.started), (known.ended, job.ended)];
            let agree = times.map(|(known, new)| Some(known? == new?));
            let is_surely_same = agree.contains(&Some(true)) && known.outcome() == job.outcome();
            let has_moved_on =
                known.outcome() == job.outcome() || !known.outcome().is_failure() || !job.outcome().is_failure();
            // With no time to go by, two rows of one output are two attempts.
            !agree.contains(&Some(false))
                && match (has_own_id, is_of_this_output) {
                    (true, true) => is_surely_same,
                    (true, false) => has_moved_on,
                    (false, true) => false,
                    (false, false) => is_surely_same && known.name == job.name,
                }
        };
        let is_searched = has_own_id || self.output_start > 0;
        if let Some(index) =
            attempts.iter().rev().take(if is_searched { MOST_SEARCHED } else { 0 }).copied().find(is_same)
        {
            merge(&mut self.jobs[index], job);
            self.reprinted.insert(index);
            self.last = Some(index);
        } else {
            self.last = Some(self.jobs.len());
            attempts.push(self.jobs.len());
            self.jobs.push(job);
        }
    }

    fn add_step(&mut self, key: Option<Key>, step: Step) {
        self.has_steps = true;
        let is_during = |&index: &usize| {
            let job = &self.jobs[index];
            step.started
                .is_none_or(|start| job.ended.is_none_or(|end| start <= end.plus(crate::units::Seconds::MINUTE)))
        };
        let attempts = key.as_ref().map(|key| self.attempts.get(key).map_or(&[][..], Vec::as_slice));
        let follows_its_job =
            self.last.filter(|last| attempts.is_none_or(|attempts| attempts.iter().rev().any(|index| index == last)));
        let began_before = |index: &usize| step.started.is_none() || self.jobs[*index].started <= step.started;
        let Some(index) = follows_its_job
            .filter(is_during)
            .or_else(|| attempts?.iter().rev().copied().filter(began_before).find(is_during))
        else {
            return self.early.push((key, step));
        };
        let is_reprinted = index < self.output_start;
        let steps = &mut self.jobs[index].detail_mut().steps;
        let searched = if is_reprinted { MOST_SEARCHED } else { 1 };
        match steps
            .iter_mut()
            .rev()
            .take(searched)
            .find(|known| known.id == step.id && step.id != "?" && (is_reprinted || **known == step))
        {
            Some(known) => {
                let usage = &step.usage;
                known.usage = crate::job::Usage {
                    wall: usage.wall.or(known.usage.wall),
                    cpu: usage.cpu.or(known.usage.cpu),
                    memory: usage.memory.or(known.usage.memory),
                    limited_memory: usage.limited_memory.or(known.usage.limited_memory),
                    gpu: usage.gpu.or(known.usage.gpu),
                };
                if step.ending.outcome != Outcome::Unknown {
                    (known.ending, known.ended) = (step.ending, step.ended.or(known.ended));
                }
            }
            None => steps.push(step),
        }
    }
}

/// Whether an id that was cut short could be that of a step of `job`.
fn continues(start: &str, job: &Job) -> bool {
    job.id
        .as_ref()
        .is_some_and(|id| id.to_string().replace('.', "_").starts_with(start) || id.part == Part::UnknownTasks)
}

/// A later output knows better, where it knows at all.
fn merge(known: &mut Job, mut later: Job) {
    if later.outcome().is_active() && !known.outcome().is_active() && known.outcome() != Outcome::Unknown {
        return;
    }
    macro_rules! keep_unless_given {
        ($($($field:ident).+),+) => { $(later.$($field).+ = later.$($field).+.take().or(known.$($field).+.take());)+ };
    }
    // sacct's narrow columns cut names short.
    for (later, known) in
        [(&mut later.name, &known.name), (&mut later.user, &known.user), (&mut later.queue, &known.queue)]
    {
        later.take_if(|text| known.is_some() && text.ends_with('+'));
    }
    keep_unless_given!(name, user, queue, host, submitted, started, ended);
    keep_unless_given!(request.time, request.memory, request.cores, request.nodes, request.gpus);
    keep_unless_given!(usage.wall, usage.cpu, usage.memory, usage.gpu);
    if later.outcome() == Outcome::Unknown || (later.ending.status.is_none() && known.outcome().is_failure()) {
        later.ending = known.ending;
    }
    later.request.exclusive |= known.request.exclusive;
    later.request.highmem |= known.request.highmem;
    let (known_detail, detail) = (known.detail_mut(), later.detail_mut());
    detail.steps = std::mem::take(&mut known_detail.steps);
    detail.logs.append(&mut known_detail.logs);
    detail.step_failed |= known_detail.step_failed;
    detail.raw_id = detail.raw_id.or(known_detail.raw_id);
    detail.cancelled_by = detail.cancelled_by.take().or(known_detail.cancelled_by.take());
    *known = later;
}
