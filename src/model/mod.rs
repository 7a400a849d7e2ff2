//! Attempts and jobs, the same from every scheduler. Whatever a record does not say is `None`.

mod attempt;
mod command_line;
pub mod dialect;
mod ending;
mod id;
pub mod identity;
mod job;
mod launch;
mod output;
mod request;
mod step;
pub mod submitter;
mod tasks;
mod usage;
mod waiting;
pub mod work;

pub use attempt::{Attempt, Detail, Warning};
pub use command_line::{CommandLine, Grammar, Setting};
pub use dialect::Dialect;
pub use ending::{Ending, Nuance, Outcome, SCRIPT_SIGNALS, SIGKILL, SIGTERM, SchedulerCode};
pub use id::{JobId, Part};
pub use job::Job;
pub use launch::{ANY, Launch, Script, Stream};
pub use output::{Cause, Doubt, JobOutput, OutputTail, Remedy};
pub use request::{MemoryPer, NewRequest, QueueLimit, Request, RequestSyntax, Workers};
pub use step::{Step, concurrent_peak};
pub use tasks::{TaskRange, TaskSet};
pub use usage::{Bound, CPU_TOLERANCE, Usage};
pub use waiting::{Dependencies, Dependency, Needs, Obstacle, Reason, Resource, Root, Waiting};
