//! Records that are only a part of a job's story: its parallel tasks, and requests to delete it.

use std::collections::HashMap;

use super::entry::{Deletion, Entry};
use crate::clock::Timestamp;
use crate::job::{Ending, Job, JobId, Outcome, Part, Scheduler, Step, concurrent_peak};
use crate::text::Text;
use crate::units::Seconds;

/// The clocks of two nodes can differ by this much.
const SKEW: Seconds = Seconds(5);
/// PBS ends a job within this time of the request to delete it.
const KILL_DELAY: Seconds = Seconds::MINUTE.times(10);
/// A record with this much of its cores' time in it has its tasks' time already.
const SUMMED_UP: f64 = 0.75;

#[derive(Default)]
pub struct Fragments {
    tasks: HashMap<JobId, Vec<Step>>,
    deletions: HashMap<JobId, Deletion>,
}

impl Fragments {
    pub fn learn(&mut self, entries: Vec<Entry>) {
        for entry in entries {
            match entry {
                Entry::Task(job, name) => {
                    let Some(id) = &job.id else { continue };
                    let (task, known) = (as_step(&job, name), self.tasks.entry(id.clone()).or_default());
                    if !known.iter().rev().take(256).any(|other| *other == task) {
                        known.push(task);
                    }
                }
                Entry::Deletion(id, deletion) => drop(self.deletions.insert(id, deletion)),
                Entry::Job(_) | Entry::Other => {}
            }
        }
    }

    /// How far back in the log something of this job may still lie.
    pub fn reach(&self, job: &Job) -> Option<Timestamp> {
        if job.scheduler != Scheduler::GridEngine {
            return job.ended.filter(|_| may_have_been_deleted(job)).map(|ended| ended.minus(KILL_DELAY));
        }
        let may_lack_tasks = job.request.parallel && job.cpu_efficiency() < Some(SUMMED_UP);
        job.started.filter(|_| may_lack_tasks || job.id.as_ref().is_some_and(|id| self.tasks.contains_key(id)))
    }

    pub fn complete(&mut self, job: &mut Job) {
        if !self.tasks.is_empty() {
            self.add_tasks(job);
        }
        if !self.deletions.is_empty() {
            self.add_deletion(job);
        }
    }

    /// Tasks whose job was never met.
    pub fn stray_tasks(&self) -> u64 {
        self.tasks.values().map(|tasks| tasks.len() as u64).sum()
    }

    fn add_tasks(&mut self, job: &mut Job) -> Option<()> {
        let (id, started, ended) = (job.id.as_ref()?, job.started?, job.ended?);
        let during = |task: &Step| task.started.is_none_or(|start| (started.minus(SKEW)..=ended).contains(&start));
        let (own, of_other_attempts): (Vec<_>, Vec<_>) = self.tasks.remove(id)?.into_iter().partition(during);
        if !of_other_attempts.is_empty() {
            self.tasks.insert(id.clone(), of_other_attempts);
        }
        add_tasks(job, own);
        Some(())
    }

    fn add_deletion(&mut self, job: &mut Job) -> Option<()> {
        let id = job.id.as_ref().filter(|_| may_have_been_deleted(job))?;
        let is_within = |deletion: &Deletion, margin: Seconds| {
            deletion.at.zip(job.ended).is_some_and(|(at, ended)| at.unix().abs_diff(ended.unix()) <= margin.0)
        };
        // Deleting a whole array does not undo what its earlier tasks did by themselves.
        let whole_array = JobId { number: id.number, part: Part::UnknownTasks };
        let of_array = || self.deletions.get(&whole_array).filter(|deletion| is_within(deletion, KILL_DELAY));
        let own = self.deletions.get(id).filter(|deletion| is_within(deletion, Seconds::DAY.times(2)));
        job.detail_mut().cancelled_by = own.or_else(of_array)?.by.clone();
        job.ending = Ending::new(Outcome::Cancelled, job.ending.status);
        Some(())
    }
}

/// A scheduler such as Moab also deletes the jobs that pass a limit, so a limit reached is left to stand.
fn may_have_been_deleted(job: &Job) -> bool {
    matches!(job.outcome(), Outcome::Killed | Outcome::Error | Outcome::LaunchFailure)
}

pub fn as_step(job: &Job, id: Text) -> Step {
    let (host, usage) = (job.short_host().map(Text::new), job.usage.clone());
    Step { id, host, started: job.started, ended: job.ended, usage, ending: job.ending, ..Step::default() }
}

/// Each task's record repeats the job's slots but holds only its own usage.
pub fn add_tasks(job: &mut Job, mut tasks: Vec<Step>) {
    if tasks.is_empty() {
        return;
    }
    tasks.sort_by(|a, b| (a.started, &a.id).cmp(&(b.started, &b.id)));
    job.detail_mut().step_failed = tasks.iter().any(|task| task.ending.outcome == Outcome::Error);
    tasks.insert(0, as_step(job, "master".into()));
    let hosts: std::collections::HashSet<_> = tasks.iter().filter_map(|task| task.host.as_ref()).collect();
    job.request.nodes = u32::try_from(hosts.len()).ok().filter(|&nodes| nodes > 0);
    job.usage.cpu = tasks.iter().filter_map(|task| task.usage.cpu).reduce(|sum, cpu| sum.saturating_add(cpu));
    job.usage.memory = concurrent_peak(&tasks, |task| task.usage.memory);
    job.usage.limited_memory = concurrent_peak(&tasks, |task| task.usage.limited_memory);
    job.detail_mut().steps = tasks;
    job.infer_limit();
}
