//! Saved tables of any size.
//!
//! One quick pass lists where each wanted job's rows are. Most jobs have one attempt, in regular rows, and those are
//! parsed only when their turn comes in finishing order. The few others are read and merged as any saved output is.

mod catalogue;
mod reading;

pub use catalogue::Dump;
pub use reading::hand_over;
