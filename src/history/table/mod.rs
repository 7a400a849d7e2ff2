//! Saved tables, of any size and with their rows in any order.
//!
//! One quick pass makes an index of where each wanted job's rows are. Most jobs have one attempt, in regular rows, and
//! those are parsed only when their turn comes in finishing order. The others are held and merged, as other output is.

mod index;
mod reading;

pub use index::IndexedTable;
pub use reading::hand_over;
