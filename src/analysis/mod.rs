//! Conclusions drawn from jobs. Jobs in, values out: the words are chosen in `view`.

pub mod active;
pub mod advice;
pub mod explanation;
pub mod findings;
pub mod group;
pub mod limits;
mod sizing;
pub mod spread;
pub mod summary;
pub mod suspect;
mod tally;
