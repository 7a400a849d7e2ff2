//! One call of sacct.

use std::hash::{BuildHasher, RandomState};

use super::SacctReader;
use super::field::Field::{self, *};
use crate::clock::Timestamp;
use crate::config::Program;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::query::Query;
use crate::source::command::Running;
use crate::source::{Context, lines};
use crate::sys;

const FAILED_STATES: &str = "BF,CA,DL,F,NF,OOM,PR,RQ,TO";
/// Enough to choose jobs by. sacct asks the database a second question before it prints any TRES field.
const TO_CHOOSE: [Field; 7] = [JobId, User, State, Submit, Start, End, NodeList];
#[rustfmt::skip]
const TO_SHOW: [Field; 20] = [
    JobIdRaw, Partition, ExitCode, DerivedExitCode, ElapsedRaw, Timelimit, AllocCpus, Nodes, Tasks, ReqMem, ReqTres,
    AllocTres, TotalCpu, MaxRss, AveRss, TresUsage, AdminComment, SubmitLine, Exclusive, JobName,
];
const OF_LOGS: [Field; 3] = [WorkDir, StdOut, StdErr];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Only what the filters need.
    Outline,
    /// Many times cheaper than with steps, but with no usage.
    JobsOnly,
    WithSteps,
}

pub struct Sacct<'a> {
    cx: Context<'a>,
    pub delimiter: String,
    /// Fields that this Slurm has refused.
    lacking: Vec<Field>,
}

pub struct Call {
    running: Running,
    fields: Vec<Field>,
    depth: Depth,
    selection: Vec<String>,
}

impl<'a> Sacct<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        // sacct escapes nothing, so the delimiter must be one that no name holds.
        let delimiter = format!("<{:06x}>", RandomState::new().hash_one(()) % 0x100_0000);
        Self { cx, delimiter, lacking: Vec::new() }
    }

    pub fn ask(&mut self, depth: Depth, selection: Vec<String>) -> Result<Vec<Job>> {
        let call = self.start(depth, selection)?;
        self.finish(call)
    }

    pub fn start(&self, depth: Depth, selection: Vec<String>) -> Result<Call> {
        let query = self.cx.query;
        let (has_steps, is_outline) = (depth == Depth::WithSteps, depth == Depth::Outline);
        let groups = [
            (true, &TO_CHOOSE[..]),
            (query.highmem.is_some(), &[Constraints]),
            (is_outline && (query.highmem.is_some() || query.queue.is_some()), &[Partition]),
            (is_outline && query.gpu, &[ReqTres, AllocTres]),
            (is_outline && query.name.is_some(), &[JobName]),
            (has_steps && query.in_depth, &OF_LOGS),
            (!is_outline, &TO_SHOW),
        ];
        let wanted = groups.into_iter().filter(|(is_wanted, _)| *is_wanted).flat_map(|(_, fields)| fields);
        let fields: Vec<_> = wanted.copied().filter(|field| !self.lacking.contains(field)).collect();
        let mut command = self.cx.command(Program::Sacct);
        command.args(["-n", "-p", &format!("--delimiter={}", self.delimiter), "-D", "--noconvert"]);
        command.args((!has_steps).then_some("-X")).args(query.cluster.iter().flat_map(|cluster| ["-M", cluster]));
        command.args(&selection).args(["-o", &names(&fields)]);
        Ok(Call { running: self.cx.start(&mut command)?, fields, depth, selection })
    }

    /// The jobs, in finishing order.
    pub fn finish(&mut self, call: Call) -> Result<Vec<Job>> {
        let mut reader = SacctReader::new(self.cx);
        if let Err(error) = read(call.running, &call.fields, &self.delimiter, &mut reader, self.cx) {
            // One unknown field fails the whole call, before the database is asked.
            let message = error.to_string().to_lowercase();
            let is_refused = |field: &&Field| {
                message.contains(&format!("invalid field requested: \"{}\"", field.name().to_lowercase()))
            };
            self.lacking.push(
                *call.fields.iter().filter(|field| !matches!(field, JobId | State)).find(is_refused).ok_or(error)?,
            );
            return self.ask(call.depth, call.selection);
        }
        jobs(reader, self.cx)
    }
}

