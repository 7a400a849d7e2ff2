//! A job, the same from every scheduler. Whatever the record does not say is `None`.

mod attempt;
mod ending;
mod id;
mod step;
mod tasks;
mod waiting;

use std::collections::BTreeSet;
use std::time::Duration;

pub use ending::{Ending, Outcome, Verdict};
pub use id::{JobId, Part};
pub use step::{Step, concurrent_peak};
pub use tasks::{TaskRange, TaskSet};
pub use waiting::{Reason, Resource, Waiting};

use crate::clock::Timestamp;
use crate::text::Text;
use crate::units::{Bytes, Seconds, ratio};

/// A record that ended this long before a job was submitted is of an older job with the same number.
pub const ID_LIFETIME: Seconds = Seconds::DAY.times(30);

/// A peak at this share of the limit explains a kill.
const AT_MEMORY_LIMIT: f64 = 0.95;

/// CPU efficiency above this is more than the job's cores can give.
const OVER_ALLOCATION: f64 = 1.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scheduler {
    GridEngine,
    Slurm,
    Torque,
    OpenPbs,
}

/// One attempt at one job or array task.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub scheduler: Scheduler,
    pub id: Option<JobId>,
    pub name: Option<Text>,
    pub user: Option<Text>,
    pub queue: Option<Text>,
    /// The master node, as recorded: it may be fully qualified.
    pub host: Option<Text>,
    pub submitted: Option<Timestamp>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub request: Request,
    pub usage: Usage,
    pub ending: Ending,
    /// Boxed, because most records of a log have none.
    pub detail: Option<Box<Detail>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub time: Option<Seconds>,
    /// For the whole job.
    pub memory: Option<Bytes>,
    pub cores: Option<u32>,
    pub nodes: Option<u32>,
    pub gpus: Option<u32>,
    pub exclusive: bool,
    pub highmem: bool,
    /// In a parallel environment that can span nodes.
    pub parallel: bool,
    pub wording: Wording,
}

/// How the request was written, so that advice can be written the same way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wording {
    pub memory_per: MemoryPer,
    /// The resources that set the limits, such as `h_vmem` and `h_rt`.
    pub memory_resource: Option<Text>,
    pub time_resource: Option<Text>,
    /// Grid Engine's parallel environment, Torque's `nodes` or OpenPBS's `select`.
    pub layout: Option<Text>,
}

