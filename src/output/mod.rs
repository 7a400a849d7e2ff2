//! Drawing: figures, boxes, pages, CSV and JSON. Nothing here knows what a job is.

pub mod delimited;
pub mod figures;
pub mod grid;
pub mod json;
pub mod page;
pub mod style;
pub mod value;
