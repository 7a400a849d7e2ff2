//! A job id as a user gives it.

use std::fmt;

use crate::model::{Attempt, Part, TaskRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selector {
    pub number: u64,
    pub tasks: Option<TaskRange>,
    pub component: Option<u32>,
}

impl Selector {
    /// `19`, `19.3`, `19.3-7`, `19_3`, `19_[3-7]`, `41+1`, `123.server` or `123[4].server`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
        let (number, rest) = text.split_at(digits);
        let whole = Self { number: number.parse().ok()?, tasks: None, component: None };
        if is_server_or_nothing(rest) {
            Some(whole)
        } else if let Some(offset) = rest.strip_prefix('+') {
            Some(Self { component: Some(offset.parse().ok()?), ..whole })
        } else if let Some(inside) = rest.strip_prefix("_[").or(rest.strip_prefix('[')) {
            let (tasks, _) = inside.split_once(']').filter(|(_, after)| is_server_or_nothing(after))?;
            if tasks.is_empty() { Some(whole) } else { whole.with_tasks(tasks) }
        } else {
            whole.with_tasks(rest.strip_prefix(['.', '_'])?)
        }
    }

    fn with_tasks(self, tasks: &str) -> Option<Self> {
        let range = TaskRange::parse(tasks).filter(|range| range.step == 1)?;
        Some(Self { tasks: Some(range), ..self })
    }

    pub fn has_number_of(&self, attempt: &Attempt) -> bool {
        let is_bare = self.tasks.is_none() && self.component.is_none();
        attempt.number() == Some(self.number) || (is_bare && attempt.detail().raw_id == Some(self.number))
    }

    /// Cuts a record with this number down to the part that was asked for. Returns whether any is left.
    pub fn narrow(&self, attempt: &mut Attempt) -> bool {
        let Some(id) = &mut attempt.id else { return false };
        match (&mut id.part, self.tasks) {
            (Part::Task(task), Some(range)) => range.contains(*task),
            (Part::Tasks(tasks), Some(range)) => {
                **tasks = tasks.within(range.first, range.last);
                !tasks.is_empty()
            }
            (part, Some(_)) => *part == Part::UnknownTasks,
            (part, None) => self.component.is_none_or(|offset| *part == Part::Component(offset)),
        }
    }
}

fn is_server_or_nothing(rest: &str) -> bool {
    rest.is_empty() || rest.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic))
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
