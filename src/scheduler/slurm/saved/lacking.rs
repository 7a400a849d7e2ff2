//! Telling the user which fields saved output lacks, and the command that gives them all.

use crate::console::Topic;
use crate::error::Result;
use crate::input::Context;
use crate::model::Attempt;
use crate::query::Fact;
use crate::scheduler::slurm::field::Field::{self, *};
use crate::scheduler::slurm::field::FieldSet;

pub const FULL_COMMAND: &str = "sacct -P -D -j JOBID -o JobID,User,Partition,State,ExitCode,Submit,Start,End,Elapsed,\
    Timelimit,AllocCPUS,NNodes,NTasks,ReqMem,AllocTRES,TotalCPU,MaxRSS,TRESUsageInTot,NodeList,JobName";

/// For each thing that the table shows, the fields that can give it; the first is the one to ask for.
const SHOWN: [&[Field]; 17] = [
    &[JobId, JobIdRaw],
    &[JobName],
    &[User],
    &[Submit],
    &[Start],
    &[End],
    &[Timelimit, TimelimitRaw],
    &[Elapsed, ElapsedRaw],
    &[ReqMem, AllocTres, ReqTres],
    &[MaxRss, AveRss, TresUsage],
    &[AllocCpus, ReqCpus, AllocTres, ReqTres],
    &[AllocTres, ReqTres, Gres],
    &[Partition],
    &[NodeList],
    &[State],
    &[ExitCode],
    &[TotalCpu, UserCpu, AveCpu, TresUsage],
];

/// A filter needs its field in each output. `cut` are the fields that a narrow column cut short.
pub fn check_filters(outputs: &[FieldSet], cut: FieldSet, source: &str, cx: Context) -> Result<()> {
    cx.require(source, |fact| {
        let mut fields = Field::telling(fact).to_vec();
        if fact == Fact::Highmem && !cx.query.highmem.hosts.is_empty() {
            fields.push(NodeList);
        }
        let start_is_enough = matches!(fact, Fact::Id | Fact::User | Fact::State);
        if !start_is_enough && let Some(field) = fields.iter().find(|&&field| cut.has(field)) {
            cx.console.warn(
                Topic::CutFields.note(format_args!(
                    "{source} cuts {} short, so the filter may miss jobs; use sacct -P",
                    field.name()
                )),
            );
        }
        let extra = if matches!(fact, Fact::Cluster | Fact::Account) {
            format!(",{}", fields[0].name())
        } else {
            String::new()
        };
        let is_lacking = outputs.iter().any(|output| !output.has_any(&fields));
        is_lacking.then(|| format!("the {} field; save it again with: {FULL_COMMAND}{extra}", fields[0].name()))
    })
}

/// Any of the outputs can fill a column.
pub fn note_empty_columns(outputs: &[FieldSet], attempts: &[Option<Attempt>], source: &str, cx: Context) {
    let is_lacking = |fields: &&[Field]| outputs.iter().all(|output| !output.has_any(fields));
    let mut lacking: Vec<_> = SHOWN.into_iter().filter(is_lacking).map(|fields| fields[0].name()).collect();
    let has_steps = attempts.iter().flatten().any(|attempt| !attempt.detail().steps.is_empty());
    if !has_steps
        && attempts
            .iter()
            .flatten()
            .any(|attempt| attempt.usage.wall.is_some() && attempt.usage.memory.is_none())
    {
        lacking.push("the steps, which hold the usage (leave out -X)");
    }
    if !lacking.is_empty() {
        cx.console.hint(
            Topic::MissingFields
                .note(format_args!("{source} lacks {}; to fill every column, use: {FULL_COMMAND}", lacking.join(", "))),
        );
    }
}
