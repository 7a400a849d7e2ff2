//! `--file`: logs, saved output and folders of either, recognised from their content.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::mixed_output::{self, MOST_HELD, too_many};
use super::table::{self, IndexedTable};
use crate::console::Topic;
use crate::error::{Error, Result};
use crate::input::lines::without_quoting;
use crate::input::log::{Formats, Walk, series};
use crate::input::open::{Body, Input};
use crate::input::{Context, Sink};
use crate::scheduler::Schedulers;
use crate::scheduler::traits::Output;
use crate::text::{counted, decode};

/// What was piped or packed. A pipe can be read only once, and a report asks the history several questions.
#[derive(Default)]
pub struct Copies(RefCell<HashMap<PathBuf, Input>>);

impl Copies {
    /// For what is read only once more, and so need not be copied.
    pub fn open_once(&self, path: &Path) -> Result<Input> {
        self.0.borrow_mut().remove(path).map_or_else(|| Input::open(path), Ok)
    }

    fn open(&self, path: &Path) -> Result<Input> {
        if let Some(copy) = self.0.borrow().get(path).and_then(Input::duplicate) {
            return Ok(copy);
        }
        let input = Input::open(path)?;
        let is_stream = matches!(input.body, Body::Stream(_));
        let input = input.stored().map_err(|error| Error::cannot_read(Input::name_of(path), error))?;
        if is_stream && let Some(copy) = input.duplicate() {
            self.0.borrow_mut().insert(path.into(), copy);
        }
        Ok(input)
    }
}

pub struct Files<'a> {
    schedulers: &'a Schedulers,
    copies: &'a Copies,
    formats: Formats<'a>,
    cx: Context<'a>,
}

/// What one path turns out to be.
enum Content<'a> {
    Log(Input),
    /// Newest first.
    Series(Vec<PathBuf>),
    Saved(Saved<'a>),
}

/// What must be merged before any of it can be handed over.
#[derive(Default)]
struct Saved<'a> {
    outputs: Vec<Output>,
    tables: Vec<IndexedTable<'a>>,
    held: usize,
}

impl Saved<'_> {
    fn of(outputs: Vec<Output>) -> Self {
        Self {
            held: outputs.iter().map(|output| output.records.len()).sum(),
            outputs,
            tables: Vec::new(),
        }
    }

    fn add(&mut self, other: Self, path: &Path) -> Result<()> {
        self.outputs.extend(other.outputs);
        self.tables.extend(other.tables);
        self.held += other.held;
        if self.held > MOST_HELD {
            Err(Error::cannot_read(path.display(), too_many()))
        } else {
            Ok(())
        }
    }
}

impl<'a> Files<'a> {
    pub fn new(schedulers: &'a Schedulers, copies: &'a Copies, cx: Context<'a>) -> Self {
        Self { schedulers, copies, formats: schedulers.log_formats(), cx }
    }

    pub fn read(&self, paths: &[PathBuf], sink: Sink) -> Result<()> {
        // The order in which they were named must change nothing.
        let mut paths = paths.to_vec();
        paths.sort();
        if let Some(series) = self.as_series(&paths) {
            return self.hand_over(Content::Series(series), sink);
        }
        if let [path] = &paths[..] {
            return self.hand_over(self.open(path)?, sink);
        }
        let mut saved = Saved::default();
        for path in &paths {
            saved.add(self.saved_in(path)?, path)?;
        }
        self.hand_over(Content::Saved(saved), sink)
    }

    /// Logs answer sooner when they are asked for less, where other output must be read whole each time.
    pub fn are_logs(&self, paths: &[PathBuf]) -> bool {
        let is_log = |path: &Path| self.copies.open(path).is_ok_and(|input| self.is_log(&input));
        let is_series = |folder| self.formats.logs_in(folder).is_ok_and(|logs| self.begins_with_a_log(&logs));
        self.as_series(paths).is_some()
            || paths.iter().all(|path| if path.is_dir() { is_series(path) } else { is_log(path) })
    }

