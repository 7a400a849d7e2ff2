//! Sorting jobs into groups.

use compact_str::format_compact;
use foldhash::HashMap;

use super::group::Group;
use super::nodes::Nodes;
use super::tally::{Kind, Tally};
use crate::model::{Attempt, Job, work};
use crate::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    User,
    Account,
    Queue,
    Host,
    Month,
    Name,
}

impl Key {
    fn of(self, attempt: &Attempt) -> Option<Text> {
        match self {
            Self::User => attempt.user.clone(),
            Self::Account => attempt.account.clone(),
            Self::Queue => attempt.queue.clone(),
            Self::Host => attempt.short_host().map(Text::new),
            Self::Name => work::pattern_of(attempt),
            Self::Month => {
                let start = attempt.started.or(attempt.submitted)?.local();
                Some(format_compact!("{}-{:02}", start.year(), u8::from(start.month())))
            }
        }
    }
}

pub struct Summary {
    /// The most wasteful first.
    pub groups: Vec<Group>,
    /// A job that is in several groups counts once.
    pub total: Group,
}

pub struct Summariser {
    /// With none, each array is a group, and other jobs go by their owner and their work.
    key: Option<Key>,
    /// By owner, where that matters, and key.
    open: HashMap<(Option<Text>, Option<Text>), Tally>,
    arrays: Vec<Group>,
    total: Group,
    nodes: Nodes,
}

impl Summariser {
    pub fn new(key: Option<Key>) -> Self {
        Self {
            key,
            open: HashMap::default(),
            arrays: Vec::new(),
            total: Group::default(),
            nodes: Nodes::default(),
        }
    }

    /// Takes the jobs of one submission.
    pub fn push(&mut self, jobs: &[Job]) {
        // A summary is of what has finished; unfinished tasks only complete an array's count.
        if jobs.iter().flat_map(Job::attempts).all(|attempt| attempt.is_active()) {
            return;
        }
        if self.key.is_none()
            && jobs.iter().any(|job| job.last.is_array())
            && let Some(array) = of_array(jobs)
        {
            array
                .outcomes
                .iter()
                .for_each(|(&outcome, count)| *self.total.outcomes.entry(outcome).or_default() += count);
            return self.arrays.push(array);
        }
        for Job { last, .. } in jobs {
            *self.total.outcomes.entry(last.outcome()).or_default() += last.count().unwrap_or(0);
        }
        match self.key {
            Some(Key::Host) => jobs
                .iter()
                .flat_map(Job::attempts)
                .filter(|attempt| !attempt.is_active())
                .for_each(|attempt| self.add_to_hosts(attempt)),
            _ => jobs.iter().for_each(|job| self.add(job)),
        }
    }

    pub fn finish(self) -> Summary {
        let Self { mut total, arrays: mut groups, .. } = self;
        groups.extend(self.open.into_values().map(Tally::finish));
        groups.sort_by(|a, b| {
            b.wasted
                .total_cmp(&a.wasted)
                .then_with(|| (a.array, &a.name, &a.user).cmp(&(b.array, &b.name, &b.user)))
        });
        let mut suspects = self.nodes.suspects();
        for group in &mut groups {
            total.absorb_hours(group);
            if self.key == Some(Key::Host) {
                group.suspect = group.key.as_ref().and_then(|host| suspects.remove(host));
            }
        }
        Summary { groups, total }
    }

    fn add(&mut self, job: &Job) {
        let last = &job.last;
        let key = self.key.unwrap_or(Key::Name).of(last);
        let (kind, owner) = match self.key {
            None => (Kind::LikeNamed, last.user.clone()),
            Some(Key::Name) => (Kind::LikeNamed, None),
            Some(_) => (Kind::Mixed, None),
        };
        self.open
            .entry((owner, key))
            .or_insert_with_key(|(_, key)| Tally::new(last, kind, key.clone()))
            .add(job);
    }

    /// Each attempt counts where it ran: a job may have been requeued because of its node.
    fn add_to_hosts(&mut self, attempt: &Attempt) {
        let hosts = attempt.all_hosts();
        self.nodes.add(attempt, &hosts);
        let keys: Vec<_> = if hosts.is_empty() {
            vec![None]
        } else {
            hosts.into_iter().map(|host| Some(Text::new(host))).collect()
        };
        for key in &keys {
            let tally = self
                .open
                .entry((None, key.clone()))
                .or_insert_with(|| Tally::new(attempt, Kind::Mixed, key.clone()));
            tally.add_hours(attempt, 1.0 / keys.len() as f64);
            tally.count(attempt);
        }
    }
}

/// The tasks of one array, as a group.
pub fn of_array(tasks: &[Job]) -> Option<Group> {
    let first = &tasks.first()?.last;
    let mut tally = Tally::new(first, Kind::Array, first.number().map(|number| format_compact!("{number}")));
    tasks.iter().for_each(|task| tally.add(task));
    Some(tally.finish())
}
