//! Which job, and which part of it.

use std::fmt;

use super::tasks::TaskSet;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId {
    pub number: u64,
    pub part: Part,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Whole,
    /// One part of a heterogeneous job.
    Component(u32),
    Task(u32),
    /// Tasks that share one record, because none of them has started.
    Tasks(Box<TaskSet>),
    /// Tasks of an array whose record does not say which.
    UnknownTasks,
}

impl JobId {
    pub fn new(number: u64, task: Option<u32>) -> Self {
        Self { number, part: task.map_or(Part::Whole, Part::Task) }
    }

    pub fn task(&self) -> Option<u32> {
        match self.part {
            Part::Task(task) => Some(task),
            _ => None,
        }
    }

    pub fn is_array(&self) -> bool {
        matches!(self.part, Part::Task(_) | Part::Tasks(_) | Part::UnknownTasks)
    }

    /// The array tasks that this id names.
    pub fn tasks(&self) -> TaskSet {
        match &self.part {
            Part::Task(task) => TaskSet::from_iter([*task]),
            Part::Tasks(tasks) => (**tasks).clone(),
            _ => TaskSet::default(),
        }
    }

    /// `19` for any task of array 19, and `41+1` for a component.
    pub fn without_task(&self) -> String {
        match self.part {
            Part::Component(offset) => format!("{}+{offset}", self.number),
            _ => self.number.to_string(),
        }
    }
}

/// The form that the table shows and `-j` takes.
impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part {
            Part::Task(task) => write!(f, "{}.{task}", self.number),
            Part::Component(offset) => write!(f, "{}+{offset}", self.number),
            _ => self.number.fmt(f),
        }
    }
}
