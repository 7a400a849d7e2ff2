//! The end of a job's own output file.

use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::model::{Attempt, OutputTail};
use crate::sys;
use crate::text::decode;

const LINES: usize = 8;
const BYTES: u64 = 16 * 1024;

/// The first of the attempt's output files that can be read and has something in it.
pub fn tail(attempt: &Attempt) -> Option<OutputTail> {
    attempt
        .detail()
        .output_paths
        .iter()
        .filter(|path| path.starts_with('/'))
        .find_map(|path| {
            let lines = last_lines(Path::new(path)).ok().filter(|lines| !lines.is_empty())?;
            Some(OutputTail { path: path.clone(), lines })
        })
}

fn last_lines(path: &Path) -> io::Result<Vec<String>> {
    let file = sys::open_regular(path)?;
    let size = file.metadata()?.len();
    let mut end = vec![0; size.min(BYTES) as usize];
    file.read_exact_at(&mut end, size - size.min(BYTES))?;
    let text = decode(&end);
    // A progress bar redraws its line after a carriage return: only its last state matters.
    let lines = text
        .lines()
        .filter_map(|line| line.trim_end().rsplit('\r').next())
        .filter(|line| !line.is_empty());
    let mut last: Vec<_> = lines.rev().take(LINES).map(str::to_owned).collect();
    last.reverse();
    Ok(last)
}
