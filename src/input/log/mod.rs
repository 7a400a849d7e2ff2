//! Accounting logs: one record a line, in the order in which jobs finished, and of any size.
//!
//! A question with a limit is answered from the end. Any other is streamed forward from the first block that
//! can matter.

mod batch;
mod blocks;
mod delay;
mod format;
mod order;
mod rotation;
pub mod series;
mod tail;
mod walk;

pub use batch::Batch;
pub use format::{Entry, Formats, Fragment, Fragments, LogFormat, Misread};
pub use walk::Walk;
