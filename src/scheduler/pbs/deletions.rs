//! A log says that a job was deleted in a record of its own, before that of the job's end.

use std::collections::HashMap;

use super::record::{cancel, is_unexplained};
use crate::clock::Timestamp;
use crate::input::log::{Fragment, Fragments};
use crate::model::{Attempt, JobId, Part};
use crate::text::Text;
use crate::units::Seconds;

/// PBS ends a job within this time of the request to delete it.
const KILL_DELAY: Seconds = Seconds::MINUTE.times(10);
/// Enough for any difference between the server's time zone and ours.
const ANY_ZONE: Seconds = Seconds::DAY.times(2);

#[derive(Default)]
pub struct Deletions(HashMap<JobId, Deletion>);

struct Deletion {
    by: Option<Text>,
    at: Option<Timestamp>,
}

impl Fragments for Deletions {
    fn learn(&mut self, fragment: Fragment) {
        let deletion = Deletion { by: fragment.attempt.detail().cancelled_by.clone(), at: fragment.written };
        if let Some(id) = fragment.attempt.id {
            self.0.insert(id, deletion);
        }
    }

    fn reach(&self, attempt: &Attempt) -> Option<Timestamp> {
        if is_unexplained(attempt) {
            attempt.ended.map(|ended| ended.minus(KILL_DELAY))
        } else {
            None
        }
    }

    fn complete(&mut self, attempt: &mut Attempt) {
        if self.0.is_empty() || !is_unexplained(attempt) {
            return;
        }
        let (Some(id), Some(ended)) = (&attempt.id, attempt.ended) else { return };
        let within = |id: &JobId, margin: Seconds| {
            self.0
                .get(id)
                .filter(|deletion| deletion.at.is_some_and(|at| at.unix().abs_diff(ended.unix()) <= margin.0))
        };
        // Deleting a whole array does not undo what its earlier tasks did by themselves.
        let whole_array = JobId { number: id.number, part: Part::UnknownTasks };
        if let Some(deletion) = within(id, ANY_ZONE).or_else(|| within(&whole_array, KILL_DELAY)) {
            cancel(attempt, deletion.by.clone());
        }
    }

    fn leftovers(&self) -> Option<String> {
        None
    }
}
