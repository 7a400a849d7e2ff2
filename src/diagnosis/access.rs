//! Whose files may be read for a job. Support staff can read far more than the job's owner can, and the owner chose
//! its paths, so a path alone proves nothing.

use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Mutex;

use foldhash::HashMap;

use super::disk::{Disk, Opened};
use crate::clock::Timestamp;
use crate::history::Source;
use crate::input::Context;
use crate::model::{Attempt, Doubt};
use crate::sys;
use crate::text::decode;

/// A compiled program can be this long, and still have the name of a variable in it.
const LONGEST_PROGRAM: u64 = 8 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// The scheduler or its log says that the job is the caller's.
    Own,
    OfAnotherUser,
    /// The record is from a file, which anybody could have written.
    Saved,
}

pub struct Access {
    pub disk: Disk,
    is_saved: bool,
    caller: Option<String>,
    /// A site's directory of users can be slow.
    names: Mutex<HashMap<u32, Option<String>>>,
}

impl Access {
    pub fn new(source: &Source, cx: Context) -> Self {
        Self {
            disk: Disk::of(source),
            is_saved: matches!(source, Source::Saved(..)),
            caller: source.live().and_then(|_| cx.environment.user()),
            names: Mutex::default(),
        }
    }

    pub fn trust(&self, attempt: &Attempt) -> Trust {
        if self.is_saved {
            Trust::Saved
        } else if self.disk == Disk::Demo
            || (self.caller.is_some() && attempt.user.as_deref() == self.caller.as_deref())
        {
            Trust::Own
        } else {
            Trust::OfAnotherUser
        }
    }

    /// `None` if there is no such file.
    pub fn open(&self, path: &Path, attempt: &Attempt) -> Result<Option<Opened>, Doubt> {
        let trust = self.trust(attempt);
        match opened(self.disk, path, trust != Trust::Saved)? {
            Some(file) if trust != Trust::Own && !self.is_of_owner(&file, attempt) => Err(Doubt::OfAnotherUser),
            file => Ok(file),
        }
    }

    /// A script or a program, and when it was last changed. None is read on the word of a saved record.
    pub fn read_program(&self, path: &Path, attempt: &Attempt) -> Option<(String, Option<Timestamp>)> {
        if self.is_saved {
            return None;
        }
        text_of(self.open(path, attempt).ok()??)
    }

    fn is_of_owner(&self, file: &Opened, attempt: &Attempt) -> bool {
        let (Some(uid), Some(owner)) = (file.owner, attempt.user.as_deref()) else { return false };
        let mut names = sys::lock(&self.names);
        names.entry(uid).or_insert_with(|| sys::user_name(uid)).as_deref() == Some(owner)
    }
}

/// With no check of its owner. `None` if there is no such file.
pub fn opened(disk: Disk, path: &Path, follows_links: bool) -> Result<Option<Opened>, Doubt> {
    match disk.open(path, follows_links) {
        Ok(opened) => Ok(Some(opened)),
        Err(error)
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidInput) =>
        {
            Ok(None)
        }
        Err(_) if path.is_dir() => Ok(None),
        Err(error) => Err(Doubt::Unreadable(error.to_string())),
    }
}

pub fn text_of(file: Opened) -> Option<(String, Option<Timestamp>)> {
    let mut bytes = Vec::new();
    file.input.body.into_reader().take(LONGEST_PROGRAM).read_to_end(&mut bytes).ok()?;
    Some((decode(&bytes).into_owned(), file.modified))
}
