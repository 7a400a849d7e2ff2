//! Slurm's words, directives and commands.

use super::states::{STATES, State};
use super::value::ExitCode;
use crate::model::dialect::{CodeTable, Directive, Meaning, MemoryMeasure, Reading, Stuck, Terms};
use crate::model::{
    Dialect, Ending, JobId, MemoryPer, NewRequest, Outcome, Part, Reason, RequestSyntax, Resource, TaskSet,
};
use crate::scheduler::shell::{self, READ_THE_OUTPUT};
use crate::text::shell_word;

/// Signals common enough that sacct's `9:0` more likely means one of them than an exit status of 9.
const USUAL_SIGNALS: [i32; 10] = [4, 6, 7, 8, 9, 11, 13, 15, 24, 25];
/// Slurm's own mark, in place of a signal, for a job that it could not launch.
const LAUNCH_SIGNAL: i32 = 53;

/// What a record's exit statuses are worth. Up to 25.05, sacct's text takes 128 off those of 128 and more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Statuses {
    Whole,
    /// They may have lost 128.
    Either,
    Absent,
}

impl Statuses {
    pub fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Whole => &Self::Whole,
            Self::Either => &Self::Either,
            Self::Absent => &Self::Absent,
        }
    }
}

impl Dialect for Statuses {
    fn name(&self) -> &'static str {
        "Slurm"
    }

    fn terms(&self, syntax: &RequestSyntax) -> Terms {
        let memory = if syntax.memory_per == MemoryPer::Core { "--mem-per-cpu" } else { "--mem" };
        Terms { memory: memory.into(), time: "--time".into(), core: "core" }
    }

    fn memory_limit_sees(&self) -> MemoryMeasure {
        MemoryMeasure::OverlappingSteps
    }

    fn meaning(&self, ending: Ending) -> Option<Meaning> {
        if let Some((what, action)) = ending.code.and_then(State::of_code).and_then(|state| state.meaning) {
            return Some(Meaning::new(what, action));
        }
        match (ending.outcome, ending.status) {
            (Outcome::Killed, _) if ending.signal() == Some(LAUNCH_SIGNAL) => Some(Meaning::new(
                "likely could not open its output file (0:53)",
                "check that the folders of --output and --error exist",
            )),
            (Outcome::Error, Some(status)) if *self == Self::Either => with_128_dropped(status),
            (Outcome::Error, None) if *self == Self::Either => Some(Meaning::new(
                "failed with no exit status, or with 128, which sacct before 25.11 shows as 0",
                READ_THE_OUTPUT,
            )),
            (Outcome::Unknown, _) => Some(Meaning::new(
                "has no state in this record, and 0:0 is also the code of a timeout or a cancellation",
                "ask sacct for State too",
            )),
            _ => None,
        }
    }

    /// `scontrol requeue` takes a job that has completed.
    fn success_is_final(&self) -> bool {
        false
    }

    fn possible_signal(&self, ending: Ending) -> Option<i32> {
        ending.status.filter(|status| *self == Self::Either && USUAL_SIGNALS.contains(status))
    }

    fn readings(&self, code: &str) -> Vec<Reading> {
        let reading = if let Some(state) = State::parse(code) {
            reading_of_state(&state)
        } else if let Ok(status @ 1..) = code.parse::<u8>() {
            Some(Reading { label: format!("{status}:0 in sacct"), ending: Ending::of_status(status.into()) })
        } else {
            ExitCode::parse(code)
                .and_then(ending_of)
                .map(|ending| Reading { label: code.into(), ending })
        };
        reading.into_iter().collect()
    }

    fn code_table(&self) -> CodeTable {
        let rows = STATES.iter().filter(|state| state.name != "FAILED").filter_map(reading_of_state);
        CodeTable {
            title: "Slurm states",
            rows: rows.filter(|row| row.ending.outcome.is_failure()).collect(),
        }
    }

    fn directives(&self, request: &NewRequest) -> Vec<Directive> {
        let memory_option = self.terms(&request.old.syntax).memory;
        let mut directives = Vec::from_iter(request.changed_time().map(|time| directive("--time", time.as_request())));
        directives.extend(request.changed_memory_share().map(|share| directive(&memory_option, share.as_request())));
        if let Some(cores) = request.changed_cores() {
            directives.extend([directive("--ntasks", "1".into()), directive("--cpus-per-task", cores.to_string())]);
        }
        directives
    }

    fn avoid(&self, host: &str) -> Option<Directive> {
        Some(directive("--exclude", host.into()))
    }

    fn array_arguments(&self, tasks: &TaskSet) -> Vec<String> {
        vec![tasks.to_string()]
    }

    fn rerun(&self, list_command: &str, cluster: Option<&str>) -> String {
        format!("{} --array=$({list_command}) job.sh", on_cluster("sbatch", cluster))
    }

    fn fix(&self, stuck: &Stuck) -> Option<String> {
        let ids = stuck.ids.iter().copied().map(written).collect::<Vec<_>>().join(",");
        // Other tasks of an array may be running.
        let only_waiting = if stuck.ids.iter().any(|id| id.is_array()) { " --state=PENDING" } else { "" };
        let delete = format!("{}{only_waiting} {ids}", on_cluster("scancel", stuck.cluster));
        let scontrol = on_cluster("scontrol", stuck.cluster);
        Some(match stuck.reason {
            Reason::UserHold | Reason::FailedLaunch => format!("{scontrol} release {ids}"),
            Reason::DeadDependency | Reason::NotPermitted => delete,
            Reason::Impossible(resource) => {
                format!("{scontrol} update JobId={ids} {}  # or: {delete}", setting(resource))
            }
            _ => return None,
        })
    }
}

