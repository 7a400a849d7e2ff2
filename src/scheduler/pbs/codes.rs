//! Negative exit codes: what each makes of a job's outcome, and what it means. The families differ from -8 on.

use crate::model::Outcome::{self, Killed, LaunchFailure, NodeFailure, OutOfMemory, Requeued, Timeout};
use crate::model::{Ending, SpecialReason};
use crate::scheduler::shell::{ASK_SUPPORT, MORE_MEMORY, MORE_TIME, SEE_NEXT_ATTEMPT};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Torque,
    /// With PBS Pro.
    OpenPbs,
}

pub struct Code {
    pub statuses: &'static [i32],
    outcome: Outcome,
    special_reason: Option<SpecialReason>,
    pub what: &'static str,
    pub action: &'static str,
}

const fn row(statuses: &'static [i32], outcome: Outcome, what: &'static str, action: &'static str) -> Code {
    Code { statuses, outcome, special_reason: None, what, action }
}

const fn out_of_cpu_time(statuses: &'static [i32]) -> Code {
    Code {
        special_reason: Some(SpecialReason::CpuTime),
        ..row(statuses, Timeout, "ran out of CPU time", "ask for more with -l cput")
    }
}

const READ_COMMENT: &str = "read its comment in qstat -x -f, or ask support";

const IN_BOTH: &[Code] = &[
    row(
        &[-1, -2],
        LaunchFailure,
        "could not be launched",
        "check the paths of its output files and its shell",
    ),
    row(&[-3], LaunchFailure, "could not be launched on [its|their] node", ASK_SUPPORT),
    row(
        &[-4, -5, -6],
        NodeFailure,
        "[was|were] aborted when [its|their] node's daemon restarted",
        ASK_SUPPORT,
    ),
    row(&[-7], LaunchFailure, "could not be restarted from [its|their] checkpoint", ASK_SUPPORT),
];

#[rustfmt::skip]
const IN_TORQUE: &[Code] = &[
    row(&[-8], LaunchFailure, "could not have [its|their] command executed", "check the script's #! line, and -S"),
    row(&[-9], LaunchFailure, "could not open [its|their] output files",
        "check that the folders of -o and -e exist and can be written"),
    row(&[-10], OutOfMemory, "ran out of memory", MORE_MEMORY),
    row(&[-11], Timeout, "ran out of time", MORE_TIME),
    out_of_cpu_time(&[-12]),
    row(&[-13], LaunchFailure, "could not have [its|their] cgroup created", ASK_SUPPORT),
];

#[rustfmt::skip]
const IN_OPENPBS: &[Code] = &[
    row(&[-10], LaunchFailure, "could not start: [its|their] user or group is not valid on the node", "tell support"),
    row(&[-11], Requeued, "[was|were] rerun", SEE_NEXT_ATTEMPT),
    row(&[-12], Killed, "[was|were] checkpointed and killed", SEE_NEXT_ATTEMPT),
    row(&[-13], LaunchFailure, "could not start: [its|their] password is wrong", "tell support"),
    row(&[-14], NodeFailure, "lost one of [its|their] other nodes", ASK_SUPPORT),
    row(&[-15], Requeued, "[was|were] requeued to restart from a checkpoint", SEE_NEXT_ATTEMPT),
    row(&[-16, -17], LaunchFailure, "[was|were] rejected by one of the site's hooks", READ_COMMENT),
    row(&[-18], Requeued, "[was|were] requeued by one of the site's hooks", READ_COMMENT),
    row(&[-19], Killed, "[was|were] deleted by one of the site's hooks", READ_COMMENT),
    row(&[-20], NodeFailure, "lost [its|their] head node", ASK_SUPPORT),
    row(&[-21], LaunchFailure, "met a security fault in a PBS folder", "tell support"),
    row(&[-22], LaunchFailure, "met an error in one of the site's hooks", ASK_SUPPORT),
    row(&[-23], LaunchFailure, "had no Kerberos credentials", "renew them and resubmit"),
    row(&[-24, -25], Killed, "used more cores than [it|they] asked for", "ask for more ncpus, or run fewer threads"),
    row(&[-26], OutOfMemory, "ran out of virtual memory", "ask for more vmem"),
    row(&[-27], OutOfMemory, "ran out of memory", MORE_MEMORY),
    out_of_cpu_time(&[-28]),
    row(&[-29], Timeout, "ran out of time", MORE_TIME),
    row(&[-30], LaunchFailure, "could not join [its|their] other nodes", ASK_SUPPORT),
];

impl Family {
    pub fn codes(self) -> impl Iterator<Item = &'static Code> {
        IN_BOTH.iter().chain(if self == Self::Torque { IN_TORQUE } else { IN_OPENPBS })
    }

    pub fn code(self, status: i32) -> Option<&'static Code> {
        self.codes().find(|code| code.statuses.contains(&status))
    }

    /// For a status below 0.
    pub fn ending(self, status: i32) -> Ending {
        match self.code(status) {
            Some(code) => Ending { special_reason: code.special_reason, ..Ending::new(code.outcome, Some(status)) },
            None => Ending::new(LaunchFailure, Some(status)),
        }
    }
}
