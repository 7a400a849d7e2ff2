//! The words, directives and commands of Torque and of OpenPBS.

use super::codes::{Code, Family};
use crate::model::dialect::{CodeTable, Directive, Meaning, MemoryMeasure, Reading, Stuck, Terms};
use crate::model::{
    Dialect, Ending, JobId, NewRequest, Nuance, Outcome, Reason, RequestSyntax, Resource, TaskRange, TaskSet,
};
use crate::scheduler::shell::SEE_NEXT_ATTEMPT;
use crate::text::is_plain_word;
use crate::units::Bytes;

const CANNOT_EXECUTE: i32 = 254;

impl Family {
    pub fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Torque => &Self::Torque,
            Self::OpenPbs => &Self::OpenPbs,
        }
    }

    /// The request to make anew, with capitals for the part that cannot be met.
    fn amended(self, resource: Resource, syntax: &RequestSyntax) -> String {
        let layout = syntax.layout.as_deref().filter(|layout| is_plain_word(layout));
        let (name, value) = match resource {
            Resource::Time => return "walltime=TIME".into(),
            Resource::Memory => ("mem", "SIZE"),
            Resource::Cores => ("ncpus", "N"),
            Resource::Gpus => ("ngpus", "N"),
            Resource::Nodes | Resource::Other if self == Self::OpenPbs => return "select=CHUNKS".into(),
            Resource::Nodes | Resource::Other => return "nodes=NODES".into(),
        };
        match layout {
            // OpenPBS refuses a resource of the whole job beside select.
            Some(chunks) if self == Self::OpenPbs => {
                let amended: Vec<_> =
                    chunks.split('+').map(|chunk| with_changes(chunk, &[(name, value.into())])).collect();
                format!("select={}", amended.join("+"))
            }
            _ => format!("{name}={value}"),
        }
    }
}

