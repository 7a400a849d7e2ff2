//! `--file`: logs, saved output and folders of either, recognised from their content.

use std::path::{Path, PathBuf};

use super::merge::merge;
use super::{chains, mixture};
use crate::error::{Error, Result};
use crate::input::lines::without_quoting;
use crate::input::log::{Formats, Walk, series};
use crate::input::open::{Body, Input};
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
enum Content {
    Log(Input),
    /// Newest first.
    Series(Vec<PathBuf>),
    Outputs(Vec<Output>),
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
        let mut outputs = Vec::new();
        for path in &paths {
            outputs.extend(self.outputs_of(path)?);
        }
        self.hand_over(Content::Outputs(outputs), sink)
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
            Content::Outputs(outputs) => {
                let mut attempts = merge(outputs);
                chains::trace(&mut attempts);
                attempts
                    .into_iter()
                    .filter(|attempt| self.cx.query.must_fetch(attempt))
                    .try_for_each(sink)
            }
        }
    }

    fn outputs_of(&self, path: &Path) -> Result<Vec<Output>> {
        let log = match self.open(path)? {
            Content::Outputs(outputs) => return Ok(outputs),
            log => log,
        };
        let mut records = Vec::new();
        self.hand_over(log, &mut |attempt| {
            records.push(attempt);
            Ok(())
        })?;
        Ok(vec![Output { records, is_in_order: true }])
    }

    fn open(&self, path: &Path) -> Result<Content> {
        if path.is_dir() {
            return self.open_folder(path);
        }
        let input = self.pipes.open(path)?;
        if self.is_log(&input) {
            Ok(Content::Log(input))
        } else {
            mixture::read(input, self.schedulers, self.cx).map(Content::Outputs)
        }
    }

    fn open_folder(&self, folder: &Path) -> Result<Content> {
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
        let mut outputs = Vec::new();
        let mut has_read_one = false;
        for file in &files {
            match self.outputs_of(file) {
                Ok(found) => {
                    outputs.extend(found);
                    has_read_one = true;
                }
                Err(error) => self.cx.console.warn(error),
            }
        }
        if !has_read_one {
            return Err(Error::Failed(format!("{} holds no log or saved output that can be read", folder.display())));
        }
        Ok(Content::Outputs(outputs))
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
