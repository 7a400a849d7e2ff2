//! Where jobs' files are: on this machine, or in the demo.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

use time::OffsetDateTime;

use crate::clock::Timestamp;
use crate::history::Source;
use crate::input::open::Input;
use crate::sys;

/// Each file follows a line such as `==> /path <==`.
const DEMO_FILES: &str = include_str!("../../fixtures/demo/files");
const MOST_NAMES: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Disk {
    Real,
    Demo,
}

pub struct Opened {
    pub input: Input,
    /// The uid that the file which was opened belongs to.
    pub owner: Option<u32>,
    pub created: Option<Timestamp>,
    pub modified: Option<Timestamp>,
}

impl Disk {
    pub fn of(source: &Source) -> Self {
        if matches!(source, Source::Demo(_)) { Self::Demo } else { Self::Real }
    }

    /// Only a regular file is opened.
    pub fn open(self, path: &Path, follows_links: bool) -> io::Result<Opened> {
        let name = path.to_string_lossy();
        if self == Self::Demo {
            let (_, text) = demo_files().find(|(known, _)| *known == path).ok_or(io::ErrorKind::NotFound)?;
            return Ok(Opened {
                input: Input::unpack(&name, text.as_bytes())?,
                owner: None,
                created: None,
                modified: None,
            });
        }
        let file = sys::open_regular(path, follows_links)?;
        let metadata = file.metadata()?;
        let instant = |time: io::Result<SystemTime>| {
            Some(Timestamp::from_unix(OffsetDateTime::from(time.ok()?).unix_timestamp()))
        };
        Ok(Opened {
            input: Input::of_file(&name, file)?,
            owner: Some(metadata.uid()),
            created: instant(metadata.created()),
            modified: instant(metadata.modified()),
        })
    }

    /// A file or a folder.
    pub fn has(self, path: &Path) -> bool {
        match self {
            Self::Real => path.exists(),
            Self::Demo => demo_files().any(|(known, _)| known.starts_with(path)),
        }
    }

    /// In order. The empty path is the current folder.
    pub fn names_in(self, folder: &Path) -> Vec<String> {
        let mut names: Vec<_> = match self {
            Self::Real => {
                let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
                entries.take(MOST_NAMES).flat_map(|entry| entry.file_name().into_string()).collect()
            }
            Self::Demo => demo_files()
                .filter_map(|(path, _)| Some(path.strip_prefix(folder).ok()?.to_str()?.into()))
                .collect(),
        };
        names.sort_unstable();
        names
    }
}

fn demo_files() -> impl Iterator<Item = (&'static Path, &'static str)> {
    DEMO_FILES
        .split("==> ")
        .filter_map(|file| file.split_once(" <==\n"))
        .map(|(path, text)| (Path::new(path), text))
}
