//! The words, directives and commands of Torque and of OpenPBS.

use super::codes::{Code, Family};
use crate::model::dialect::{CodeTable, Directive, Meaning, MemoryMeasure, Reading, Stuck, Terms};
use crate::model::{Dialect, Ending, JobId, NewRequest, Outcome, Reason, RequestSyntax, Resource, TaskRange, TaskSet};
use crate::scheduler::shell::SEE_NEXT_ATTEMPT;
use crate::text::is_plain_word;
use crate::units::Bytes;

impl Family {
    pub fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Torque => &Self::Torque,
            Self::OpenPbs => &Self::OpenPbs,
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
        let status = ending.status?;
        let code = self.code(status)?;
        match ending.outcome {
            Outcome::Cancelled => None,
            Outcome::Requeued if self.ending(status).outcome != Outcome::Requeued => {
                Some(Meaning::new("was requeued after an attempt that went wrong", SEE_NEXT_ATTEMPT))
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

    fn rerun(&self, list_command: &str) -> String {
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
            Reason::AdminHold | Reason::FailedLaunch => format!("qrls -h os {ids}"),
            Reason::DeadDependency | Reason::NotPermitted => format!("qdel {ids}"),
            Reason::Impossible(Resource::Time) => format!("qalter -l walltime=TIME {ids}  # or: qdel {ids}"),
            Reason::Impossible(_) => format!("qalter -l RESOURCE=VALUE {ids}  # or: qdel {ids}"),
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
