//! `--file`: logs, saved output and folders of either, recognised from their content.

use std::path::{Path, PathBuf};

use super::dump::{self, Dump};
use super::merge::merge;
use super::mixture::{self, MOST_HELD, too_many};
use crate::error::{Error, Result};
use crate::input::lines::without_quoting;
use crate::input::log::{Formats, Walk, series};
use crate::input::open::{Body, HEAD, Input};
use crate::input::pipes::Pipes;
use crate::input::{Context, Sink};
use crate::scheduler::Schedulers;
use crate::scheduler::traits::Output;
use crate::text::{counted, decode};

pub struct Files<'a> {
    schedulers: &'a Schedulers,
    pipes: &'a Pipes,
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
    dumps: Vec<Dump<'a>>,
    held: usize,
}

impl Saved<'_> {
    fn of(outputs: Vec<Output>) -> Self {
        Self {
            held: outputs.iter().map(|output| output.records.len()).sum(),
            outputs,
            dumps: Vec::new(),
        }
    }

    fn add(&mut self, other: Self, path: &Path) -> Result<()> {
        self.outputs.extend(other.outputs);
        self.dumps.extend(other.dumps);
        self.held += other.held;
        if self.held > MOST_HELD {
            Err(Error::cannot_read(path.display(), too_many()))
        } else {
            Ok(())
        }
    }
}

impl<'a> Files<'a> {
    pub fn new(schedulers: &'a Schedulers, pipes: &'a Pipes, cx: Context<'a>) -> Self {
        Self { schedulers, pipes, formats: schedulers.log_formats(), cx }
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

    /// Such logs can be read from any place, and more than once.
    pub fn are_plain_logs(&self, paths: &[PathBuf]) -> bool {
        let is_plain_log = |path: &Path| {
            path.is_file()
                && Input::open(path).is_ok_and(|input| matches!(input.body, Body::Seekable(_)) && self.is_log(&input))
        };
        paths.iter().all(|path| match self.formats.logs_in(path) {
            Ok(logs) => logs.first().is_some_and(|newest| is_plain_log(newest)),
            Err(_) => is_plain_log(path),
        })
    }

    fn hand_over(&self, content: Content, sink: Sink) -> Result<()> {
        let walk = || Walk::new(self.formats.clone(), self.cx);
        match content {
            Content::Log(input) => walk()?.one(input, sink),
            Content::Series(logs) => walk()?.series(&logs, sink),
            Content::Saved(Saved { outputs, dumps, .. }) if dumps.is_empty() => merge(outputs)
                .into_iter()
                .filter(|attempt| self.cx.query.must_fetch(attempt))
                .try_for_each(sink),
            Content::Saved(Saved { outputs, dumps, .. }) => {
                dump::hand_over(dumps, outputs, self.schedulers, self.cx, sink)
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
        let input = self.pipes.open(path)?;
        if self.is_log(&input) {
            return Ok(Content::Log(input));
        }
        self.cx.console.trace(format_args!("reading {} as saved output", input.name));
        let is_long = input.head.len() as u64 == HEAD;
        let table = self
            .schedulers
            .iter()
            .filter(|_| is_long)
            .find_map(|scheduler| scheduler.table(&input.head, self.cx));
        Ok(Content::Saved(match table {
            Some(table) => Saved { dumps: vec![Dump::read(input, path, table)?], ..Saved::default() },
            None => Saved::of(mixture::read(input, self.schedulers, self.cx)?),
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
                Err(error) => self.cx.console.warn(error),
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
