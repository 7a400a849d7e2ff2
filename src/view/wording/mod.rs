//! The words that several views share: what endings and reasons mean, and what to do about them.

pub mod advice;
pub mod endings;
pub mod findings;
pub mod hours;
pub mod output;
pub mod rerun;
pub mod scope;
pub mod waiting;
pub mod workflow;