impl Wording {
    /// The limit is on address space, which can be far above the memory that is resident.
    pub fn limits_virtual_memory(&self) -> bool {
        self.memory_resource.as_deref().is_some_and(|name| name.ends_with("vmem") || name.ends_with("_data"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemoryPer {
    #[default]
    Job,
    Node,
    Core,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub wall: Option<Seconds>,
    pub cpu: Option<Duration>,
    /// Peak resident memory.
    pub memory: Option<Bytes>,
    /// Set where `memory` is worked out from one task's peak.
    pub memory_bound: Option<Bound>,
    /// The peak of the figure that the memory limit is enforced on, comparable with the job's total request.
    pub limited_memory: Option<Bytes>,
    /// Of all the job's GPUs: 1 is fully busy.
    pub gpu: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    AtLeast,
    AtMost,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detail {
    /// Slurm's own number for an array task or a component.
    pub raw_id: Option<u64>,
    pub cluster: Option<Text>,
    pub steps: Vec<Step>,
    /// A step failed, whether or not the steps are listed.
    pub step_failed: bool,
    pub cancelled_by: Option<Text>,
    /// Where the job's output may be, the most telling first.
    pub logs: Vec<String>,
    pub waiting: Option<Waiting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Warning {
    StepFailed,
    CpuOverAllocation,
}

impl Warning {
    pub fn key(self) -> &'static str {
        match self {
            Self::StepFailed => "step_failed",
            Self::CpuOverAllocation => "cpu_over_allocation",
        }
    }
}

static NO_DETAIL: Detail = Detail {
    raw_id: None,
    cluster: None,
    steps: Vec::new(),
    step_failed: false,
    cancelled_by: None,
    logs: Vec::new(),
    waiting: None,
};

impl Job {
    pub fn new(scheduler: Scheduler, id: Option<JobId>) -> Self {
        Self {
            scheduler,
            id,
            name: None,
            user: None,
            queue: None,
            host: None,
            submitted: None,
            started: None,
            ended: None,
            request: Request::default(),
            usage: Usage::default(),
            ending: Ending::default(),
            detail: None,
        }
    }

    pub fn detail(&self) -> &Detail {
        self.detail.as_deref().unwrap_or(&NO_DETAIL)
    }

    pub fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }

    pub fn outcome(&self) -> Outcome {
        self.ending.outcome
    }

    pub fn number(&self) -> Option<u64> {
        self.id.as_ref().map(|id| id.number)
    }

    pub fn task(&self) -> Option<u32> {
        self.id.as_ref().and_then(JobId::task)
    }

    pub fn is_array(&self) -> bool {
        self.id.as_ref().is_some_and(JobId::is_array)
    }

    /// How many jobs or tasks this record stands for, if it says.
    pub fn count(&self) -> Option<u64> {
        match self.id.as_ref().map(|id| &id.part) {
            Some(Part::Tasks(tasks)) => Some(tasks.count()),
            // A task that ran has a record of its own, even if its number is lost.
            Some(Part::UnknownTasks) if self.usage.wall.is_none() => None,
            _ => Some(1),
        }
    }

    /// Takes out of a shared record the tasks that have their own. Returns whether it still stands for any.
    pub fn drop_tasks(&mut self, own: &BTreeSet<u32>) -> bool {
        let Some(JobId { part: Part::Tasks(tasks), .. }) = &mut self.id else { return true };
        **tasks = tasks.without(own);
        !tasks.is_empty()
    }

    pub fn short_host(&self) -> Option<&str> {
        let host = self.host.as_deref()?;
        let is_address = host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        host.split('.').next().filter(|_| !is_address).or(Some(host))
    }

    pub fn has_gpus(&self) -> bool {
        self.request.gpus.is_some_and(|gpus| gpus > 0)
    }

    /// Also where the record lacks the count, but the queue's name suggests it.
    pub fn may_have_gpus(&self) -> bool {
        self.request.gpus.map_or_else(
            || self.queue.as_ref().is_some_and(|queue| queue.to_lowercase().contains("gpu")),
            |gpus| gpus > 0,
        )
    }

    pub fn spans_nodes(&self) -> bool {
        self.request.parallel || self.request.nodes.is_some_and(|nodes| nodes > 1)
    }

    /// The best guess at when it ended, for putting jobs in order.
    pub fn finished_at(&self) -> Option<Timestamp> {
        self.ended.or_else(|| Some(self.started?.plus(self.usage.wall.unwrap_or_default()))).or(self.submitted)
    }

    pub fn wait(&self) -> Option<Seconds> {
        self.started?.since(self.submitted?)
    }

    /// How many cores were busy, on average.
    pub fn busy_cores(&self) -> Option<f64> {
        ratio(self.usage.cpu?.as_secs_f64(), self.usage.wall?.0 as f64)
    }

    pub fn cpu_efficiency(&self) -> Option<f64> {
        ratio(self.usage.cpu?.as_secs_f64(), self.usage.wall?.0 as f64 * f64::from(self.request.cores?))
    }

    pub fn time_efficiency(&self) -> Option<f64> {
        self.usage.wall?.share_of(self.request.time?)
    }

    pub fn memory_efficiency(&self) -> Option<f64> {
        self.usage.memory?.share_of(self.request.memory?)
    }

    /// The memory that a request must cover.
    pub fn memory_needed(&self) -> Option<Bytes> {
        self.usage.limited_memory.max(self.usage.memory)
    }

    pub fn share_of_memory_limit(&self) -> Option<f64> {
        // An upper bound is no evidence, short of a SIGKILL; across nodes the enforced figure is always one.
        if self.usage.memory_bound == Some(Bound::AtMost) && self.ending.signal() != Some(9) {
            return None;
        }
        let peak = if self.spans_nodes() { self.usage.memory } else { self.memory_needed() };
        peak?.share_of(self.request.memory?)
    }

    /// Turns a kill of unknown cause into a likely one, when the figures show a limit reached.
    pub fn infer_limit(&mut self) {
        if self.outcome() != Outcome::Killed {
            return;
        }
        let outcome = if self.time_efficiency() >= Some(1.0) {
            Outcome::Timeout
        } else if self.share_of_memory_limit() >= Some(AT_MEMORY_LIMIT) {
            Outcome::OutOfMemory
        } else {
            return;
        };
        self.ending = Ending { outcome, likely: true, ..self.ending };
    }

    pub fn has(&self, warning: Warning) -> bool {
        match warning {
            Warning::StepFailed => self.outcome() == Outcome::Success && self.detail().step_failed,
            Warning::CpuOverAllocation => {
                // The wall clock is rounded down, which alone lifts a job of a few seconds above 100%.
                let rounding = self.usage.wall.map_or(1.0, |wall| 1.0 + 1.0 / wall.0.max(1) as f64);
                self.cpu_efficiency() > Some(OVER_ALLOCATION.max(rounding))
            }
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        [Warning::StepFailed, Warning::CpuOverAllocation].into_iter().filter(|&warning| self.has(warning))
    }
}
