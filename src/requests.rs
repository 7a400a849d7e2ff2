//! Advice that needs more than a job's own record: the other runs of its work, and the limits of its queue.

use std::collections::BTreeMap;

use crate::analysis::advice::Advice;
use crate::analysis::ceiling;
use crate::analysis::evidence::{next_request, reason_for_none};
use crate::analysis::failures::Failure;
use crate::analysis::group::Group;
use crate::analysis::summary::{Summariser, Summary};
use crate::config::Config;
use crate::history::{EarlierRuns, Source};
use crate::input::Context;
use crate::model::{Attempt, Entitlement, Job, MemoryLimit, QueueLimits, Scope};

/// For each job, in turn.
pub fn for_jobs(jobs: &[Job], source: &Source, cx: Context) -> Vec<Option<Box<Advice>>> {
    let earlier = earlier_runs(jobs.iter().map(|job| &job.last), source, cx);
    let advise = |Job { last, .. }: &Job| next_request(last, &earlier.of(last)).ok().map(Box::new);
    let mut advice: Vec<_> = jobs.iter().map(advise).collect();
    keep_within_limits(advice.iter_mut().flatten().map(Box::as_mut), source, cx);
    advice
}

/// A job that is no array gets the advice of its own report.
pub fn for_failures(mut failures: Vec<&mut Failure>, source: &Source, cx: Context) {
    let is_alone = |failure: &Failure| failure.advice.is_some() && !failure.first.is_array();
    let alone = failures.iter().filter(|failure| is_alone(failure)).map(|failure| &failure.first);
    let earlier = earlier_runs(alone, source, cx);
    for failure in failures.iter_mut().filter(|failure| is_alone(failure)) {
        failure.advice = next_request(&failure.first, &earlier.of(&failure.first)).ok().map(Box::new);
    }
    keep_within_limits(failures.into_iter().filter_map(|failure| failure.advice.as_deref_mut()), source, cx);
}

/// Each group gets the advice of its latest job's report.
pub fn for_summary(summariser: Summariser, source: &Source, cx: Context) -> Summary {
    let earlier = earlier_runs(summariser.latest_plain_jobs(), source, cx);
    let mut summary = summariser.finish(|latest| next_request(latest, &earlier.of(latest)));
    keep_within_limits(summary.groups.iter_mut().flat_map(Group::advice_mut), source, cx);
    summary
}

/// The scheduler is asked once, and only about a request that is raised.
pub fn keep_within_limits<'a>(advice: impl Iterator<Item = &'a mut Advice>, source: &Source, cx: Context) {
    let mut raised = advice.filter(|advice| advice.raises() && advice.placement.queue.is_some()).peekable();
    let scheduler = raised.peek().and(source.live());
    let site = scheduler.map(|scheduler| scheduler.queue_limits(cx));
    let mut known: BTreeMap<Entitlement, QueueLimits> = BTreeMap::new();
    for advice in raised {
        let limits = known.entry(advice.placement.entitlement.clone()).or_insert_with_key(|entitlement| {
            with_configured(site.as_ref().map(|limits_for| limits_for(entitlement)).unwrap_or_default(), cx.config)
        });
        ceiling::keep_within(advice, limits);
    }
}

fn with_configured(mut limits: QueueLimits, config: &Config) -> QueueLimits {
    for (queue, configured) in &config.limits {
        let limit = limits.entry(queue.clone()).or_default();
        limit.time = configured.time.or(limit.time);
        if let Some(most) = configured.memory {
            limit.memory = vec![MemoryLimit::new(most, Scope::Node)];
        }
    }
    limits
}

fn earlier_runs<'a>(jobs: impl Iterator<Item = &'a Attempt>, source: &Source, cx: Context) -> EarlierRuns {
    let jobs: Vec<_> = jobs.filter(|job| reason_for_none(job).is_none()).collect();
    EarlierRuns::find(&jobs, source, cx).unwrap_or_else(|error| {
        cx.console.hint(format_args!("the advice leaves out earlier runs: {error}"));
        EarlierRuns::default()
    })
}
