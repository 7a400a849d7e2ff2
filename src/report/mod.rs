//! Conclusions drawn from jobs. Jobs in, values out: the words are chosen in `render`.

pub mod active;
pub mod advice;
pub mod findings;
pub mod spread;
pub mod summary;
pub mod tally;

use crate::units::Seconds;

/// Usage is sampled, so a shorter run says little about what a job needs.
const LONG_ENOUGH: Seconds = Seconds::MINUTE;

/// A job that uses this share of a limit may well pass it next time.
const NEAR_LIMIT: f64 = 0.9;

/// The last lines of a job's output.
pub struct LogTail {
    pub path: String,
    pub lines: Vec<String>,
}
