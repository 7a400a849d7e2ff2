//! Where jobs come from. Each scheduler's folder turns its records into `Job`s; the rest fetches the bytes.

mod command;
mod damage;
mod detect;
mod gridengine;
mod input;
pub mod job_log;
mod lines;
mod log;
mod pbs;
mod saved;
mod selection;
mod slurm;
mod values;

use std::path::PathBuf;

pub use selection::Found;

use crate::clock::Timestamp;
use crate::config::Config;
use crate::console::Console;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::query::{Fact, Query};

const DEMO: &[u8] = include_bytes!("../../fixtures/demo/accounting");

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub config: &'a Config,
    pub console: &'a Console,
    pub query: &'a Query,
    pub now: Timestamp,
}

/// Takes jobs in the order in which they finished.
pub type Sink<'a> = &'a mut dyn FnMut(Job) -> Result<()>;

pub enum Source {
    Demo,
    Saved(Vec<PathBuf>),
    Slurm,
    /// With its accounting file, if that can be read.
    GridEngine(Option<PathBuf>),
    /// With its folder of logs, if that can be read.
    Pbs(Option<PathBuf>),
}

impl Source {
    /// Hands over at least the last `limit` jobs that the query admits, oldest first.
    fn recorded(&self, cx: Context, sink: Sink) -> Result<()> {
        match self {
            Self::Demo => log::read(input::Input::decode("the demo history", DEMO)?, cx, sink),
            Self::Saved(paths) => saved::read(paths, cx, sink),
            Self::Slurm => slurm::history(cx, sink),
            Self::GridEngine(Some(accounting)) => log::read_rotated(accounting, cx, sink),
            Self::GridEngine(None) => gridengine::ask_qacct(cx, sink),
            Self::Pbs(Some(folder)) => log::read_series(&log::series_in(folder)?, cx, sink),
            Self::Pbs(None) => pbs::history(cx, sink),
        }
    }

    /// The unfinished jobs that a live scheduler reports. Saved output has its own among the recorded ones.
    fn queued(&self, cx: Context) -> Option<Result<Vec<Job>>> {
        match self {
            Self::Demo | Self::Saved(_) => None,
            Self::Slurm => Some(slurm::active(cx)),
            Self::GridEngine(_) => Some(gridengine::active(cx)),
            Self::Pbs(_) => Some(pbs::active(cx)),
        }
    }
}

impl Context<'_> {
    /// Refuses a filter that a source cannot answer, which would otherwise match nothing.
    /// `lacks` names the missing field.
    fn require(&self, source: &str, lacks: impl Fn(Fact) -> Option<String>) -> Result<()> {
        match self.query.needs().find_map(|(fact, option)| Some((option, lacks(fact)?))) {
            Some((option, field)) => Err(Error::Failed(format!("{option} cannot be applied: {source} lacks {field}"))),
            None => Ok(()),
        }
    }

    /// Only Slurm records a cluster's name.
    fn require_no_cluster(&self, source: &str) -> Result<()> {
        self.require(source, |fact| (fact == Fact::Cluster).then(|| "a cluster field, which only Slurm has".into()))
    }
}

/// What was made of one command's output, live or saved.
#[derive(Default)]
struct Parsed {
    jobs: Vec<Job>,
    damage: damage::Damage,
    /// The form was seen, even if no job in it was wanted.
    is_recognised: bool,
}

/// For records that do not come in finishing order.
fn sort_by_end(jobs: &mut [Job]) {
    jobs.sort_by(|a, b| (a.finished_at(), &a.id).cmp(&(b.finished_at(), &b.id)));
}
