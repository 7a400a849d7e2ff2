//! Advice that needs more than a job's own record: the other runs of its work, and the limits of its queue.

use crate::analysis::advice::Advice;
use crate::analysis::explanation::{self, Explanation};
use crate::analysis::failures::Failure;
use crate::history::{EarlierRuns, Source};
use crate::input::Context;
use crate::model::{Attempt, Job, QueueLimit};

pub fn explain(jobs: Vec<Job>, source: &Source, cx: Context) -> Vec<Explanation> {
    let advised: Vec<_> = jobs
        .iter()
        .map(|job| &job.last)
        .filter(|last| explanation::advice(last, &[]).is_some())
        .collect();
    let earlier = earlier_runs(&advised, source, cx);
    let explain = |job: Job| {
        let others = earlier.of(&job.last);
        Explanation::new(job, &others)
    };
    let mut explanations: Vec<_> = jobs.into_iter().map(explain).collect();
    keep_within_limits(explanations.iter_mut().flat_map(|explanation| &mut explanation.advice), source, cx);
    explanations
}

/// A job that is no array gets the advice of its own report.
pub fn size_failures(mut failures: Vec<&mut Failure>, source: &Source, cx: Context) {
    let is_alone = |failure: &Failure| failure.advice.is_some() && !failure.first.is_array();
    let alone: Vec<_> = failures
        .iter()
        .filter(|failure| is_alone(failure))
        .map(|failure| &failure.first)
        .collect();
    let earlier = earlier_runs(&alone, source, cx);
    for failure in failures.iter_mut().filter(|failure| is_alone(failure)) {
        failure.advice = explanation::advice(&failure.first, &earlier.of(&failure.first));
    }
    keep_within_limits(failures.into_iter().flat_map(|failure| &mut failure.advice), source, cx);
}

/// The scheduler is asked once, and only about a request that is raised.
pub fn keep_within_limits<'a>(advice: impl Iterator<Item = &'a mut Advice>, source: &Source, cx: Context) {
    let raised: Vec<_> = advice.filter(|advice| advice.raises() && advice.queue.is_some()).collect();
    let scheduler = source.live().filter(|_| !raised.is_empty());
    let mut limits = scheduler.map(|scheduler| scheduler.queue_limits(cx)).unwrap_or_default();
    for (queue, configured) in &cx.config.limits {
        let limit = limits.entry(queue.clone()).or_default();
        *limit = QueueLimit { time: configured.time.or(limit.time), memory: configured.memory.or(limit.memory) };
    }
    raised.into_iter().for_each(|advice| advice.keep_within(&limits));
}

fn earlier_runs(jobs: &[&Attempt], source: &Source, cx: Context) -> EarlierRuns {
    EarlierRuns::find(jobs, source, cx).unwrap_or_else(|error| {
        cx.console.hint(format_args!("the advice leaves out earlier runs: {error}"));
        EarlierRuns::default()
    })
}
