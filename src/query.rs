//! Which jobs the user asked for.

use std::fmt;

use crate::clock::Timestamp;
use crate::config::Highmem;
use crate::job::{Job, Outcome, Part, TaskRange};
use crate::text::Glob;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub phase: Phase,
    pub id: Option<Selector>,
    /// With an id: older jobs that had the same number too.
    pub reused_ids: bool,
    pub user: Option<String>,
    pub begin: Option<Timestamp>,
    pub end: Option<Timestamp>,
    /// Bounds a report that nothing else bounds.
    pub ended_after: Option<Timestamp>,
    pub succeeded: Option<bool>,
    pub gpu: bool,
    pub highmem: Option<Highmem>,
    pub host: Option<Glob>,
    pub name: Option<Glob>,
    pub queue: Option<Glob>,
    pub cluster: Option<String>,
    /// Only this many: the last to finish.
    pub limit: Option<usize>,
    /// The report needs everything that can be known, even at the cost of more calls.
    pub in_depth: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Finished,
    Active,
    Any,
}

/// Something that a filter needs and a record may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Id,
    User,
    Start,
    State,
    Gpus,
    Highmem,
    Host,
    Name,
    Queue,
    Cluster,
}

impl Query {
    /// The last word on whether a job is shown.
    pub fn matches(&self, job: &Job) -> bool {
        let is = |pattern: &Option<Glob>, text: Option<&str>| {
            pattern.as_ref().is_none_or(|glob| text.is_some_and(|text| glob.matches(text)))
        };
        let began = job.started.or(job.submitted);
        let in_phase = match self.phase {
            Phase::Finished => !job.outcome().is_active(),
            Phase::Active => job.outcome().is_active(),
            Phase::Any => true,
        };
        in_phase
            && self.concerns(job)
            && self.begin.is_none_or(|begin| began >= Some(begin))
            && self.end.is_none_or(|end| began.is_some_and(|began| began <= end))
            && self.ended_after.is_none_or(|after| job.outcome().is_active() || job.finished_at() >= Some(after))
            && self.succeeded.is_none_or(|wanted| {
                if wanted { job.outcome() == Outcome::Success } else { job.outcome().is_failure() }
            })
            && (!self.gpu || job.has_gpus())
            && self.highmem.as_ref().is_none_or(|site| is_highmem(job, site))
            && self.host.as_ref().is_none_or(|glob| ran_on(job, glob))
            && is(&self.name, job.name.as_deref())
            && is(&self.queue, job.queue.as_deref())
    }

    /// Whether a source must hand the job over. For an id that is every record with the number, since which
    /// of them belong to the newest job is decided before any filter.
    pub fn admits(&self, job: &Job) -> bool {
        if self.id.is_some() { self.concerns(job) } else { self.matches(job) }
    }

    /// The right number, owner and cluster: true alike for a job and for every record that is a part of it.
    pub fn concerns(&self, job: &Job) -> bool {
        // sacct ends a name that it had to cut with `+`.
        let owned_by = |user: &str| {
            job.user.as_deref().is_some_and(|owner| {
                owner == user || owner.strip_suffix('+').is_some_and(|start| user.starts_with(start))
            })
        };
        self.id.as_ref().is_none_or(|id| id.locates(job))
            && self.user.as_deref().is_none_or(owned_by)
            && self.cluster.as_deref().is_none_or(|cluster| job.detail().cluster.as_deref() == Some(cluster))
    }

    /// Whether there is a filter that no scheduler applies for us.
    pub fn is_selective(&self) -> bool {
        self.gpu
            || self.highmem.is_some()
            || self.end.is_some()
            || [&self.host, &self.name, &self.queue].iter().any(|glob| glob.is_some())
    }

    /// No job that ended before this can match.
    pub fn earliest_end(&self) -> Option<Timestamp> {
        self.begin.max(self.ended_after)
    }

