//! Attempts and jobs, the same from every scheduler. Whatever a record does not say is `None`.

mod attempt;
pub mod dialect;
mod ending;
mod id;
pub mod identity;
mod job;
mod request;
mod step;
mod tasks;
mod usage;
mod waiting;

pub use attempt::{Attempt, Detail, Warning};
pub use dialect::Dialect;
pub use ending::{Ending, Nuance, Outcome, SCRIPT_SIGNALS, SIGKILL, SIGTERM, SchedulerCode};
pub use id::{JobId, Part};
pub use job::{Job, OutputTail};
pub use request::{MemoryPer, NewRequest, Request, RequestSyntax};
pub use step::{Step, concurrent_peak};
pub use tasks::{TaskRange, TaskSet};
pub use usage::{Bound, CPU_TOLERANCE, Usage};
pub use waiting::{Dependencies, Dependency, Needs, Obstacle, Reason, Resource, Root, Waiting};
