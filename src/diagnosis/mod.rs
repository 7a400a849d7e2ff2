//! Why a job failed, by its own output: finding that, and naming the cause in it.

mod access;
mod block;
mod choose;
mod disk;
mod find;
mod investigation;
mod lines;
mod names;
mod rules;
mod scripts;
mod transcript;

pub use access::{Access, Trust};
pub use investigation::{Effort, Given, Investigation, MOST_OUTPUTS, is_unread, without_a_record};
pub use scripts::submit_folder;
