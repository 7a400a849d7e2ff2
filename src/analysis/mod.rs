//! Conclusions drawn from jobs. Jobs in, values out: the words are chosen in `view`.

pub mod active;
pub mod advice;
pub mod ceiling;
mod demand;
pub mod evidence;
pub mod failures;
pub mod findings;
pub mod group;
pub mod hours;
pub mod key;
pub mod limits;
pub mod misfit;
mod nodes;
mod sizing;
pub mod spread;
pub mod summary;
pub mod suspect;
pub mod tally;
pub mod trends;