    /// What the filters in use need to know, each with the option that asks.
    pub fn needs(&self) -> impl Iterator<Item = (Fact, &'static str)> {
        [
            (self.id.is_some(), Fact::Id, "-j"),
            (self.user.is_some(), Fact::User, "-u"),
            (self.begin.is_some(), Fact::Start, "-b"),
            (self.end.is_some(), Fact::Start, "-e"),
            (self.succeeded == Some(true), Fact::State, "-s"),
            (self.succeeded == Some(false), Fact::State, "-f"),
            (self.phase == Phase::Active, Fact::State, "--active"),
            (self.gpu, Fact::Gpus, "-g"),
            (self.highmem.is_some(), Fact::Highmem, "-m"),
            (self.host.is_some(), Fact::Host, "-p"),
            (self.name.is_some(), Fact::Name, "--name"),
            (self.queue.is_some(), Fact::Queue, "--queue"),
            (self.cluster.is_some(), Fact::Cluster, "--cluster"),
        ]
        .into_iter()
        .filter_map(|(used, fact, option)| used.then_some((fact, option)))
    }
}

fn ran_on(job: &Job, pattern: &Glob) -> bool {
    [job.short_host(), job.host.as_deref()].into_iter().flatten().any(|host| pattern.matches(host))
}

fn is_highmem(job: &Job, site: &Highmem) -> bool {
    let in_queue =
        |queue: &str| site.queues.iter().any(|glob| glob.matches(queue) || glob.matches(&queue.to_lowercase()));
    job.request.highmem || job.queue.as_deref().is_some_and(in_queue) || site.hosts.iter().any(|glob| ran_on(job, glob))
}

/// A job id as a user gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selector {
    pub number: u64,
    pub tasks: Option<TaskRange>,
    pub component: Option<u32>,
}

impl Selector {
    /// `19`, `19.3`, `19.3-7`, `19_3`, `19_[3-7]`, `41+1`, `123.server` or `123[4].server`.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let whole = Self { number: number.parse().ok()?, tasks: None, component: None };
        let with_tasks =
            |tasks: &str| Some(Self { tasks: Some(TaskRange::parse(tasks).filter(|range| range.step == 1)?), ..whole });
        let is_server = |rest: &str| {
            rest.is_empty() || rest.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic))
        };
        if is_server(rest) {
            Some(whole)
        } else if let Some(offset) = rest.strip_prefix('+') {
            Some(Self { component: Some(offset.parse().ok()?), ..whole })
        } else if let Some(inside) = rest.strip_prefix("_[").or(rest.strip_prefix('[')) {
            let (tasks, _) = inside.split_once(']').filter(|(_, after)| is_server(after))?;
            if tasks.is_empty() { Some(whole) } else { with_tasks(tasks) }
        } else {
            with_tasks(rest.strip_prefix(['.', '_'])?)
        }
    }

    fn locates(&self, job: &Job) -> bool {
        let is_bare = self.tasks.is_none() && self.component.is_none();
        job.number() == Some(self.number) || (is_bare && job.detail().raw_id == Some(self.number))
    }

    /// The part of a located record that was asked for, if any.
    pub fn narrow(&self, mut job: Job) -> Option<Job> {
        let wanted = match (&mut job.id.as_mut()?.part, self.tasks) {
            (Part::Task(task), Some(range)) => range.contains(*task),
            (Part::Tasks(tasks), Some(range)) => {
                **tasks = tasks.within(range.first, range.last);
                !tasks.is_empty()
            }
            (part, Some(_)) => *part == Part::UnknownTasks,
            (part, None) => self.component.is_none_or(|offset| *part == Part::Component(offset)),
        };
        wanted.then_some(job)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.tasks, self.component) {
            (Some(tasks), _) => write!(f, "{}.{tasks}", self.number),
            (_, Some(offset)) => write!(f, "{}+{offset}", self.number),
            _ => self.number.fmt(f),
        }
    }
}
