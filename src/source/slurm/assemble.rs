//! Putting rows together: each step with its attempt, and each attempt once, however often it was printed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::field::Field;
use super::row::{Row, RowId, parse_id};
use super::{record, usage};
use crate::config::Config;
use crate::job::{Job, JobId, Outcome, Part, Step};
use crate::source::values::whole;
use crate::text::Text;

type Key = (JobId, Option<Text>);

const SCRIPT_STEPS: [&str; 3] = ["batch", "extern", "interactive"];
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
        let script_name = row.text(Field::JobName).filter(|name| SCRIPT_STEPS.contains(name));
        let cluster = row.text(Field::Cluster).map(Text::new);
        match written.and_then(parse_id).filter(|id| id.step.is_some() || !row.cut.has(field)) {
            Some(RowId { job, step: Some(step) }) => {
                let known = SCRIPT_STEPS.into_iter().find(|name| !step.is_empty() && name.starts_with(step.as_str()));
                let step = if row.cut.has(field) { known.or(script_name).unwrap_or("?").into() } else { step };
                self.add_step(Some((job, cluster)), record::step(row, step));
            }
            Some(RowId { job, .. })
                if last.is_some_and(|last| last.id.as_ref() == Some(&job) && is_step_zero(row, last)) =>
            {
                self.add_step(Some((job, cluster)), record::step(row, "0".into()));
            }
            Some(RowId { job, .. }) => self.add_job(row, Some(job)),
            None => {
                if is_step(row, written, last)? {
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
        (if self.output_start > 0 { reconcile(self.jobs) } else { self.jobs }, self.early.len())
    }

    fn add_job(&mut self, row: &Row, id: Option<JobId>) {
        self.last = None;
        let Some(job) = record::job(row, id, self.config) else { return };
        let has_own_id = job.id.as_ref().is_some_and(|id| id.part != Part::UnknownTasks);
        let attempts =
            self.attempts.entry((job.id.clone().unwrap_or(NO_ID), job.detail().cluster.clone())).or_default();
        let is_same = |&index: &usize| {
            let known = &self.jobs[index];
            let is_surely_same = known.has_times_of(&job) == Some(true) && known.outcome() == job.outcome();
            match (has_own_id, index >= self.output_start || self.reprinted.contains(&index)) {
                // With no time to go by, two rows of one output are two attempts.
                (true, true) => is_surely_same,
                (true, false) => known.is_retold_by(&job),
                (false, true) => false,
                (false, false) => is_surely_same && known.name == job.name,
            }
        };
        let is_searched = has_own_id || self.output_start > 0;
        if let Some(index) =
            attempts.iter().rev().take(if is_searched { MOST_SEARCHED } else { 0 }).copied().find(is_same)
        {
            self.jobs[index].update_from(job);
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
                    memory_bound: if usage.memory.is_some() { usage.memory_bound } else { known.usage.memory_bound },
                };
                if step.ending.outcome != Outcome::Unknown {
                    (known.ending, known.ended) = (step.ending, step.ended.or(known.ended));
                }
            }
            None => {
                // Most jobs have two steps, and a large array cannot afford room for four in each.
                steps.reserve_exact(usize::from(steps.len() < 3));
                steps.push(step);
            }
        }
    }
}

/// A spreadsheet turns step 101.0 into 101, which then looks like another attempt of `job`.
fn is_step_zero(row: &Row, job: &Job) -> bool {
    let is_named_otherwise = row.text(Field::JobName) != job.name.as_deref() && !job.detail().steps.is_empty();
    match row.is_blank_like_a_step() {
        Some(is_blank) => is_blank && (job.user.is_some() || job.queue.is_some() || job.request.time.is_some()),
        None => is_named_otherwise || (row.text(Field::MaxRss).is_some() && job.usage.memory.is_none()),
    }
}

/// For a row with no id, or only the start of one.
fn is_step(row: &Row, id_start: Option<&str>, last: Option<&Job>) -> Result<bool, &'static str> {
    let name = row.text(Field::JobName);
    if let Some(is_blank) = row.is_blank_like_a_step() {
        return Ok(is_blank);
    }
    if name.is_some_and(|name| SCRIPT_STEPS.contains(&name)) || row.text(Field::MaxRss).is_some() {
        return Ok(true);
    }
    let could_be_of = |job: &&Job| {
        let begins_alike = |(id, start): (&JobId, &str)| {
            id.part == Part::UnknownTasks || id.to_string().replace('.', "_").starts_with(start)
        };
        job.id.as_ref().zip(id_start).is_some_and(begins_alike)
    };
    match (last.filter(could_be_of), name) {
        (None, _) => Ok(false),
        // An array's tasks share a name.
        (Some(job), Some(_)) => Ok(name != job.name.as_deref()),
        (Some(_), None) => Err("its JobID is cut too short to tell a job from a step; ask sacct for JobID%30"),
    }
}

/// Several outputs can show a task under its raw id and its own, or as waiting and then as started.
fn reconcile(jobs: Vec<Job>) -> Vec<Job> {
    let mut jobs: Vec<_> = jobs.into_iter().map(Some).collect();
    let by_raw_id: HashMap<_, _> =
        jobs.iter().flatten().enumerate().filter_map(|(index, job)| Some((job.detail().raw_id?, index))).collect();
    let mut started_later: HashMap<_, BTreeSet<u32>> = HashMap::new();
    for index in (0..jobs.len()).rev() {
        let Some(mut job) = jobs[index].take() else { continue };
        let plain_id = job.id.as_ref().filter(|id| id.part == Part::Whole);
        let named_better = plain_id.and_then(|id| jobs[*by_raw_id.get(&id.number)?].as_mut());
        if let Some(task) = named_better.filter(|task| task.is_retold_by(&job)) {
            job.id.clone_from(&task.id);
            task.update_from(job);
            continue;
        }
        let started = started_later.entry(job.number()).or_default();
        started.extend(job.task());
        if !job.outcome().is_active() || job.drop_tasks(started) {
            jobs[index] = Some(job);
        }
    }
    jobs.into_iter().flatten().collect()
}