impl Dialect for Family {
    fn name(&self) -> &'static str {
        match self {
            Self::Torque => "Torque",
            Self::OpenPbs => "OpenPBS and PBS Pro",
        }
    }

    fn terms(&self, syntax: &RequestSyntax) -> Terms {
        Terms {
            memory: format!("-l {}", memory_resource(syntax)),
            time: "-l walltime".into(),
            core: "core",
        }
    }

    fn memory_limit_sees(&self) -> MemoryMeasure {
        MemoryMeasure::AddressSpace
    }

    fn meaning(&self, ending: Ending) -> Option<Meaning> {
        if ending.outcome == Outcome::Unknown {
            return Some(Meaning::new(
                "has no record of its own: it never ran, or the server has forgotten it",
                "look at its output, or ask support for the accounting log",
            ));
        }
        if ending.nuance == Some(Nuance::CpuTime) {
            let likely = if ending.likely { "likely " } else { "" };
            return Some(Meaning::new(format!("{likely}ran out of CPU time"), "ask for more with -l cput"));
        }
        let status = ending.status?;
        if status == CANNOT_EXECUTE && *self == Self::OpenPbs {
            return Some(Meaning::new(
                "exited with 254, which PBS gives when it cannot start the job's shell",
                "check -S and the script's #! line",
            ));
        }
        let code = self.code(status)?;
        match ending.outcome {
            Outcome::Cancelled => None,
            Outcome::Requeued if self.ending(status).outcome != Outcome::Requeued => {
                Some(Meaning::new(format!("{}, and was requeued", code.what), SEE_NEXT_ATTEMPT))
            }
            _ => Some(Meaning::new(code.what, code.action)),
        }
    }

    fn readings(&self, code: &str) -> Vec<Reading> {
        let known = code.parse().ok().filter(|&status| self.code(status).is_some());
        let reading = |status| Reading { label: format!("{status} on {}", self.name()), ending: self.ending(status) };
        known.map(reading).into_iter().collect()
    }

    fn code_table(&self) -> CodeTable {
        let reading = |code: &Code| Reading {
            label: code.statuses.iter().map(i32::to_string).collect::<Vec<_>>().join(", "),
            ending: self.ending(code.statuses[0]),
        };
        let title = if *self == Self::Torque { "Torque codes" } else { "OpenPBS and PBS Pro codes" };
        CodeTable { title, rows: self.codes().map(reading).collect() }
    }

    fn directives(&self, request: &NewRequest) -> Vec<Directive> {
        let syntax = &request.old.syntax;
        let layout = syntax.layout.as_deref().filter(|layout| is_plain_word(layout));
        let mut directives = Vec::from_iter(request.changed_time().map(|time| resource("walltime", time.as_request())));
        if *self == Self::OpenPbs
            && let Some(chunks) = layout
            && !chunks.contains('+')
            && memory_resource(syntax) == "mem"
        {
            directives.extend(select(chunks, request));
            return directives;
        }
        directives.extend(request.changed_memory_share().map(|share| resource(memory_resource(syntax), size(share))));
        directives.extend(request.changed_cores().map(|cores| match self {
            Self::Torque => resource("nodes", with_changes(layout.unwrap_or("1"), &[("ppn", cores.to_string())])),
            Self::OpenPbs => resource("ncpus", cores.to_string()),
        }));
        directives
    }

    fn array_arguments(&self, tasks: &TaskSet) -> Vec<String> {
        // OpenPBS wants a range's end above its start, so a lone task is a range that steps past its end.
        let as_range = |range: &TaskRange| match range.count() {
            1 => format!("{}-{}:2", range.first, u64::from(range.first) + 1),
            _ => range.to_string(),
        };
        match self {
            Self::Torque => vec![tasks.to_string()],
            Self::OpenPbs => tasks.ranges().iter().map(as_range).collect(),
        }
    }

    fn rerun(&self, list_command: &str, _: Option<&str>) -> String {
        match self {
            Self::Torque => format!("qsub -t $({list_command}) job.sh"),
            Self::OpenPbs => format!("for tasks in $({list_command}); do qsub -J $tasks job.sh; done"),
        }
    }

    fn fix(&self, stuck: &Stuck) -> Option<String> {
        let written = |id: &&JobId| if id.is_array() { format!("'{}[]'", id.number) } else { id.number.to_string() };
        let ids = stuck.ids.iter().map(written).collect::<Vec<_>>().join(" ");
        Some(match stuck.reason {
            Reason::UserHold => format!("qrls {ids}"),
            Reason::DeadDependency | Reason::NotPermitted | Reason::FailedStageIn => format!("qdel {ids}"),
            Reason::Impossible(resource) => {
                format!("qalter -l {} {ids}  # or: qdel {ids}", self.amended(resource, stuck.syntax))
            }
            _ => return None,
        })
    }
}

fn memory_resource(syntax: &RequestSyntax) -> &str {
    syntax.memory_resource.as_deref().unwrap_or("mem")
}

fn resource(name: &str, value: String) -> Directive {
    Directive { marker: "#PBS", option: format!("-l {name}="), value }
}

fn size(bytes: Bytes) -> String {
    bytes.as_request().to_lowercase() + "b"
}

/// For chunks that are all alike, such as `2:ncpus=4:mem=8gb`.
fn select(chunks: &str, request: &NewRequest) -> Option<Directive> {
    let count: u32 = chunks.split(':').next().and_then(|count| count.parse().ok()).unwrap_or(1).max(1);
    let mut changes = Vec::from_iter(request.changed_cores().map(|cores| ("ncpus", cores.div_ceil(count).to_string())));
    changes.push(("mem", size(request.changed_memory()?.split(count))));
    Some(resource("select", with_changes(chunks, &changes)))
}

/// `1:ncpus=8:model=x` with some values replaced or added.
fn with_changes(chunk: &str, changes: &[(&str, String)]) -> String {
    let is_changed = |key: &str| changes.iter().any(|(changed, _)| *changed == key);
    let is_kept = |field: &&str| match field.split('=').next().unwrap_or_default() {
        // More MPI ranks than cores would be refused.
        "mpiprocs" | "ompthreads" => !is_changed("ncpus"),
        key => !is_changed(key),
    };
    let kept = chunk.split(':').filter(is_kept).map(str::to_owned);
    kept.chain(changes.iter().map(|(key, value)| format!("{key}={value}")))
        .collect::<Vec<_>>()
        .join(":")
}
