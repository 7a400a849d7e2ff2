//! Unfinished jobs: squeue lists them, and one call each of sacct and sstat gives the usage so far.

use super::SacctReader;
use super::field::Field::{self, *};
use super::sacct::{self, Depth, Sacct, exact_id};
use super::usage;
use crate::config::Program;
use crate::error::{Error, Result};
use crate::job::{Job, Outcome, Step};
use crate::source::values::whole;
use crate::source::{Context, lines};
use crate::sys;

/// Each field with its name for `squeue -O`, and its letter for `squeue -o`.
const FIELDS: [(Field, &str, Option<char>); 16] = [
    (JobId, "JobArrayID", Some('i')),
    (JobIdRaw, "JobID", Some('A')),
    (User, "UserName", Some('u')),
    (Partition, "Partition", Some('P')),
    (State, "State", Some('T')),
    (Reason, "Reason", Some('r')),
    (Submit, "SubmitTime", Some('V')),
    (Start, "StartTime", Some('S')),
    (Elapsed, "TimeUsed", Some('M')),
    (Timelimit, "TimeLimit", Some('l')),
    (AllocCpus, "NumCPUs", Some('C')),
    (Nodes, "NumNodes", Some('D')),
    (AllocTres, "tres-alloc", None),
    (NodeList, "NodeList", Some('N')),
    (Constraints, "Feature", Some('f')),
    (JobName, "Name", Some('j')),
];

/// sstat asks each job's nodes in turn, so it is asked about this many at most.
const MOST_SAMPLED: usize = 200;

pub fn active(cx: Context) -> Result<Vec<Job>> {
    if cx.query.id.is_some() && cx.locate(Program::Squeue).is_none() {
        return Ok(Vec::new());
    }
    let mut sacct = Sacct::new(cx);
    let mut jobs = match list(&sacct.delimiter, false, cx) {
        Err(Error::Failed(message)) if message.contains("Invalid job id") => Vec::new(),
        // Before 20.02, -O has no delimiters.
        Err(Error::Failed(message)) if message.contains("something other than") => list(&sacct.delimiter, true, cx)?,
        answer => answer?,
    };
    jobs.retain(|job| job.outcome().is_active() && cx.query.admits(job));
    jobs.sort_by(|a, b| a.id.cmp(&b.id));
    let mut running: Vec<_> = jobs.iter_mut().filter(|job| job.outcome() == Outcome::Running).collect();
    if cx.query.in_depth && !running.is_empty() {
        // The scheduler shows live usage only to the owner and to root.
        let me = sys::current_user();
        running.retain(|job| job.user.as_deref() == me.as_deref() || me.as_deref() == Some("root"));
        if running.len() > MOST_SAMPLED {
            cx.console.hint(format_args!("usage so far was sampled for the first {MOST_SAMPLED} running jobs only"));
            running.truncate(MOST_SAMPLED);
        }
        if let Err(error) = add_usage(&mut running, &mut sacct, cx) {
            cx.console.hint(format_args!("no usage so far: {}", error.to_string().lines().next().unwrap_or_default()));
        }
    }
    Ok(jobs)
}

fn list(delimiter: &str, by_letter: bool, cx: Context) -> Result<Vec<Job>> {
    let spell = |&(field, name, letter): &(Field, &str, Option<char>)| {
        Some((field, if by_letter { format!("%{}{delimiter}", letter?) } else { format!("{name}:0{delimiter}") }))
    };
    let (fields, format): (Vec<_>, Vec<_>) = FIELDS.iter().filter_map(spell).unzip();
    let mut command = cx.command(Program::Squeue);
    command.args(["-h", "-a", "--noconvert"]).args(cx.query.cluster.iter().flat_map(|cluster| ["-M", cluster]));
    command.args(cx.query.user.iter().flat_map(|user| ["-u", user]));
    command.args(cx.query.id.iter().flat_map(|id| ["-j".into(), id.number.to_string()]));
    command.args(if by_letter { ["-o".into(), format.concat()] } else { ["-O".into(), format.join(",")] });
    let mut reader = SacctReader::new(cx);
    sacct::read(cx.start(&mut command)?, &fields, delimiter, &mut reader, cx)?;
    sacct::jobs(reader, cx)
}

/// sacct has the steps that have ended, and sstat those that have not.
fn add_usage(jobs: &mut [&mut Job], sacct: &mut Sacct, cx: Context) -> Result<()> {
    if jobs.is_empty() || cx.query.cluster.is_some() {
        return Ok(());
    }
    let samples = sample(jobs, cx)?;
    let ids: Vec<_> = jobs.iter().filter_map(|job| exact_id(job)).collect();
    let recorded = sacct.ask(Depth::WithSteps, vec!["-j".into(), ids.join(",")]).unwrap_or_default();
    for job in jobs {
        let raw_id = job.detail().raw_id.or(job.number());
        let record = recorded.iter().find(|record| record.id == job.id && record.outcome() == Outcome::Running);
        let mut steps = record.map(|record| record.detail().steps.clone()).unwrap_or_default();
        for (_, sample) in samples.iter().filter(|(id, _)| Some(*id) == raw_id) {
            match steps.iter_mut().find(|step| step.id == sample.id) {
                Some(step) => step.usage = crate::job::Usage { wall: step.usage.wall, ..sample.usage.clone() },
                None => steps.push(sample.clone()),
            }
        }
        job.request.memory = job.request.memory.or(record.and_then(|record| record.request.memory));
        job.request.gpus = job.request.gpus.or(record.and_then(|record| record.request.gpus));
        job.request.exclusive |= record.is_some_and(|record| record.request.exclusive);
        job.detail_mut().steps = steps;
        usage::add_steps(job);
    }
    Ok(())
}

/// Each running step, with its job's raw id.
fn sample(jobs: &[&mut Job], cx: Context) -> Result<Vec<(u64, Step)>> {
    const FIELDS: [Field; 5] = [JobId, Tasks, AveCpu, MaxRss, AveRss];
    let ids: Vec<_> =
        jobs.iter().filter_map(|job| job.detail().raw_id.or(job.number())).map(|id| id.to_string()).collect();
    let mut sstat = cx.start(cx.command(Program::Sstat).args([
        "-a",
        "-n",
        "-P",
        "--noconvert",
        "-j",
        &ids.join(","),
        "-o",
        &sacct::names(&FIELDS),
    ]))?;
    let mut samples = Vec::new();
    let read = lines::each(&mut sstat, |line| {
        let (text, mut row) = (String::from_utf8_lossy(line.bytes), super::row::Row::default());
        FIELDS.into_iter().zip(text.split('|')).for_each(|(field, value)| row.set(field, value));
        let Some((id, step)) = row.text(JobId).and_then(|id| id.split_once('.')) else { return };
        let mut step = super::record::step(&row, step.into());
        // A step that has not been sampled yet shows no memory, and an absurd CPU time.
        step.usage.cpu = step.usage.cpu.filter(|_| step.usage.memory.is_some());
        samples.extend(whole(id).map(|id| (id, step)));
    });
    read.map_err(|error| sstat.failure(&error))?;
    // A job that has just ended is an error to sstat, which goes on with the others.
    sstat.finish().map(drop).or_else(|error| if samples.is_empty() { Err(error) } else { Ok(()) })?;
    Ok(samples)
}
