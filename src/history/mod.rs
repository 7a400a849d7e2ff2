//! From records to exactly what was asked for: attempts for tables and exports, and jobs for every report.

mod by_id;
mod chains;
mod earlier_runs;
mod files;
mod join;
mod merge;
mod mixed_output;
mod retries;
mod select;
mod source;
mod table;

pub use by_id::submissions_found;
pub use earlier_runs::{EarlierRuns, latest_runs};
pub use files::Copies;
pub use join::Joiner;
pub use retries::mark_retried;
pub use select::{Found, attempts, jobs};
pub use source::{DEMO_TIME, Source};
