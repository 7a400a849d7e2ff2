//! Sorting a stream of jobs into groups, with each task counted once, by its last attempt.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::tally::{Group, Tally};
use crate::clock::Timestamp;
use crate::job::{ID_LIFETIME, Job, Outcome, Part, TaskSet};
use crate::text::Text;

/// How many jobs pass between looks for those that can have no further attempt.
const SWEEP_INTERVAL: u64 = 1 << 14;

type Owner = Option<Text>;
/// A job's number, owner and cluster.
type Key = (u64, Owner, Option<Text>);

#[derive(Default)]
pub struct Summariser {
    by_user: bool,
    /// Arrays and failed jobs, which a later record may yet change.
    open: HashMap<Key, Open>,
    /// By owner and pattern of name.
    named: HashMap<(Owner, Option<Text>), Tally>,
    arrays: Vec<Group>,
    seen: u64,
}

#[derive(Default)]
struct Open {
    latest: Option<Timestamp>,
    jobs: Vec<Job>,
}

impl Summariser {
    pub fn new(by_user: bool) -> Self {
        Self { by_user, ..Self::default() }
    }

    /// Jobs come in finishing order.
    pub fn push(&mut self, job: Job) {
        self.seen += 1;
        let is_stale = |open: &Open, now: Option<Timestamp>| {
            open.latest.is_some_and(|latest| Some(latest.plus(ID_LIFETIME)) < now)
        };
        if self.seen.is_multiple_of(SWEEP_INTERVAL) {
            let stale: Vec<_> = self.open.extract_if(|_, open| is_stale(open, job.ended)).collect();
            self.close_all(stale);
        }
        let Some(key) = job.number().map(|number| (number, job.user.clone(), job.detail().cluster.clone())) else {
            return self.count(&job);
        };
        if self.open.get(&key).is_some_and(|open| is_stale(open, job.submitted)) {
            let older = self.open.remove_entry(&key);
            self.close_all(older.into_iter().collect());
        }
        if job.is_array() || job.outcome() != Outcome::Success || self.open.contains_key(&key) {
            let open = self.open.entry(key).or_insert_with(|| Open { latest: None, jobs: Vec::with_capacity(1) });
            open.latest = open.latest.max(job.finished_at());
            open.jobs.push(job);
        } else {
            self.count(&job);
        }
    }

    /// The most wasteful first.
    pub fn finish(mut self) -> Vec<Group> {
        let open = self.open.drain().collect();
        self.close_all(open);
        let mut groups = self.arrays;
        groups.extend(self.named.into_values().map(Tally::finish));
        groups.sort_by(|a, b| {
            b.wasted.total_cmp(&a.wasted).then_with(|| (a.array, &a.name, &a.user).cmp(&(b.array, &b.name, &b.user)))
        });
        groups
    }

    fn close_all(&mut self, mut closing: Vec<(Key, Open)>) {
        closing.sort_by_key(|((number, ..), open)| (open.latest, *number));
        for ((number, ..), open) in closing {
            let has_history = open.jobs.iter().any(|job| !job.outcome().is_active());
            let jobs = last_attempts(open.jobs);
            match jobs.first() {
                Some(first) if first.is_array() && !self.by_user && has_history => {
                    let mut tally = Tally::new(first, Some(number), false);
                    jobs.iter().for_each(|job| tally.add(job));
                    self.arrays.push(tally.finish());
                }
                // A summary is of what has finished; unfinished tasks only complete an array's count.
                _ if has_history => jobs.iter().for_each(|job| self.count(job)),
                _ => {}
            }
        }
    }

    fn count(&mut self, job: &Job) {
        let pattern = job.name.as_deref().filter(|_| !self.by_user).map(pattern_of);
        let tally = self
            .named
            .entry((job.user.clone(), pattern.clone()))
            .or_insert_with(|| Tally::new(job, None, self.by_user));
        if !self.by_user {
            tally.rename_if_unlike(job, pattern);
        }
        tally.add(job);
    }
}

/// `sample_*_R*` for `sample_17_R2`.
fn pattern_of(name: &str) -> Text {
    name.chars().fold(Text::default(), |mut pattern, c| {
        if !c.is_ascii_digit() {
            pattern.push(c);
        } else if !pattern.ends_with('*') {
            pattern.push('*');
        }
        pattern
    })
}

/// Of one job number's records, those that say how each task stands now.
fn last_attempts(mut jobs: Vec<Job>) -> Vec<Job> {
    if jobs.len() == 1 {
        return jobs;
    }
    let part = |job: &Job| job.id.as_ref().map(|id| id.part.clone());
    let last: BTreeMap<_, _> = jobs.iter().enumerate().map(|(index, job)| (part(job), index)).collect();
    let queued: TaskSet = jobs
        .iter()
        .filter(|job| job.outcome().is_active() && job.task().is_none())
        .flat_map(|job| job.id.iter())
        .flat_map(|id| id.tasks().ranges().to_vec())
        .collect();
    let is_queued_again = |job: &Job| {
        let can_be_retried = matches!(
            job.outcome(),
            Outcome::Requeued | Outcome::LaunchFailure | Outcome::Preempted | Outcome::NodeFailure
        ) || job.ending.verdict.is_some();
        can_be_retried && job.task().is_some_and(|task| queued.contains(task))
    };
    let mut indexes = 0..;
    jobs.retain(|job| {
        (last.get(&part(job)).copied() == indexes.next() || part(job) == Some(Part::UnknownTasks))
            && !is_queued_again(job)
    });

    let own: BTreeSet<u32> = jobs.iter().filter_map(Job::task).collect();
    jobs.retain_mut(|job| job.drop_tasks(&own));
    jobs
}
