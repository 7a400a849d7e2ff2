//! A job that changes size gets a new record each time. Together they are one attempt.

use std::time::Duration;

use crate::model::Attempt;
use crate::units::Seconds;

/// `earlier` is the job at the size before, with its steps.
pub fn join(earlier: Attempt, attempt: &mut Attempt) {
    attempt.submitted = earlier.submitted;
    attempt.started = earlier.started;
    attempt.request = earlier.request;
    attempt.usage.wall = earlier
        .usage
        .wall
        .zip(attempt.usage.wall)
        .map(|(before, after)| Seconds(before.0 + after.0));
    attempt.usage.cpu = [earlier.usage.cpu, attempt.usage.cpu]
        .into_iter()
        .flatten()
        .reduce(Duration::saturating_add);
    let detail = attempt.detail_mut();
    detail.was_resized = true;
    let billed_before = earlier.detail.as_ref().and_then(|before| before.billing_hours);
    detail.billing_hours = billed_before.zip(detail.billing_hours).map(|(before, after)| before + after);
    // No record says which of its sizes the figure covers.
    detail.energy = None;
    // Slurm kills the container on each node that it takes away, and counts that as a step that failed.
    detail.step_failed = false;
    detail.steps.splice(..0, earlier.detail.into_iter().flat_map(|detail| detail.steps));
}
