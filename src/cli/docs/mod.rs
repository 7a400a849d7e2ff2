//! Help, the man page, the completion scripts and the sample configuration.

mod completions;
mod document;
mod help;
mod install;
mod man;
mod sample;

pub use document::Document;
pub use install::install;
