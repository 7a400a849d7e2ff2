//! A log and its predecessors, put in order by their names so that none is opened before it is needed.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::source::values::whole;

/// Sorts the newest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Age {
    Current,
    Numbered(u64),
    Dated(Reverse<u64>),
}

/// What follows a log's own name: nothing, `.0.gz` or `-20250301`.
fn age(suffix: &str) -> Option<Age> {
    let suffix =
        [".gz", ".bz2", ".xz", ".zst"].iter().find_map(|packing| suffix.strip_suffix(packing)).unwrap_or(suffix);
    let digits = suffix.replace(['.', '-', '_'], "");
    match digits.len() {
        0 => Some(Age::Current),
        1..4 => whole(digits).map(Age::Numbered),
        _ => whole(format!("{digits:0<14}")).map(|date| Age::Dated(Reverse(date))),
    }
}

fn is_current(path: &Path) -> bool {
    path.extension().is_none_or(|extension| extension == "jsonl")
}

/// Grid Engine's `accounting` files and PBS's days, newest first; `None` if a path is neither.
pub fn in_order(paths: &[PathBuf]) -> Option<Vec<PathBuf>> {
    let modified = |name| paths.iter().find(|path| path.ends_with(name))?.metadata().ok()?.modified().ok();
    // A cell has both forms after a change of setting, which can go either way.
    let json_is_older = modified("accounting.jsonl") < modified("accounting");
    let rank = |path: &PathBuf| {
        let name = path.file_name()?.to_str()?;
        match (name.strip_prefix("accounting.jsonl"), name.strip_prefix("accounting")) {
            (Some(suffix), _) => Some((json_is_older, age(suffix)?)),
            (_, Some(suffix)) => Some((!json_is_older, age(suffix)?)),
            _ => Some((false, age(name).filter(|_| name.split('.').next().is_some_and(|day| day.len() == 8))?)),
        }
    };
    let mut ranked =
        paths.iter().map(|path| Some((rank(path)?, !is_current(path), path.clone()))).collect::<Option<Vec<_>>>()?;
    ranked.sort();
    Some(ranked.into_iter().map(|(.., path)| path).collect())
}

/// The files in a folder that are not hidden, by name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let visible = entries
        .map_err(|error| Error::cannot_read(folder.display(), error))?
        .into_iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    paths.sort();
    Ok(paths)
}

/// The logs in a folder, newest first.
pub fn series_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let logs: Vec<_> =
        files_in(folder)?.into_iter().filter(|path| in_order(std::slice::from_ref(path)).is_some()).collect();
    Ok(in_order(&logs).unwrap_or_default())
}

/// A log of any name with its rotated predecessors, newest first.
pub fn rotations_of(log: &Path) -> Vec<PathBuf> {
    let folder = log.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let name = log.file_name().unwrap_or_default().to_string_lossy();
    let found = if name == "accounting" || name == "accounting.jsonl" {
        series_in(folder).unwrap_or_default()
    } else {
        let aged = |path: PathBuf| {
            Some((
                age(path
                    .file_name()?
                    .to_str()?
                    .strip_prefix(&*name)
                    .filter(|rest| !rest.starts_with(char::is_numeric))?)?,
                path,
            ))
        };
        let mut logs: Vec<_> = files_in(folder).unwrap_or_default().into_iter().filter_map(aged).collect();
        logs.sort();
        logs.into_iter().map(|(_, path)| path).collect()
    };
    if found.is_empty() { vec![log.to_owned()] } else { found }
}
