//! A pipe can be read only once, and some reports ask the history a second question. So a short one is kept.

use std::cell::RefCell;
use std::io;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

use super::open::Input;
use crate::error::{Error, Result};

const MOST_KEPT: u64 = 32 << 20;

#[derive(Default)]
pub struct Pipes {
    keeps: bool,
    /// `None` for one that was too long to keep.
    read: RefCell<HashMap<PathBuf, Option<Rc<[u8]>>>>,
}

impl Pipes {
    pub fn new(keeps: bool) -> Self {
        Self { keeps, ..Self::default() }
    }

    /// As `Input::open`.
    pub fn open(&self, path: &Path) -> Result<Input> {
        if !self.keeps || (path.is_file() && path != Path::new("-")) {
            return Input::open(path);
        }
        let name = Input::name_of(path);
        match self.read.borrow().get(path) {
            Some(Some(kept)) => return Input::of_stream(&name, Cursor::new(Rc::clone(kept))),
            Some(None) => {
                return Err(Error::cannot_read(format!("{name} twice"), "it is over 32 MiB; save it as a file"));
            }
            None => {}
        }
        let mut reader = Input::open(path)?.body.into_reader();
        let mut start = Vec::new();
        // An error is met again by whoever reads on.
        let is_whole = reader
            .by_ref()
            .take(MOST_KEPT)
            .read_to_end(&mut start)
            .is_ok_and(|length| (length as u64) < MOST_KEPT);
        let start = Rc::<[u8]>::from(start);
        self.read.borrow_mut().insert(path.into(), is_whole.then(|| Rc::clone(&start)));
        Input::of_stream(&name, Cursor::new(start).chain(if is_whole { Box::new(io::empty()) } else { reader }))
    }
}
