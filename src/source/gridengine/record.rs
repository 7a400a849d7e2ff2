//! What every dialect records about a job, and what it means.

use std::time::Duration;

use super::requests::Requests;
use crate::clock::Timestamp;
use crate::config::Config;
use crate::job::{Ending, Job, JobId, Outcome, Scheduler, Usage, Verdict};
use crate::source::log::entry::Entry;
use crate::text::Text;
use crate::units::{Bytes, Seconds};

#[derive(Default)]
pub struct Record<'a> {
    pub number: u64,
    /// 0 for a job that is no array.
    pub task: u32,
    pub name: Option<Text>,
    pub owner: Option<Text>,
    pub queue: Option<Text>,
    pub host: Option<Text>,
    pub submitted: Option<Timestamp>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub failed: u16,
    pub exit_status: i32,
    pub wall: Option<Duration>,
    pub cpu: Option<Duration>,
    pub ru_maxrss: Option<Bytes>,
    pub maxrss: Option<Bytes>,
    pub maxvmem: Option<Bytes>,
    pub slots: u32,
    pub environment: Option<Text>,
    /// The job's requests; `None` where the form does not give them.
    pub category: Option<&'a str>,
    pub parallel_task: Option<Text>,
    pub deleted_by: Option<Text>,
    pub cwd: Option<&'a str>,
}

/// Grid Engine's words for nothing.
pub fn word(text: impl AsRef<str>) -> Option<Text> {
    Some(text.as_ref()).filter(|text| !matches!(*text, "" | "NONE" | "UNKNOWN" | "(null)")).map(Text::new)
}

impl Record<'_> {
    pub fn into_entry(self, config: &Config) -> Entry {
        let mut job =
            Job::new(Scheduler::GridEngine, Some(JobId::new(self.number, Some(self.task).filter(|&task| task > 0))));
        job.ending = self.ending();
        if self.started.is_some() {
            job.usage = self.usage(job.ending);
        }
        job.request = Requests::of_category(self.category).for_slots(self.slots, self.environment, config);
        if job.request.wording.memory_resource.is_some() && !job.request.wording.limits_virtual_memory() {
            job.usage.limited_memory = None;
        }
        (job.name, job.user, job.queue, job.host) = (self.name, self.owner, self.queue, self.host);
        (job.submitted, job.started, job.ended) = (self.submitted, self.started, self.ended);
        // The limit is enforced by another clock than the one that times the job.
        let near_time_limit = job.usage.wall.zip(job.request.time).is_some_and(|(wall, limit)| wall.0 + 2 >= limit.0);
        job.infer_limit();
        if job.outcome() == Outcome::Killed && self.failed == 37 && near_time_limit {
            job.ending = Ending { outcome: Outcome::Timeout, likely: true, ..job.ending };
        }
        if job.outcome() == Outcome::Cancelled {
            job.detail_mut().cancelled_by = self.deleted_by;
        }
        if let (Some(cwd), Some(name), true) = (self.cwd, job.name.clone(), job.outcome().is_failure()) {
            let id = job.id.as_ref().map(JobId::to_string).unwrap_or_default();
            job.detail_mut().logs = ["e", "o"].map(|stream| format!("{cwd}/{name}.{stream}{id}")).into();
        }
        match self.parallel_task {
            Some(name) => Entry::Task(job, name),
            None => Entry::Job(job),
        }
    }

    fn ending(&self) -> Ending {
        let outcome = match self.failed {
            44 => Outcome::Timeout,
            46 | 52 => Outcome::OutOfMemory,
            _ if self.deleted_by.is_some() => Outcome::Cancelled,
            24 | 25 => Outcome::Requeued,
            1 | 3..=11 | 26..=29 | 31..=36 | 38 => Outcome::LaunchFailure,
            _ if self.started.is_none() => Outcome::LaunchFailure,
            18..=21 => Outcome::NodeFailure,
            17 | 37 | 100 => Outcome::Killed,
            1.. if self.exit_status == 0 => Outcome::Error,
            _ => Outcome::of_status(self.exit_status),
        };
        Ending {
            verdict: (self.failed != 0).then_some(Verdict::Failed(self.failed)),
            ..Ending::new(outcome, Some(self.exit_status))
        }
    }

    fn usage(&self, ending: Ending) -> Usage {
        let maxvmem = self.maxvmem.and_then(Bytes::nonzero);
        let resident = self.maxrss.and_then(Bytes::nonzero).or(self.ru_maxrss.and_then(Bytes::nonzero));
        // When a job is killed, its rusage covers only its shell.
        let was_killed = ending.signal().is_some() || matches!(self.failed, 17 | 37 | 44 | 46 | 52 | 100);
        let memory = if was_killed { resident.max(maxvmem) } else { resident.or(maxvmem) };
        let cpu = self.cpu.filter(|cpu| !cpu.is_zero() || memory.is_some());
        Usage { wall: self.wall.map(Seconds::from), cpu, memory, limited_memory: maxvmem, ..Usage::default() }
    }
}
