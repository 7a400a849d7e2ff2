//! Accounting logs: one record a line, in the order in which jobs finished, and of any size.
//!
//! A question about the last jobs is asked of ever longer windows at the end. Any other is streamed from the first
//! block that can matter.

mod batch;
mod blocks;
mod delay;
mod file;
mod format;
mod order;
mod rotation;
pub mod series;
mod walk;

pub use batch::Batch;
pub use format::{Entry, Formats, Fragment, Fragments, LogFormat, Misread};
pub use walk::Walk;
