//! Noticing that a log was cut short or replaced while it was read.

use std::fs::File;
use std::os::unix::fs::{FileExt, MetadataExt};

use crate::console::Console;

const START: u64 = 512;

/// A file as it was at one moment.
pub struct Snapshot {
    inode: u64,
    length: u64,
    /// A log that is emptied can grow past its old length again.
    start: Vec<u8>,
}

impl Snapshot {
    pub fn of(file: &File) -> Option<Self> {
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
        let mut start = vec![0; metadata.len().min(START) as usize];
        file.read_exact_at(&mut start, 0).ok()?;
        Some(Self { inode: metadata.ino(), length: metadata.len(), start })
    }

    /// It is an error unless the file has at most grown.
    pub fn check(&self, now: Option<&File>, name: &str, console: &Console) {
        let has_only_grown =
            |now: Self| now.inode == self.inode && now.length >= self.length && now.start.starts_with(&self.start);
        if !now.and_then(Self::of).is_some_and(has_only_grown) {
            console.fail_in_part(format_args!(
                "{name} was cut short or rotated while it was read, so jobs may be missing; try again"
            ));
        }
    }
}
