//! What each number means. Every entry is what happened, then what to do; `{memory}` and `{time}` stand for
//! the scheduler's own options.

pub type Entry = (&'static str, &'static str);

pub const READ_THE_LOG: &str = "read the end of the job's output";
pub const ASK_SUPPORT: &str = "resubmit, and tell support if it happens again";
const MORE_MEMORY: &str = "ask for more with {memory}";
const MORE_TIME: &str = "ask for more with {time}";
const DEBUG: &str = "look for a bug or a bad input";

pub const STATUSES: [(i32, Entry); 8] = [
    (1, ("a general error in the program", READ_THE_LOG)),
    (2, ("a wrong argument, or a syntax error in the script", "look in the output for a usage or module message")),
    (124, ("usually the `timeout` command's own limit", "raise that limit in the script")),
    (126, ("a command could not be executed", "check its permissions (chmod +x) and its #! line")),
    (127, ("a command or a library was not found", "check the spelling, PATH and `module load` lines")),
    (128, ("a fatal error in a program such as git, or a bad argument to exit", READ_THE_LOG)),
    (253, ("often an out-of-memory kill, as srun reports it", MORE_MEMORY)),
    (255, ("a fatal error, often of ssh, MPI or exit(-1)", READ_THE_LOG)),
];

/// Linux's signals, from 1.
pub const SIGNALS: [(&str, Entry); 31] = [
    ("SIGHUP", ("its terminal or session closed", "submit it as a batch job")),
    ("SIGINT", ("an interrupt, as by Ctrl-C", "resubmit if that was not meant")),
    ("SIGQUIT", ("a request to quit", "resubmit if that was not meant")),
    ("SIGILL", ("an illegal instruction, usually from a build for a newer CPU", "rebuild it for the oldest nodes")),
    ("SIGTRAP", ("a breakpoint or a failed check", DEBUG)),
    ("SIGABRT", ("the program aborted itself, on a failed check or allocation", READ_THE_LOG)),
    ("SIGBUS", ("a bad memory access, often from too little memory or disk", "raise {memory}, and check disk space")),
    ("SIGFPE", ("an arithmetic fault, such as division by zero", DEBUG)),
    ("SIGKILL", ("a limit, the kernel or a person can send it", "if nobody deleted it, raise {memory} or {time}")),
    ("SIGUSR1", ("often a warning that a time limit is near", "raise {time}, or trap the signal")),
    ("SIGSEGV", ("a segmentation fault", "look for a bug or a bad input, or too little memory or stack")),
    ("SIGUSR2", ("often a warning that a kill is coming", "raise {time}, or trap the signal")),
    ("SIGPIPE", ("it wrote to a pipe whose reader had gone", "check the later commands of the pipeline")),
    ("SIGALRM", ("a timer of its own ran out", READ_THE_LOG)),
    ("SIGTERM", ("a request to stop, from a person or the scheduler", "if nobody deleted it, check {time}")),
    ("SIGSTKFLT", ("a coprocessor stack fault", ASK_SUPPORT)),
    ("SIGCHLD", ("which does not usually end a program", READ_THE_LOG)),
    ("SIGCONT", ("which does not usually end a program", READ_THE_LOG)),
    ("SIGSTOP", ("it was stopped", ASK_SUPPORT)),
    ("SIGTSTP", ("it was suspended, as by Ctrl-Z", "submit it as a batch job")),
    ("SIGTTIN", ("it tried to read from a terminal", "give it its input from a file")),
    ("SIGTTOU", ("it tried to write to a terminal", "send its output to a file")),
    ("SIGURG", ("which does not usually end a program", READ_THE_LOG)),
    ("SIGXCPU", ("a limit on CPU time, or a soft limit on memory", "raise that limit")),
    ("SIGXFSZ", ("a file grew past the size limit", "write smaller files, or raise the limit")),
    ("SIGVTALRM", ("a timer of its own ran out", READ_THE_LOG)),
    ("SIGPROF", ("a profiler's timer", "run it without the profiler")),
    ("SIGWINCH", ("which does not usually end a program", READ_THE_LOG)),
    ("SIGIO", ("an input or output event that it did not handle", DEBUG)),
    ("SIGPWR", ("a power failure", ASK_SUPPORT)),
    ("SIGSYS", ("a bad or forbidden system call", "check that it was built for this system")),
];

