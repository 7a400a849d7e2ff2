//! One job in full.

use super::advice::Advice;
use super::evidence::Evidence;
use super::findings::{Finding, findings};
use crate::model::{Attempt, Job};

/// The findings and the advice are those of the job's last attempt.
pub struct Explanation {
    pub job: Job,
    pub findings: Vec<Finding>,
    pub advice: Option<Advice>,
}

impl Explanation {
    /// `others` are other runs of the same work, the latest first.
    pub fn new(job: Job, others: &[&Attempt]) -> Self {
        Self { findings: findings(&job.last), advice: advice(&job.last, others), job }
    }
}

/// Other runs change the size of a request, but give no advice where the job itself gives none.
pub fn advice(attempt: &Attempt, others: &[&Attempt]) -> Option<Advice> {
    let mut evidence = Evidence::default();
    others.iter().rev().for_each(|run| evidence.add(run));
    if let Some(mut advice) = Advice::after_failure(attempt) {
        evidence.lift(&mut advice);
        return Some(advice);
    }
    if !others.is_empty() {
        advice(attempt, &[])?;
    }
    evidence.add(attempt);
    evidence.advice()
}
