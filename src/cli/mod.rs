//! The command line: the flag table, its parser, and the documents made from it.

mod dates;
pub mod docs;
mod flags;
mod operands;
mod parse;

pub use parse::{Invocation, parse};