fn on_cluster(program: &str, cluster: Option<&str>) -> String {
    cluster.map_or(program.into(), |name| format!("{program} -M {}", shell_word(name)))
}

/// One task by itself, since the others may wait for another reason, or not at all.
fn written(id: &JobId) -> String {
    match &id.part {
        Part::Task(task) => format!("{}_{task}", id.number),
        Part::Tasks(tasks) if tasks.ranges().iter().all(|range| range.step == 1) => {
            format!("'{}_[{tasks}]'", id.number)
        }
        _ => id.without_task(),
    }
}

/// 1 and 126 are left alone: they are common, and 129 and 254 are not.
fn with_128_dropped(status: i32) -> Option<Meaning> {
    let whole = status + 128;
    let meaning = if USUAL_SIGNALS.contains(&status) {
        let (what, action) = shell::signal(status);
        Meaning::new(
            format!("exited with {status}, or with {whole}, which is {}: {what}", shell::signal_name(status)),
            action,
        )
    } else {
        let (what, action) = shell::status(status);
        Meaning::new(format!("exited with {status}: {what}"), action)
    };
    let code = Some(format!("sacct before 25.11 also shows {whole} as {status}"));
    ((2..128).contains(&status) && status != 126).then_some(Meaning { code, ..meaning })
}

fn reading_of_state(state: &State) -> Option<Reading> {
    let outcome = state.outcome.filter(|outcome| !outcome.is_active())?;
    Some(Reading { label: state.name.into(), ending: state.mark(Ending::new(outcome, None)) })
}

/// What an exit code says with no state beside it.
fn ending_of(code: ExitCode) -> Option<Ending> {
    match code {
        ExitCode::OUT_OF_MEMORY => Some(Ending::new(Outcome::OutOfMemory, None)),
        ExitCode::NONE => Some(Ending::default()),
        _ if code.signal > shell::LAST_SIGNAL => None,
        _ => Some(Ending::of_status(code.as_status())),
    }
}

fn directive(option: &str, value: String) -> Directive {
    Directive { marker: "#SBATCH", option: format!("{option}="), value }
}

fn setting(resource: Resource) -> &'static str {
    match resource {
        Resource::Time => "TimeLimit=TIME",
        Resource::Memory => "MinMemoryNode=MEGABYTES",
        Resource::Cores => "NumCPUs=N",
        Resource::Nodes => "NumNodes=N",
        Resource::Gpus => "Gres=gpu:N",
        Resource::Other => "Partition=NAME",
    }
}
