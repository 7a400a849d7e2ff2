//! The command line: the flag table, its parser, and the documents made from it.

mod args;
mod dates;
pub mod docs;
mod flags;
mod parse;

pub use args::{Args, ColorChoice, Format, Invocation, View};
pub use parse::parse;
