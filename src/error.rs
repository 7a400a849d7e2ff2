//! What can go wrong, and the exit status that each kind gives.

use std::{fmt, io};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// The command line or the configuration is wrong.
    Usage(String),
    /// Something could not be read or written, or the job does not exist.
    Failed(String),
    /// A file has no record of any job. It may be what a job printed.
    NoRecords(String),
    /// Standard output could not be written.
    Output(io::Error),
}

impl Error {
    pub fn cannot_read(what: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::Failed(format!("cannot read {what}: {cause}"))
    }

    pub fn status(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            // `jobstats | head` got what it wanted.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => 0,
            Self::Failed(_) | Self::NoRecords(_) | Self::Output(_) => 1,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Failed(message) | Self::NoRecords(message) => f.write_str(message),
            Self::Output(error) => write!(f, "cannot write the output: {error}"),
        }
    }
}
