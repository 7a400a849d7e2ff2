//! What exit statuses and signals mean under any scheduler. Every entry is what happened, then what to do;
//! `{memory}` and `{time}` stand for the scheduler's own options.

type Entry = (&'static str, &'static str);

pub const READ_THE_OUTPUT: &str = "read the end of the job's output";
pub const ASK_SUPPORT: &str = "resubmit, and tell support if it happens again";
pub const MORE_MEMORY: &str = "ask for more with {memory}";
pub const MORE_TIME: &str = "ask for more with {time}";
pub const SEE_NEXT_ATTEMPT: &str = "see its next attempt";
const DEBUG: &str = "look for a bug or a bad input";

const FIRST_REAL_TIME_SIGNAL: i32 = 34;
pub const LAST_SIGNAL: i32 = 64;

pub const STATUSES: [(i32, Entry); 8] = [
    (1, ("a general error in the program", READ_THE_OUTPUT)),
    (
        2,
        (
            "a wrong argument, or a syntax error in the script",
            "look in the output for a usage or module message",
        ),
    ),
    (124, ("usually the `timeout` command's own limit", "raise that limit in the script")),
    (126, ("a command could not be executed", "check its permissions (chmod +x) and its #! line")),
    (127, ("a command or a library was not found", "check the spelling, PATH and `module load` lines")),
    (128, ("a fatal error in a program such as git, or a bad argument to exit", READ_THE_OUTPUT)),
    (253, ("often an out-of-memory kill, as a launcher reports it", MORE_MEMORY)),
    (255, ("a fatal error, often of ssh, MPI or exit(-1)", READ_THE_OUTPUT)),
];

/// Linux's signals, from 1.
const SIGNALS: [(&str, Entry); 31] = [
    ("SIGHUP", ("its terminal or session closed", "submit it as a batch job")),
    ("SIGINT", ("an interrupt, as by Ctrl-C", "resubmit if that was not meant")),
    ("SIGQUIT", ("a request to quit", "resubmit if that was not meant")),
    (
        "SIGILL",
        ("an illegal instruction, usually from a build for a newer CPU", "rebuild it for the oldest nodes"),
    ),
    ("SIGTRAP", ("a breakpoint or a failed check", DEBUG)),
    ("SIGABRT", ("the program aborted itself, on a failed check or allocation", READ_THE_OUTPUT)),
    (
        "SIGBUS",
        ("a bad memory access, often from too little memory or disk", "raise {memory}, and check disk space"),
    ),
    ("SIGFPE", ("an arithmetic fault, such as division by zero", DEBUG)),
    ("SIGKILL", ("the usual cause is too little memory", "read its output, and try more with {memory}")),
    ("SIGUSR1", ("often a warning that a time limit is near", "raise {time}, or trap the signal")),
    ("SIGSEGV", ("a segmentation fault", "look for a bug or a bad input, or too little memory or stack")),
    ("SIGUSR2", ("often a warning that a kill is coming", "raise {time}, or trap the signal")),
    ("SIGPIPE", ("it wrote to a pipe whose reader had gone", "check the later commands of the pipeline")),
    ("SIGALRM", ("a timer of its own ran out", READ_THE_OUTPUT)),
    (
        "SIGTERM",
        ("a request to stop, from another program or the scheduler", "read its output, and check {time}"),
    ),
    ("SIGSTKFLT", ("a coprocessor stack fault", ASK_SUPPORT)),
    ("SIGCHLD", ("which does not usually end a program", READ_THE_OUTPUT)),
    ("SIGCONT", ("which does not usually end a program", READ_THE_OUTPUT)),
    ("SIGSTOP", ("it was stopped", ASK_SUPPORT)),
    ("SIGTSTP", ("it was suspended, as by Ctrl-Z", "submit it as a batch job")),
    ("SIGTTIN", ("it tried to read from a terminal", "give it its input from a file")),
    ("SIGTTOU", ("it tried to write to a terminal", "send its output to a file")),
    ("SIGURG", ("which does not usually end a program", READ_THE_OUTPUT)),
    ("SIGXCPU", ("a limit on CPU time, or a soft limit on memory", "raise that limit")),
    ("SIGXFSZ", ("a file grew past the size limit", "write smaller files, or raise the limit")),
    ("SIGVTALRM", ("a timer of its own ran out", READ_THE_OUTPUT)),
    ("SIGPROF", ("a profiler's timer", "run it without the profiler")),
    ("SIGWINCH", ("which does not usually end a program", READ_THE_OUTPUT)),
    ("SIGIO", ("an input or output event that it did not handle", DEBUG)),
    ("SIGPWR", ("a power failure", ASK_SUPPORT)),
    ("SIGSYS", ("a bad or forbidden system call", "check that it was built for this system")),
];

pub fn status(status: i32) -> Entry {
    let unknown = ("the program's own code", "look it up in the program's manual, and read the job's output");
    STATUSES.iter().find(|(known, _)| *known == status).map_or(unknown, |(_, entry)| *entry)
}

pub fn signal(number: i32) -> Entry {
    named_signal(number).map_or(("a real-time signal", READ_THE_OUTPUT), |(_, entry)| entry)
}

pub fn signal_name(number: i32) -> String {
    match named_signal(number) {
        Some((name, _)) => name.into(),
        None if number >= FIRST_REAL_TIME_SIGNAL => format!("SIGRTMIN+{}", number - FIRST_REAL_TIME_SIGNAL),
        None => format!("signal {number}"),
    }
}

fn named_signal(number: i32) -> Option<(&'static str, Entry)> {
    SIGNALS.get(usize::try_from(number - 1).ok()?).copied()
}
