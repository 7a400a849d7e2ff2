//! Running a scheduler's command: no shell, output read as it comes, and an end put to one that goes silent.

use std::io::{self, Cursor, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::Context;
use crate::config::Program;
use crate::error::{Error, Result};
use crate::text::shell_word;

const CHUNK: usize = 64 * 1024;
const CHUNKS_AHEAD: usize = 64;
const LONGEST_COMPLAINT: u64 = 16 * 1024;
const LARGEST_ANSWER: u64 = 512 << 20;

/// A command that has started. Dropping it ends it.
pub struct Running {
    name: String,
    child: Child,
    patience: Duration,
    chunks: Receiver<Vec<u8>>,
    chunk: Cursor<Vec<u8>>,
    /// The start of stdout, where some commands put their errors.
    opening: Vec<u8>,
    complaint: Receiver<Vec<u8>>,
}

impl Context<'_> {
    /// The command, without those of the user's variables that would change its answer.
    pub fn command(&self, program: Program) -> Command {
        const MEDDLING: [&str; 6] =
            ["SACCT_FORMAT", "SQUEUE_", "SSTAT_", "PBS_QSTAT_", "SGE_LONG_QNAMES", "SLURM_CLUSTERS"];
        let mut command = Command::new(self.path_of(program));
        for (name, _) in
            env::vars_os().filter(|(name, _)| MEDDLING.iter().any(|start| name.to_string_lossy().starts_with(start)))
        {
            command.env_remove(name);
        }
        command.env("SLURM_TIME_FORMAT", "%s").env("SLURM_BITSTR_LEN", "0").env("SGE_SINGLE_LINE", "1");
        command
    }

    pub fn start(&self, command: &mut Command) -> Result<Running> {
        let name = command.get_program().to_string_lossy().into_owned();
        if self.console.verbose {
            let words: Vec<_> =
                command.get_args().map(|word| shell_word(&word.to_string_lossy()).into_owned()).collect();
            self.console.trace(format_args!("running {name} {}", words.join(" ")));
        }
        let cannot_run = |error| {
            Error::Failed(format!(
                "cannot run {name}: {error}; load its module, or set its path under [commands] in the configuration"
            ))
        };
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let ((send_chunk, chunks), (send_complaint, complaint)) = (mpsc::sync_channel(CHUNKS_AHEAD), mpsc::channel());
        let patience = Duration::from_secs(self.config.timeout_s.get().into());
        let running = Running {
            name: name.clone(),
            child,
            patience,
            chunks,
            chunk: Cursor::default(),
            opening: Vec::new(),
            complaint,
        };

        let pass_stdout = move || {
            let (mut stdout, mut buffer) = (stdout?, vec![0; CHUNK]);
            while let Ok(length @ 1..) = stdout.read(&mut buffer) {
                send_chunk.send(buffer[..length].to_vec()).ok()?;
            }
            Some(())
        };
        let keep_stderr = move || {
            let (mut stderr, mut kept) = (stderr?, Vec::new());
            stderr
                .by_ref()
                .take(LONGEST_COMPLAINT)
                .read_to_end(&mut kept)
                .and_then(|_| io::copy(&mut stderr, &mut io::sink()))
                .ok();
            send_complaint.send(kept).ok()
        };
        thread::Builder::new()
            .spawn(pass_stdout)
            .and_then(|_| thread::Builder::new().spawn(keep_stderr))
            .map_err(cannot_run)?;
        Ok(running)
    }

    /// All that a command printed: stdout, then stderr.
    pub fn output(&self, command: &mut Command) -> Result<(String, String)> {
        let (mut running, mut answer) = (self.start(command)?, Vec::new());
        running.by_ref().take(LARGEST_ANSWER).read_to_end(&mut answer).map_err(|error| running.failure(&error))?;
        Ok((String::from_utf8_lossy(&answer).into_owned(), running.finish()?))
    }
}

impl Running {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn failure(&self, error: &io::Error) -> Error {
        Error::Failed(format!("{} {error}", self.name))
    }

    /// Waits for the end, and gives what was said on stderr. A failure carries the command's own message.
    pub fn finish(mut self) -> Result<String> {
        let deadline = Instant::now() + self.patience;
        let status = loop {
            match self.child.try_wait().map_err(|error| self.failure(&error))? {
                Some(status) => break status,
                None if Instant::now() > deadline => return Err(self.failure(&self.silence())),
                None => thread::sleep(Duration::from_micros(250)),
            }
        };
        // A wrapper script can leave a process behind that holds stderr open.
        let complaint = self.complaint.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        let said = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        if status.success() {
            return Ok(said(&complaint));
        }
        let message = said(if complaint.is_empty() { &self.opening } else { &complaint });
        let message =
            if message.is_empty() { "it gave no reason; --verbose shows the command to try" } else { &message };
        Err(Error::Failed(format!("{} failed ({status}): {message}", self.name)))
    }

    fn silence(&self) -> io::Error {
        let seconds = self.patience.as_secs();
        io::Error::other(format!(
            "was silent for {seconds} s and was ended; the scheduler may be down or busy (timeout_s sets the wait)"
        ))
    }
}

impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = Cursor::new(match self.chunks.recv_timeout(self.patience) {
                Ok(chunk) => chunk,
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => return Err(self.silence()),
            });
            self.opening.extend(self.chunk.get_ref().iter().take(200 - self.opening.len()));
        }
        self.chunk.read(buffer)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only when the command has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
