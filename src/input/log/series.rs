//! A log and its predecessors, put in order by their names so that none is opened before it is needed.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::clock::Timestamp;
use crate::error::{Error, Result};
use crate::input::open::Input;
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

/// `logs` without the packed copy of any of them, and turned round if the site numbers its logs upward.
pub fn checked(
    logs: &[PathBuf],
    age: impl Fn(&Path) -> Option<Age>,
    opening: impl Fn(&Input) -> Option<Timestamp>,
) -> Vec<PathBuf> {
    let open = |path: &PathBuf| Input::open(path).ok();
    let place = |path: &PathBuf| age(path).map(|age| (age.is_superseded, age.rotation));
    let mut logs = logs.to_vec();
    // The copy may be one that is still being written.
    let is_copy = |packed: Input, plain: Input| plain.head.starts_with(&packed.head);
    logs.dedup_by(|later, earlier| {
        place(later) == place(earlier)
            && open(later).zip(open(earlier)).is_some_and(|(packed, plain)| is_copy(packed, plain))
    });
    let is_numbered = |path: &PathBuf| matches!(place(path), Some((_, Rotation::Numbered(_))));
    for numbered in logs.chunk_by_mut(|one, other| is_numbered(one) && is_numbered(other)) {
        if let [lowest, .., highest] = numbered
            && let Some((lowest, highest)) = open(lowest).zip(open(highest))
            && opening(&lowest).zip(opening(&highest)).is_some_and(|(lowest, highest)| lowest < highest)
        {
            numbered.reverse();
        }
    }
    logs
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
