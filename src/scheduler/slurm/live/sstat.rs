//! What running jobs have used so far: sacct has the steps that have ended, and sstat those that have not.

use super::answer;
use super::sacct::{Extent, Refused, Sacct, id_of, with_ids};
use crate::error::Result;
use crate::input::Context;
use crate::input::command::Running;
use crate::model::{Attempt, Outcome, Step, Usage};
use crate::scheduler::slurm::field::Field::{self, AveCpu, AveRss, JobId, MaxRss, Tasks};
use crate::scheduler::slurm::row::Row;
use crate::scheduler::slurm::{record, usage};
use crate::values::whole;

/// sstat asks each job's nodes in turn, so it is asked about this many at most.
const MOST_SAMPLED: usize = 200;
const FIELDS: [Field; 5] = [JobId, Tasks, AveCpu, MaxRss, AveRss];

pub fn add_usage_so_far(jobs: &mut [Attempt], refused: &Refused, cx: Context) {
    let mut running: Vec<_> = jobs.iter_mut().filter(|job| job.outcome() == Outcome::Running).collect();
    // sstat cannot ask another cluster.
    if running.is_empty() || answer::clusters(cx).is_some() {
        return;
    }
    // The scheduler shows live usage only to the owner and to root.
    let me = cx.environment.user();
    running.retain(|job| job.user.as_deref() == me.as_deref() || me.as_deref() == Some("root"));
    if running.len() > MOST_SAMPLED {
        cx.console
            .hint(format_args!("usage so far was sampled for the first {MOST_SAMPLED} running jobs only"));
        running.truncate(MOST_SAMPLED);
    }
    if !running.is_empty()
        && let Err(error) = add_usage(running, refused, cx)
    {
        cx.console
            .hint(format_args!("no usage so far: {}", error.to_string().lines().next().unwrap_or_default()));
    }
}

fn add_usage(jobs: Vec<&mut Attempt>, refused: &Refused, cx: Context) -> Result<()> {
    let samples = sample(jobs.iter().filter_map(|job| raw_id(job)), cx)?;
    let selection = with_ids(jobs.iter().filter_map(|job| id_of(job)));
    let records = Sacct::new(refused, cx).ask(Extent::WithSteps, selection).unwrap_or_default();
    for job in jobs {
        if let Some(record) = records.iter().find(|record| record.id == job.id && record.outcome() == Outcome::Running)
        {
            job.detail_mut().steps.clone_from(&record.detail().steps);
            job.request.memory = job.request.memory.or(record.request.memory);
            job.request.gpus = job.request.gpus.or(record.request.gpus);
            job.request.exclusive |= record.request.exclusive;
        }
        let own_id = raw_id(job);
        let steps = &mut job.detail_mut().steps;
        for (_, sample) in samples.iter().filter(|(id, _)| Some(*id) == own_id) {
            match steps.iter_mut().find(|step| step.id == sample.id) {
                Some(step) => step.usage = Usage { wall: step.usage.wall, ..sample.usage.clone() },
                None => steps.push(sample.clone()),
            }
        }
        usage::add_steps(job);
    }
    Ok(())
}

fn raw_id(job: &Attempt) -> Option<u64> {
    job.detail().raw_id.or(job.number())
}

/// Each running step, with its job's raw id.
fn sample(ids: impl Iterator<Item = u64>, cx: Context) -> Result<Vec<(u64, Step)>> {
    let mut sstat = answer::program("sstat", cx);
    sstat.args(["-a", "-n", "-P", "--noconvert"]).args(with_ids(ids.map(|id| id.to_string())));
    sstat.args(["-o", &Field::list(&FIELDS)]);
    let mut samples = Vec::new();
    let exit = Running::start(&mut sstat, cx)?.each_line(cx, |line| samples.extend(parse(line.verbatim)))?;
    // A job that has just ended is an error to sstat, which goes on with the others.
    if samples.is_empty() {
        exit.check()?;
    }
    Ok(samples)
}

fn parse(line: &str) -> Option<(u64, Step)> {
    let mut row = Row::default();
    for (field, value) in FIELDS.into_iter().zip(line.split('|')) {
        row.set(field, value);
    }
    let (id, name) = row.text(JobId)?.split_once('.')?;
    let mut step = record::step(&row, name.into());
    // While a step runs, only its largest task's figure is a peak. The average is of this moment.
    step.usage.memory = step.usage.memory.max(row.size(MaxRss));
    step.usage.limited_memory = step.usage.limited_memory.max(row.size(MaxRss));
    // A step that has not been sampled yet shows no memory, and an absurd CPU time.
    if step.usage.memory.is_none() {
        step.usage.cpu = None;
    }
    Some((whole(id)?, step))
}
