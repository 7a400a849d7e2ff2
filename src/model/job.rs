//! A job or an array task, with all its attempts.

use super::attempt::Attempt;

/// It counts once, and stands as its last attempt does. Its hours are those of all its attempts.
#[derive(Debug)]
pub struct Job {
    /// Oldest first.
    pub earlier: Vec<Attempt>,
    pub last: Attempt,
}

impl Job {
    pub fn new(attempt: Attempt) -> Self {
        Self { earlier: Vec::new(), last: attempt }
    }

    pub fn push(&mut self, later: Attempt) {
        self.earlier.push(std::mem::replace(&mut self.last, later));
    }

    pub fn attempts(&self) -> impl Iterator<Item = &Attempt> {
        self.earlier.iter().chain([&self.last])
    }

    pub fn into_attempts(self) -> impl Iterator<Item = Attempt> {
        self.earlier.into_iter().chain([self.last])
    }
}
