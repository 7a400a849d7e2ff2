//! One attempt can be recorded several times: in two outputs, or while it ran and again when it had ended.

use super::{Job, Outcome, Scheduler};

impl Job {
    /// Whether the times that both records give are equal; `None` if there are none to compare.
    pub fn has_times_of(&self, other: &Self) -> Option<bool> {
        let times = [(self.submitted, other.submitted), (self.started, other.started), (self.ended, other.ended)];
        times.into_iter().filter_map(|(one, other)| Some(one? == other?)).reduce(|all, equal| all && equal)
    }

    /// Whether a record from another output, with the same id, is of this attempt.
    pub fn is_retold_by(&self, other: &Self) -> bool {
        let can_both_hold =
            self.outcome() == other.outcome() || !self.outcome().is_failure() || !other.outcome().is_failure();
        let clusters = self.detail().cluster.as_ref().zip(other.detail().cluster.as_ref());
        // Only sacct can leave out every time; elsewhere, a record with none is of a failed launch.
        self.has_times_of(other).unwrap_or(self.scheduler == Scheduler::Slurm)
            && can_both_hold
            && self.scheduler == other.scheduler
            && clusters.is_none_or(|(one, other)| one == other)
    }

    /// A later record knows better, where it knows at all; but no job starts to run again.
    pub fn update_from(&mut self, mut later: Self) {
        if later.outcome().is_active() && !self.outcome().is_active() && self.outcome() != Outcome::Unknown {
            std::mem::swap(self, &mut later);
        }
        macro_rules! keep_unless_given {
            ($($($field:ident).+),+) => { $(later.$($field).+ = later.$($field).+.take().or(self.$($field).+.take());)+ };
        }
        // sacct's narrow columns cut names short.
        for (later, known) in
            [(&mut later.name, &self.name), (&mut later.user, &self.user), (&mut later.queue, &self.queue)]
        {
            later.take_if(|text| known.is_some() && text.ends_with('+'));
        }
        if later.usage.memory.is_none() {
            later.usage.memory_bound = self.usage.memory_bound;
        }
        keep_unless_given!(name, user, queue, host, submitted, started, ended);
        keep_unless_given!(request.time, request.memory, request.cores, request.nodes, request.gpus);
        keep_unless_given!(usage.wall, usage.cpu, usage.memory, usage.limited_memory, usage.gpu);
        if later.outcome() == Outcome::Unknown || (later.ending.status.is_none() && self.outcome().is_failure()) {
            later.ending = self.ending;
        }
        later.request.exclusive |= self.request.exclusive;
        later.request.highmem |= self.request.highmem;
        let (known, detail) = (self.detail_mut(), later.detail_mut());
        if detail.steps.is_empty() {
            detail.steps = std::mem::take(&mut known.steps);
        }
        detail.logs.append(&mut known.logs);
        detail.step_failed |= known.step_failed;
        detail.raw_id = detail.raw_id.or(known.raw_id);
        detail.cancelled_by = detail.cancelled_by.take().or(known.cancelled_by.take());
        *self = later;
        self.infer_limit();
    }
}