pub fn signal(number: i32) -> (String, Entry) {
    let known = usize::try_from(number - 1).ok().and_then(|index| SIGNALS.get(index));
    let name = known.map_or_else(
        || if number >= 34 { format!("SIGRTMIN+{}", number - 34) } else { format!("signal {number}") },
        |(name, _)| (*name).into(),
    );
    (name, known.map_or(("a real-time signal", READ_THE_LOG), |(_, entry)| *entry))
}

/// Grid Engine's `failed` field.
pub fn failed(code: u16) -> Option<Entry> {
    Some(match code {
        1 | 3..=7 | 9 | 11 => ("could not be started on its node", ASK_SUPPORT),
        8 => ("could not start: the site's prolog failed", ASK_SUPPORT),
        10 => ("could not start: its parallel environment failed to set up", ASK_SUPPORT),
        12..=14 => ("ran, but its parallel environment failed to shut down", "check its results, which may be sound"),
        15 | 16 => ("ran, but the site's epilog failed", "check its results, which may be sound"),
        17 | 100 => ("was killed by a signal", "if nobody deleted it, check {memory} and {time}"),
        18..=21 => ("was lost through trouble on its node", ASK_SUPPORT),
        24 => ("was moved to another node", "see its next attempt"),
        25 => ("was rescheduled, by exit 99 or by an operator", "see its next attempt"),
        26 => (
            "could not open its output or input file",
            "check that the folders of -o, -e and -i exist and can be written",
        ),
        27 => ("could not find its shell", "check -S and the script's #! line"),
        28 => ("could not enter its working folder", "check that the folder of -wd or -cwd exists on the nodes"),
        29 | 31..=36 | 38 => ("could not start: the node failed to set up its environment", ASK_SUPPORT),
        30 => ("exited with 100, which puts a job in the error state", "read its output; then qmod -cj retries it"),
        37 => (
            "was killed at a limit on time, CPU time or memory",
            "raise {time} or {memory}, or ask what the queue allows",
        ),
        44 => ("ran out of time", MORE_TIME),
        46 | 52 => ("ran out of memory", MORE_MEMORY),
        _ => return None,
    })
}

/// PBS's negative exit codes, which differ between the families from -8 on.
pub fn pbs(code: i32, is_torque: bool) -> Option<Entry> {
    Some(match (code, is_torque) {
        (-1 | -2, _) => ("could not be launched", "check the paths of its output files and its shell"),
        (-3, _) => ("could not be launched, and was to be retried", ASK_SUPPORT),
        (-6..=-4, _) => ("was aborted when its node's daemon restarted", ASK_SUPPORT),
        (-7, _) => ("could not be restarted from its checkpoint", ASK_SUPPORT),
        (-8, true) => ("could not have its command executed", "check the script's #! line, and -S"),
        (-9, true) => {
            ("could not open its output files", "check that the folders of -o and -e exist and can be written")
        }
        (-10, true) | (-27, false) => ("ran out of memory", MORE_MEMORY),
        (-11, true) | (-29, false) => ("ran out of time", MORE_TIME),
        (-12, true) | (-28, false) => ("ran out of CPU time", "ask for more with -l cput"),
        (-13, true) => ("could not have its cgroup created", ASK_SUPPORT),
        (_, true) => return None,
        (-10, _) => ("could not start: its user or group is not valid on the node", "tell support"),
        (-11, _) => ("was rerun", "see its next attempt"),
        (-12, _) => ("was checkpointed and killed", "see its next attempt"),
        (-13, _) => ("could not start: its password is wrong", "tell support"),
        (-14, _) => ("lost one of its other nodes", ASK_SUPPORT),
        (-15, _) => ("was requeued to restart from a checkpoint", "see its next attempt"),
        (-16 | -17, _) => {
            ("was rejected by one of the site's hooks", "read its comment in qstat -x -f, or ask support")
        }
        (-18 | -19, _) => {
            ("was requeued or deleted by one of the site's hooks", "read its comment in qstat -x -f, or ask support")
        }
        (-20, _) => ("lost its head node", ASK_SUPPORT),
        (-21, _) => ("met a security fault in a PBS folder", "tell support"),
        (-22, _) => ("met an error in one of the site's hooks", ASK_SUPPORT),
        (-23, _) => ("had no Kerberos credentials", "renew them and resubmit"),
        (-24 | -25, _) => ("used more cores than it asked for", "ask for more ncpus, or run fewer threads"),
        (-26, _) => ("ran out of virtual memory", "ask for more with -l vmem"),
        (-30, _) => ("could not join its other nodes", ASK_SUPPORT),
        _ => return None,
    })
}
