//! What people save or paste of sacct: in any layout, often edited, and amid prose.

mod align;
mod header;
mod identify;
mod intake;
mod json;
mod lacking;
mod layout;
mod split;
mod spreadsheet;
mod surplus;
mod text;

pub use text::{SavedSacct, recognises};
