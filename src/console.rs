//! Everything said on stderr: notes, `--verbose` traces, progress and errors.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::{self, Write, stderr};
use std::panic::Location;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::text::{counted, visible_except};

/// A folder of thousands of files can give a note for each.
const MOST_OF_A_KIND: usize = 3;

#[derive(Default)]
pub struct Console {
    pub quiet: bool,
    pub verbose: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Notes wait for the end of the output, where a reader's eyes are.
    notes: Vec<String>,
    /// The notes from each place in the code, which are of one kind.
    kinds: HashMap<&'static Location<'static>, HashSet<String>>,
    has_gap: bool,
    has_failed: bool,
    progress_ended: bool,
    progress_shown: bool,
    /// How many of how many things have been read, where that is known.
    progress: Option<(usize, usize, &'static str)>,
}

impl Console {
    /// For a search on the side, whose notes are never printed.
    pub fn silent(like: &Self) -> Self {
        Self { verbose: like.verbose, ..Self::default() }
    }

    /// A part of the answer, which is never cut short or silenced.
    pub fn tell(&self, message: impl Display) {
        self.state().notes.push(labelled(message));
    }

    /// A note that some records could not be had, so that finding none proves nothing.
    #[track_caller]
    pub fn warn_of_gap(&self, message: impl Display) {
        self.state().has_gap = true;
        self.warn(message);
    }

    /// An error that leaves the rest of the answer worth giving.
    #[track_caller]
    pub fn fail_in_part(&self, error: impl Display) {
        self.state().has_failed = true;
        self.warn_of_gap(error);
    }

    pub fn has_failed(&self) -> bool {
        self.state().has_failed
    }

    pub fn has_gap(&self) -> bool {
        self.state().has_gap
    }

    /// A note that the answer may mislead. Nothing silences it.
    #[track_caller]
    pub fn warn(&self, message: impl Display) {
        let message = labelled(message);
        let mut state = self.state();
        let of_its_kind = state.kinds.entry(Location::caller()).or_default();
        let is_shown = of_its_kind.insert(message.clone()) && (of_its_kind.len() <= MOST_OF_A_KIND || self.verbose);
        if is_shown && !state.notes.contains(&message) {
            state.notes.push(message);
        }
    }

    /// A note that only helps.
    #[track_caller]
    pub fn hint(&self, message: impl Display) {
        if !self.quiet {
            self.warn(message);
        }
    }

    /// A line that explains the table. It may have colour, so its maker must have made it safe.
    pub fn explain(&self, line: String) {
        if !self.quiet {
            self.state().notes.push(line);
        }
    }

    /// Said at once, so that it is there to read when a command hangs.
    pub fn trace(&self, message: impl Display) {
        if self.verbose {
            self.state().say(&labelled(message));
        }
    }

    pub fn print_notes(&self) {
        let mut state = self.state();
        for note in std::mem::take(&mut state.notes) {
            state.say(&note);
        }
        let kinds = std::mem::take(&mut state.kinds);
        let left_out: usize = kinds.values().map(|notes| notes.len().saturating_sub(MOST_OF_A_KIND)).sum();
        if left_out > 0 && !self.verbose {
            state.say(&labelled(format_args!(
                "and {} like these; --verbose shows them all",
                counted(left_out as u64, "more note")
            )));
        }
    }

    /// Runs `work`, and shows that it is still going once it has taken a second.
    pub fn with_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let (working, finished) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            // Without a thread to spare there is no progress, which is no reason to stop.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                while finished.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                    self.state().show_progress(started.elapsed());
                }
            });
            let result = work();
            drop(working);
            self.end_progress();
            result
        })
    }

    pub fn set_progress(&self, done: usize, all: usize, things: &'static str) {
        self.state().progress = (done < all).then_some((done, all, things));
    }

    pub fn end_progress(&self) {
        let mut state = self.state();
        state.progress_ended = true;
        state.clear_progress();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// A failure to write on stderr has nowhere to be reported, so it is ignored.
impl State {
    fn say(&mut self, message: &str) {
        self.clear_progress();
        let _ = stderr().write_all(format!("{message}\n").as_bytes());
    }

    fn show_progress(&mut self, elapsed: Duration) {
        if !self.progress_ended {
            self.progress_shown = true;
            let count = self
                .progress
                .map_or(String::new(), |(done, all, things)| format!("{done} of {all} {things}, "));
            let _ = write!(stderr(), "\rjobstats: still reading ({count}{} s)\x1b[K", elapsed.as_secs());
        }
    }

    fn clear_progress(&mut self) {
        if std::mem::take(&mut self.progress_shown) {
            let _ = stderr().write_all(b"\r\x1b[K");
        }
    }
}

/// Output on the terminal that shows the progress, which the two cannot share.
pub struct EndsProgress<'a> {
    pub console: &'a Console,
    pub out: &'a mut dyn Write,
}

impl Write for EndsProgress<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.console.end_progress();
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn labelled(message: impl Display) -> String {
    format!("jobstats: {}", visible_except(&message.to_string(), &['\n']))
}
