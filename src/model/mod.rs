//! Attempts and jobs, the same from every scheduler. Whatever a record does not say is `None`.

mod attempt;
mod command_line;
pub mod dialect;
mod ending;
pub mod grammar;
mod id;
pub mod identity;
mod job;
mod launch;
mod limit;
mod output;
mod recorded_line;
mod request;
pub mod resubmitter;
mod step;
pub mod submitter;
mod tasks;
mod usage;
mod waiting;
pub mod work;
pub mod workflow;

pub use attempt::{Attempt, Detail, Warning};
pub use command_line::{Ambiguity, CommandLine, END_OF_OPTIONS, NEXT_COMPONENT, Setting};
pub use dialect::Dialect;
pub use ending::{Ending, Outcome, SCRIPT_SIGNALS, SIGKILL, SIGTERM, SchedulerCode, SpecialReason};
pub use id::{JobId, Part};
pub use job::Job;
pub use launch::{ANY, Launch, Script, ScriptFile, Stream, Variables};
pub use limit::{Entitlement, MemoryLimit, Placement, QueueLimit, QueueLimits, Scope};
pub use output::{Cause, Doubt, JobOutput, OutputTail, Remedy};
pub use recorded_line::{Clues, RecordedLine};
pub use request::{MemoryPer, NewRequest, OtherLimit, Request, RequestSyntax, Workers};
pub use step::{Step, concurrent_peak};
pub use tasks::{TaskRange, TaskSet};
pub use usage::{Bound, CPU_TOLERANCE, Usage};
pub use waiting::{Dependencies, Dependency, Obstacle, Reason, RequiredEnding, Resource, Root, Waiting};
