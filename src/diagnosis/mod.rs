//! Why a job failed, by its own output: finding that, and naming the cause in it.

mod choose;
mod disk;
mod find;
mod investigation;
mod names;
mod rules;
mod scripts;
mod transcript;

pub use disk::Disk;
pub use investigation::{Given, investigate};
