//! Attempts as rows: of the table, of an export and of JSON.

mod cell;
pub mod export;
pub mod fields;
pub mod table;