    fn hand_over(&self, content: Content, sink: Sink) -> Result<()> {
        let walk = || Walk::new(self.formats.clone(), self.cx);
        match content {
            Content::Log(input) => walk()?.one(input, sink),
            Content::Series(logs) => walk()?.series(&logs, sink),
            Content::Saved(Saved { outputs, tables, .. }) => {
                table::hand_over(tables, outputs, self.schedulers, self.cx, sink)
            }
        }
    }

    fn saved_in(&self, path: &Path) -> Result<Saved<'a>> {
        let log = match self.open(path)? {
            Content::Saved(saved) => return Ok(saved),
            log => log,
        };
        let mut records = Vec::new();
        self.hand_over(log, &mut |attempt| {
            records.push(attempt);
            if records.len() > MOST_HELD {
                Err(Error::cannot_read(path.display(), too_many()))
            } else {
                Ok(())
            }
        })?;
        Ok(Saved::of(vec![Output { records, is_in_order: true }]))
    }

    fn open(&self, path: &Path) -> Result<Content<'a>> {
        if path.is_dir() {
            return self.open_folder(path);
        }
        let input = self.copies.open(path)?;
        if self.is_log(&input) {
            return Ok(Content::Log(input));
        }
        self.cx.console.trace(format_args!("reading {} as saved output", input.name));
        let format = self.schedulers.iter().find_map(|scheduler| scheduler.table(&input.head, self.cx));
        Ok(Content::Saved(match (format, input) {
            (Some(format), Input { name, head, body: Body::Seekable(store) }) => {
                Saved { tables: vec![IndexedTable::read(name, head, store, format)?], ..Saved::default() }
            }
            (_, input) => Saved::of(mixed_output::read(input, self.schedulers, self.cx)?),
        }))
    }

    fn open_folder(&self, folder: &Path) -> Result<Content<'a>> {
        let files = series::files_in(folder)?;
        let logs = self.formats.logs_in(folder)?;
        if self.begins_with_a_log(&logs) {
            if files.len() > logs.len() {
                let others = counted((files.len() - logs.len()) as u64, "other file");
                self.cx
                    .console
                    .hint(format_args!("{} was read as a folder of logs, passing over {others}", folder.display()));
            }
            return Ok(Content::Series(logs));
        }
        // A folder may hold other things beside saved output.
        let mut saved = Saved::default();
        let mut has_read_one = false;
        for file in &files {
            match self.saved_in(file) {
                Ok(found) => {
                    saved.add(found, folder)?;
                    has_read_one = true;
                }
                Err(error) => self.cx.console.warn(Topic::UnreadableFile.note(error)),
            }
        }
        if !has_read_one {
            return Err(Error::Failed(format!("{} holds no log or saved output that can be read", folder.display())));
        }
        Ok(Content::Saved(saved))
    }

    /// Several files of one folder that are named as one log and its predecessors, newest first.
    fn as_series(&self, paths: &[PathBuf]) -> Option<Vec<PathBuf>> {
        if paths.len() < 2 || !paths.iter().all(|path| path.parent() == paths[0].parent() && path.is_file()) {
            return None;
        }
        self.formats.newest_first(paths).filter(|logs| self.begins_with_a_log(logs))
    }

    /// Saved output can be named by its date too.
    fn begins_with_a_log(&self, newest_first: &[PathBuf]) -> bool {
        let mut inputs = newest_first.iter().filter_map(|path| Input::open(path).ok());
        inputs.find(|input| !input.head.is_empty()).is_some_and(|input| self.is_log(&input))
    }

    /// A pure log can be read in blocks; anything else is read line by line.
    fn is_log(&self, input: &Input) -> bool {
        let is_other_output = |line: &[u8]| {
            let text = decode(line);
            let text = without_quoting(text.trim_end());
            self.schedulers.iter().any(|scheduler| (scheduler.saved_forms().recognises)(text))
        };
        // Passing over the records, which are full of colons, keeps this quick.
        let has_few_colons = |line: &&[u8]| memchr::memchr_iter(b':', line).nth(1).is_none();
        // Blocks are cut at newlines.
        let ends_lines_with_cr = input.head.contains(&b'\r') && !input.head.trim_ascii_end().contains(&b'\n');
        !ends_lines_with_cr
            && self.formats.recognises(&input.head, self.cx)
            && !input.head.split(|&byte| byte == b'\n').filter(has_few_colons).any(is_other_output)
    }
}
