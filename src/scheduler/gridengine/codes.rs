//! The `failed` field: what each code makes of a job's outcome, and what it means.

use crate::model::Outcome::{self, Killed, LaunchFailure, NodeFailure, OutOfMemory, Requeued, Timeout};
use crate::scheduler::shell::{ASK_SUPPORT, MORE_MEMORY, MORE_TIME, SEE_NEXT_ATTEMPT};

/// The job was killed at h_rt, h_cpu or h_vmem: the code does not say which.
pub const AT_A_LIMIT: u16 = 37;

const CHECK_RESULTS: &str = "check its results, which may be sound";

pub struct Failed {
    pub codes: &'static [u16],
    /// `None` where the job ran, and its exit status decides.
    pub outcome: Option<Outcome>,
    pub what: &'static str,
    pub action: &'static str,
}

const fn row(codes: &'static [u16], outcome: Option<Outcome>, what: &'static str, action: &'static str) -> Failed {
    Failed { codes, outcome, what, action }
}

#[rustfmt::skip]
pub const TABLE: &[Failed] = &[
    row(&[1, 3, 4, 5, 6, 7, 9, 11], Some(LaunchFailure), "could not be started on [its|their] node", ASK_SUPPORT),
    row(&[8], Some(LaunchFailure), "could not start: the site's prolog failed", ASK_SUPPORT),
    row(&[10], Some(LaunchFailure), "could not start: [its|their] parallel environment failed to set up", ASK_SUPPORT),
    row(&[12, 13, 14], None, "ran, but [its|their] parallel environment failed to shut down", CHECK_RESULTS),
    row(&[15, 16], None, "ran, but the site's epilog failed", CHECK_RESULTS),
    row(&[17, 100], Some(Killed), "[was|were] killed by a signal", "check {memory} and {time}"),
    row(&[18, 19, 20, 21], Some(NodeFailure), "[was|were] lost through trouble on [its|their] node", ASK_SUPPORT),
    row(&[24], Some(Requeued), "[was|were] moved to another node", SEE_NEXT_ATTEMPT),
    row(&[25], Some(Requeued), "[was|were] rescheduled, by exit 99 or by an operator", SEE_NEXT_ATTEMPT),
    row(&[26], Some(LaunchFailure), "could not open [its|their] output or input file",
        "check that the folders of -o, -e and -i exist and can be written"),
    row(&[27], Some(LaunchFailure), "could not find [its|their] shell", "check -S and the script's #! line"),
    row(&[28], Some(LaunchFailure), "could not enter [its|their] working folder",
        "check that the folder of -wd or -cwd exists on the nodes"),
    row(&[29, 31, 32, 33, 34, 35, 36, 38], Some(LaunchFailure),
        "could not start: the node failed to set up [its|their] environment", ASK_SUPPORT),
    row(&[30], None, "exited with 100, which puts a job in the error state", "read its output; then qmod -cj retries it"),
    row(&[AT_A_LIMIT], Some(Killed), "[was|were] killed at a limit on time, CPU time or memory",
        "raise {time} or {memory}, or ask what the queue allows"),
    row(&[44], Some(Timeout), "ran out of time", MORE_TIME),
    row(&[46, 52], Some(OutOfMemory), "ran out of memory", MORE_MEMORY),
];

pub fn find(code: u16) -> Option<&'static Failed> {
    if code == 0 {
        None
    } else {
        TABLE.iter().find(|row| row.codes.contains(&code))
    }
}
