//! The parts of a job that have records of their own.

use super::{Ending, Usage};
use crate::clock::Timestamp;
use crate::text::Text;
use crate::units::Bytes;

/// A Slurm step, or a task of a parallel Grid Engine job.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub id: Text,
    pub name: Option<Text>,
    pub host: Option<Text>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub nodes: Option<u32>,
    pub tasks: Option<u32>,
    pub usage: Usage,
    pub ending: Ending,
}

/// The most memory that steps held at once. `None` unless some step has a figure.
pub fn concurrent_peak(steps: &[Step], memory: impl Fn(&Step) -> Option<Bytes>) -> Option<Bytes> {
    let mut changes = Vec::new();
    let (mut throughout, mut largest_untimed) = (0, 0);
    for step in steps {
        let Some(size) = memory(step).map(|bytes| i128::from(bytes.0)) else { continue };
        match (step.started, step.ended) {
            _ if step.is_script() => throughout += size,
            (Some(start), end) => {
                // In half seconds: a step that starts as another ends follows it, even one of no length.
                let start = start.unix() * 2;
                let end = end.map_or(i64::MAX, |end| end.unix() * 2);
                changes.extend(if end > start {
                    [(start + 1, size), (end, -size)]
                } else {
                    [(start, size), (start + 1, -size)]
                });
            }
            (None, _) => largest_untimed = largest_untimed.max(size),
        }
    }
    changes.sort_unstable();
    let levels = changes.iter().scan(0, |level, (_, change)| {
        *level += change;
        Some(*level)
    });
    let peak = throughout + levels.max().unwrap_or(0).max(largest_untimed);
    Bytes(u64::try_from(peak).unwrap_or(u64::MAX)).nonzero()
}

impl Step {
    /// The job's own script or its container, which last as long as the job.
    pub fn is_script(&self) -> bool {
        matches!(self.id.as_str(), "batch" | "extern" | "interactive" | "master")
    }
}
