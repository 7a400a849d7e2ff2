//! Slurm. Every form, live or saved, is first turned into `Row`s, and rows are then assembled into jobs.

mod assemble;
mod field;
mod header;
mod intake;
mod js1;
mod json;
mod paging;
mod record;
mod row;
mod sacct;
mod split;
mod squeue;
mod states;
mod submit_line;
mod text;
mod usage;
mod windows;

pub use paging::history;
pub use squeue::active;
pub use text::Reader as SacctReader;
