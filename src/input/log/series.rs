//! A log and its predecessors, put in order by their names so that none is opened before it is needed.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Error, Result};
use crate::values::whole;

const PACKINGS: [&str; 4] = [".gz", ".bz2", ".xz", ".zst"];

/// Sorts the newest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Age {
    /// The log is in a form that the site has since stopped writing.
    pub is_superseded: bool,
    rotation: Rotation,
    is_packed: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rotation {
    Current,
    Numbered(u64),
    Dated(Reverse<u64>),
}

impl Age {
    /// From what follows a log's own name: nothing, `.0.gz` or `-20250301`.
    pub fn of_suffix(suffix: &str) -> Option<Self> {
        let unpacked = PACKINGS.iter().find_map(|packing| suffix.strip_suffix(packing));
        let digits = unpacked.unwrap_or(suffix).replace(['.', '-', '_'], "");
        let rotation = match digits.len() {
            0 => Rotation::Current,
            1..4 => Rotation::Numbered(whole(digits)?),
            // Padded to YYYYMMDDhhmmss, so that dates of any precision compare.
            _ => Rotation::Dated(Reverse(whole(format!("{digits:0<14}"))?)),
        };
        Some(Self { is_superseded: false, rotation, is_packed: unpacked.is_some() })
    }
}

/// Those of the paths that have an age.
pub fn newest_first(paths: Vec<PathBuf>, age: impl Fn(&Path) -> Option<Age>) -> Vec<PathBuf> {
    let mut logs: Vec<_> = paths.into_iter().filter_map(|path| Some((age(&path)?, path))).collect();
    logs.sort();
    logs.into_iter().map(|(_, path)| path).collect()
}

/// The files in a folder that are not hidden, by name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)
        .and_then(Iterator::collect::<io::Result<Vec<_>>>)
        .map_err(|error| Error::cannot_read(folder.display(), error))?;
    let visible = entries
        .into_iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    paths.sort();
    Ok(paths)
}
