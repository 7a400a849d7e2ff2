//! Why an unfinished job is not running.

use super::{Ending, Job, Outcome};
use crate::clock::Timestamp;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq)]
pub struct Waiting {
    pub reason: Reason,
    /// The scheduler's own words.
    pub given: Option<Text>,
    pub expected_start: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Priority,
    Resources,
    ArrayLimit,
    Dependency,
    BeginTime,
    UsageLimit,
    NodesUnavailable,
    Licenses,
    Starting,
    /// The scheduler gave no reason, or one that jobstats does not know.
    Other,
    Suspended,
    UserHold,
    AdminHold,
    FailedLaunch,
    DeadDependency,
    /// Grid Engine's `Eqw`.
    ErrorState,
    /// The account, QOS or reservation cannot be used.
    NotPermitted,
    /// No node, queue or account can give this much.
    Impossible(Resource),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    Time,
    Memory,
    Cores,
    Nodes,
    Gpus,
    Other,
}

impl Reason {
    /// The job will not start until somebody does something.
    pub fn blocks(self) -> bool {
        use Reason::*;
        matches!(self, UserHold | AdminHold | FailedLaunch | DeadDependency | ErrorState | NotPermitted | Impossible(_))
    }
}

impl Job {
    pub fn set_waiting(&mut self, waiting: Waiting) {
        self.ending = Ending::new(if waiting.reason.blocks() { Outcome::Held } else { Outcome::Pending }, None);
        self.detail_mut().waiting = Some(waiting);
    }
}
