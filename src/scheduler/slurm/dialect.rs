//! Slurm's words, directives and commands.

use super::states::{STATES, State};
use super::value::ExitCode;
use crate::model::dialect::{CodeTable, Directive, Meaning, MemoryMeasure, Reading, Stuck, Terms};
use crate::model::{Dialect, Ending, JobId, MemoryPer, NewRequest, Outcome, Reason, RequestSyntax, Resource, TaskSet};
use crate::scheduler::shell::{self, READ_THE_OUTPUT};

pub const SLURM: &dyn Dialect = &Slurm;

/// Signals common enough that sacct's `9:0` more likely means one of them than an exit status of 9.
const USUAL_SIGNALS: [i32; 10] = [4, 6, 7, 8, 9, 11, 13, 15, 24, 25];
/// Slurm's own mark, in place of a signal, for a job that it could not launch.
const LAUNCH_SIGNAL: i32 = 53;

struct Slurm;

impl Dialect for Slurm {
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
            (Outcome::Error, Some(status)) => with_128_dropped(status),
            (Outcome::Error, None) => Some(Meaning::new(
                "failed, but the record has no exit status (sacct shows 128 as 0, and its older JSON loses all)",
                READ_THE_OUTPUT,
            )),
            (Outcome::Unknown, _) => Some(Meaning::new(
                "succeeded only if its state is COMPLETED: TIMEOUT and CANCELLED show 0:0 too",
                "look at the state",
            )),
            _ => None,
        }
    }

    /// `scontrol requeue` takes a job that has completed.
    fn success_is_final(&self) -> bool {
        false
    }

    fn possible_signal(&self, ending: Ending) -> Option<i32> {
        ending.status.filter(|status| USUAL_SIGNALS.contains(status))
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

    fn rerun(&self, list_command: &str) -> String {
        format!("sbatch --array=$({list_command}) job.sh")
    }

    fn fix(&self, stuck: &Stuck) -> Option<String> {
        let ids = stuck.ids.iter().copied().map(JobId::without_task).collect::<Vec<_>>().join(",");
        // Other tasks of an array may be running.
        let only_waiting = if stuck.ids.iter().any(|id| id.is_array()) { " --state=PENDING" } else { "" };
        let delete = format!("scancel{only_waiting} {ids}");
        Some(match stuck.reason {
            Reason::UserHold | Reason::AdminHold | Reason::FailedLaunch => format!("scontrol release {ids}"),
            Reason::DeadDependency | Reason::NotPermitted => delete,
            Reason::Impossible(resource) => {
                format!("scontrol update JobId={ids} {}  # or: {delete}", setting(resource))
            }
            _ => return None,
        })
    }
}

fn with_128_dropped(status: i32) -> Option<Meaning> {
    if USUAL_SIGNALS.contains(&status) {
        let (what, action) = shell::signal(status);
        let signal = format!("{} as sacct drops 128, which is {}", status + 128, shell::signal_name(status));
        Some(Meaning::new(format!("exited with {status}, or with {signal}: {what}"), action))
    } else if status == 127 {
        let (what, action) = shell::status(status);
        Some(Meaning::new(format!("exited with 127: {what} (or 255, as sacct drops 128)"), action))
    } else {
        None
    }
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