/// Selects a user's jobs by end time, both bounds included. `uts` times are safe from changes of the clocks.
pub fn ended_between(from: Timestamp, to: Timestamp, query: &Query) -> Vec<String> {
    let states = match query.succeeded {
        Some(true) => "CD".into(),
        Some(false) => FAILED_STATES.into(),
        None => format!("CD,{FAILED_STATES}"),
    };
    [alive_between(from, to, query), vec!["-s".into(), states]].concat()
}

/// Without states, sacct selects the jobs that were eligible or running at any time in the span.
pub fn alive_between(from: Timestamp, to: Timestamp, query: &Query) -> Vec<String> {
    let whose = query.user.clone().map_or(vec!["-a".into()], |user| vec!["-u".into(), user]);
    [whose, vec!["-S".into(), format!("uts{}", from.unix()), "-E".into(), format!("uts{}", to.unix())]].concat()
}

pub fn names(fields: &[Field]) -> String {
    fields.iter().map(|field| field.name()).collect::<Vec<_>>().join(",")
}

/// Reads all that sacct, squeue or sstat prints.
pub fn read(
    mut running: Running,
    fields: &[Field],
    delimiter: &str,
    reader: &mut SacctReader,
    cx: Context,
) -> Result<()> {
    reader.expect(fields, delimiter);
    let (mut rows, mut other, name) = (0, None, running.name().to_owned());
    let finder = memchr::memmem::Finder::new(delimiter);
    let read = lines::each(&mut running, |line| {
        if finder.find(line.bytes).is_some() {
            rows += 1;
        } else if !line.bytes.trim_ascii().is_empty() && !line.bytes.starts_with(b"CLUSTER: ") {
            other.get_or_insert_with(|| crate::source::damage::quoted(&String::from_utf8_lossy(line.bytes)));
        }
        reader.line(line);
    });
    read.map_err(|error| running.failure(&error))?.report(&format!("the output of {name}"), cx.console);
    // Older versions report some failures and still exit with 0.
    let complaint = running.finish()?;
    match (complaint.lines().find(|line| line.contains("error:") || line.contains("fatal:")), other) {
        (Some(_), _) if rows == 0 => Err(Error::Failed(format!("{name} failed: {complaint}"))),
        (_, Some(line)) if rows == 0 => {
            Err(Error::Failed(format!("{name} printed something other than the rows asked for: {line}")))
        }
        (Some(error), _) => {
            cx.console.warn(format_args!("the answer may be incomplete: {error}"));
            Ok(())
        }
        _ => Ok(()),
    }
}

pub fn jobs(reader: SacctReader, cx: Context) -> Result<Vec<Job>> {
    let source = "Slurm's answer";
    let mut parsed = reader.finish(source)?;
    if let Some(first) = parsed.damage.describe().filter(|_| !parsed.is_recognised) {
        return Err(Error::Failed(format!("no row of {source} could be read; {first}")));
    }
    parsed.damage.report(source, cx.console);
    let mut names = std::collections::HashMap::new();
    for detail in parsed.jobs.iter_mut().map(Job::detail_mut) {
        detail.cluster = cx.query.cluster.as_deref().map(Into::into);
        let uid = detail
            .cancelled_by
            .as_deref()
            .filter(|_| cx.query.in_depth)
            .and_then(|who| who.strip_prefix("uid ")?.parse().ok());
        if let Some(name) = uid.and_then(|uid| names.entry(uid).or_insert_with(|| sys::user_name(uid)).as_deref()) {
            detail.cancelled_by = Some(name.into());
        }
    }
    Ok(parsed.jobs)
}

/// How `-j` names a job. Tasks that share a record can be named only by their whole array.
pub fn exact_id(job: &Job) -> Option<String> {
    Some(job.id.as_ref()?.to_string().replace('.', "_"))
}
