//! How a job ended.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    Success,
    Error,
    Killed,
    Timeout,
    OutOfMemory,
    Cancelled,
    NodeFailure,
    Preempted,
    Requeued,
    LaunchFailure,
    Running,
    Pending,
    Held,
    /// Saved output that does not give the state.
    #[default]
    Unknown,
}

impl Outcome {
    pub fn key(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Error => "error",
            Self::Killed => "killed",
            Self::Timeout => "timeout",
            Self::OutOfMemory => "out_of_memory",
            Self::Cancelled => "cancelled",
            Self::NodeFailure => "node_failure",
            Self::Preempted => "preempted",
            Self::Requeued => "requeued",
            Self::LaunchFailure => "launch_failure",
            Self::Running => "running",
            Self::Pending => "pending",
            Self::Held => "held",
            Self::Unknown => "unknown",
        }
    }

    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::Pending | Self::Held)
    }

    pub fn is_failure(self) -> bool {
        !self.is_active() && !matches!(self, Self::Success | Self::Unknown)
    }

    /// What a shell's exit status alone says: 129 to 192 is 128 plus a signal.
    pub fn of_status(status: i32) -> Self {
        match status {
            0 => Self::Success,
            129..=192 => Self::Killed,
            _ => Self::Error,
        }
    }
}

/// What the scheduler recorded beyond the outcome, where that tells the user more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// Grid Engine's non-zero `failed` code.
    Failed(u16),
    BootFail,
    Deadline,
    /// The limit reached was on CPU time, not on the wall clock.
    CpuLimit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ending {
    pub outcome: Outcome,
    /// The job's own exit status. It is 0 for a success and for nothing else.
    pub status: Option<i32>,
    /// The outcome was worked out from the figures, not recorded.
    pub likely: bool,
    pub verdict: Option<Verdict>,
}

impl Ending {
    pub fn new(outcome: Outcome, status: Option<i32>) -> Self {
        let status = match outcome {
            Outcome::Success => Some(0),
            _ if outcome.is_failure() => status.filter(|&status| status != 0),
            _ => None,
        };
        Self { outcome, status, likely: false, verdict: None }
    }

    /// The signal in the status: a shell adds 128 to it, and PBS 256.
    pub fn signal(self) -> Option<i32> {
        self.status.filter(|status| matches!(status, 129..=192 | 257..=320)).map(|status| status % 128)
    }
}
