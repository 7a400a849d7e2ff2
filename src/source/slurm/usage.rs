//! What a Slurm job used. Nearly all of it is recorded on the steps.

use std::time::Duration;

use super::field::Field;
use super::row::{Row, span};
use crate::job::{Bound, Job, Outcome, Step, Usage, concurrent_peak};
use crate::source::values::{decimal, size};
use crate::units::{Bytes, Seconds, ratio};

/// What `.extern` holds when it only waits. By itself it says nothing about the job.
const IDLE_CONTAINER: Bytes = Bytes::MIB.times(16);

/// Here `limited_memory` is for one node, and `gpu` counts busy GPUs.
pub fn of_row(row: &Row) -> Usage {
    let (tasks, nodes) = (row.count(Field::Tasks).unwrap_or(1), row.count(Field::Nodes).unwrap_or(1));
    let total = |name| row.tres_value(Field::TresUsage, name);
    let every_task = |field| row.size(field).map(|each| each.times(tasks.into()));
    let in_tres = total("mem").and_then(|text| size(text, Bytes::BYTE)?.nonzero());
    let memory = in_tres.or(every_task(Field::AveRss)).or(every_task(Field::MaxRss));
    let memory_bound = match row.count(Field::Tasks) {
        _ if in_tres.is_some() || memory.is_none() => None,
        None => Some(Bound::AtLeast),
        Some(tasks) => (tasks > 1 && row.size(Field::AveRss).is_none()).then_some(Bound::AtMost),
    };
    // The limit holds on each node, and the fullest can have all the largest tasks.
    let fullest_node =
        if nodes > 1 { row.size(Field::MaxRss).map(|each| each.times(tasks.div_ceil(nodes).into())) } else { None };

    let user_and_system = || Some(row.span(Field::UserCpu)?.saturating_add(row.span(Field::SystemCpu)?));
    let recorded = row.span(Field::TotalCpu).or_else(user_and_system);
    let sampled = total("cpu").and_then(span).or_else(|| Some(row.span(Field::AveCpu)?.saturating_mul(tasks)));
    // 0 is also what sacct prints when it gathered nothing.
    let cpu = recorded.filter(|cpu| !cpu.is_zero()).or(sampled).or(recorded.filter(|_| memory.is_some()));
    Usage {
        wall: row
            .span(Field::ElapsedRaw)
            .or(row.span(Field::Elapsed))
            .map(Seconds::from)
            .or_else(|| row.time(Field::End)?.since(row.time(Field::Start)?)),
        cpu,
        memory,
        memory_bound,
        limited_memory: memory.map(|memory| memory.split(nodes)).max(fullest_node),
        // Slurm adds up the percentages of all of a step's GPUs.
        gpu: total("gres/gpuutil").and_then(decimal).map(|percent| percent / 100.0),
    }
}

/// Completes a job once all its steps are known.
pub fn add_steps(job: &mut Job) {
    let steps = std::mem::take(&mut job.detail_mut().steps);
    let of_steps = steps.iter().filter_map(|step| step.usage.cpu).reduce(Duration::saturating_add);
    job.usage.cpu = if job.outcome().is_active() {
        job.usage.cpu.max(of_steps)
    } else {
        job.usage.cpu.filter(|cpu| !cpu.is_zero()).or(of_steps).or(job.usage.cpu)
    };

    let is_telling = |step: &Step| {
        step.usage
            .memory
            .is_some_and(|memory| step.id != "extern" || memory > IDLE_CONTAINER.times(step.nodes.unwrap_or(1).into()))
    };
    (job.usage.limited_memory, job.usage.memory_bound) = (None, None);
    if steps.iter().any(is_telling) {
        job.usage.memory = steps.iter().filter_map(|step| step.usage.memory).max();
        // A script is one task, and so is any step on one core.
        let may_have_tasks = |step: &&Step| !step.is_script() && job.request.cores != Some(1);
        job.usage.memory_bound = steps
            .iter()
            .filter(may_have_tasks)
            .max_by_key(|step| step.usage.memory)
            .and_then(|step| step.usage.memory_bound);
        let on_one_node = concurrent_peak(&steps, |step| step.usage.limited_memory);
        job.usage.limited_memory = on_one_node.map(|peak| peak.times(job.request.nodes.unwrap_or(1).into()));
    }
    job.usage.gpu = job.usage.gpu.or_else(|| gpu_efficiency(job, &steps));
    if let Some(batch) = steps.iter().find(|step| step.id == "batch" && step.host.is_some()) {
        job.host.clone_from(&batch.host);
    }
    // A step that was cancelled when the script ended has not failed.
    let has_failed = |step: &Step| {
        matches!(
            step.ending.outcome,
            Outcome::Error | Outcome::Killed | Outcome::OutOfMemory | Outcome::Timeout | Outcome::NodeFailure
        )
    };
    let detail = job.detail_mut();
    detail.step_failed |= steps.iter().any(has_failed);
    detail.steps = steps;
    detail.steps.shrink_to_fit();
    job.infer_limit();
}

/// Each step counts for its share of the job's time.
fn gpu_efficiency(job: &Job, steps: &[Step]) -> Option<f64> {
    let share = |step: &Step| {
        step.usage
            .wall
            .zip(job.usage.wall)
            .and_then(|(step, job)| step.share_of(job))
            .map_or(1.0, |share| share.min(1.0))
    };
    let busy = steps.iter().filter_map(|step| Some(step.usage.gpu? * share(step))).reduce(|sum, busy| sum + busy)?;
    ratio(busy, job.request.gpus?.into())
}
