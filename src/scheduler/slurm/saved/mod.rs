//! What people save or paste of Slurm: sacct in any layout, seff and scontrol, often edited and amid prose.

mod align;
mod command;
mod header;
mod identify;
mod intake;
mod json;
mod lacking;
mod layout;
mod printouts;
mod scontrol;
mod seff;
mod split;
mod spreadsheet;
mod surplus;
mod table;
mod text;
mod unread;
mod words;

pub use scontrol::Scontrol;
pub use seff::Seff;
pub use table::SacctTable;
pub use text::{SavedSacct, recognises};
pub use unread::UNREAD;
