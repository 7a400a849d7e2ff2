//! Why an unfinished job is not running.

use crate::clock::Timestamp;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq)]
pub struct Waiting {
    pub reason: Reason,
    /// The scheduler's own words.
    pub given: Option<Text>,
    pub expected_start: Option<Timestamp>,
}

impl Waiting {
    pub fn new(reason: Reason, given: Option<&str>) -> Self {
        Self { reason, given: given.map(Text::new), expected_start: None }
    }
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
    /// The scheduler has set it aside after an error, until that is cleared.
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
        matches!(
            self,
            UserHold | AdminHold | FailedLaunch | DeadDependency | ErrorState | NotPermitted | Impossible(_)
        )
    }
}
