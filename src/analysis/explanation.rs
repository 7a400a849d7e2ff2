//! One job in full.

use super::advice::{Advice, Evidence};
use super::findings::{Finding, findings};
use super::limits::Limit;
use crate::model::{Attempt, Job, OutputTail};

/// The findings, the advice and the output are those of the job's last attempt.
pub struct Explanation {
    pub job: Job,
    pub findings: Vec<Finding>,
    pub advice: Option<Advice>,
    pub output: Option<OutputTail>,
}

impl Explanation {
    pub fn new(job: Job, output: Option<OutputTail>) -> Self {
        let findings = findings(&job.last, output.as_ref());
        let advice = advice(&job.last, &findings);
        Self { job, findings, advice, output }
    }
}

fn advice(attempt: &Attempt, findings: &[Finding]) -> Option<Advice> {
    let blamed = findings.contains(&Finding::OutputBlamesMemory).then_some(Limit::Memory);
    if let Some(limit) = Limit::reached_by(attempt).or(blamed) {
        return Advice::after_kill(attempt, limit);
    }
    let mut evidence = Evidence::default();
    evidence.add(attempt);
    evidence.advice()
}
