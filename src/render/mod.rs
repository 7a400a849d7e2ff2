//! Turning jobs and conclusions into text, CSV and JSON.

pub mod active;
mod cell;
mod column;
pub mod delimited;
pub mod explain;
mod figures;
mod grid;
pub mod json;
mod page;
mod record;
mod style;
pub mod summary;
pub mod table;
pub mod wording;

pub use column::{Column, ColumnChoice};

use crate::clock::Timestamp;
use crate::config::Config;

/// What the output depends on besides the jobs.
#[derive(Clone, Copy)]
pub struct Look<'a> {
    pub config: &'a Config,
    pub has_color: bool,
    pub now: Timestamp,
}
