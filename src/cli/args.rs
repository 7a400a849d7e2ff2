//! What the command line asked for, and the query that it amounts to.

use std::path::PathBuf;

use time::Date;

use super::docs::Document;
use crate::clock::Timestamp;
use crate::config::{Config, Family};
use crate::error::{Error, Result};
use crate::query::{Phase, Query, Selector};
use crate::render::ColumnChoice;
use crate::sys;
use crate::text::Glob;
use crate::units::Seconds;

const DEFAULT_LIMIT: usize = 25;
const SUMMARY_PERIOD: Seconds = Seconds::DAY.times(30);
const DEMO_USER: &str = "abc123";

pub enum Invocation {
    Print(Document),
    InstallDocs(PathBuf),
    ExitCode(String, Box<Args>),
    Show(Box<Args>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    List,
    Explain,
    Summary,
    /// `jobstats ID`: a summary of an array, and an explanation of anything else.
    Report,
    FailedTasks,
    Active,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Delimited(u8),
    Json,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorChoice {
    Always,
    Never,
    #[default]
    Auto,
}

#[derive(Debug, Default)]
pub struct Args {
    pub view: View,
    pub active: bool,
    pub id: Option<Selector>,
    pub user: Option<String>,
    pub all_users: bool,
    pub all: bool,
    pub last: Option<usize>,
    pub begin: Option<Date>,
    pub end: Option<Date>,
    pub succeeded: Option<bool>,
    pub gpu: bool,
    pub highmem: bool,
    pub host: Option<Glob>,
    pub name: Option<Glob>,
    pub queue: Option<Glob>,
    pub cluster: Option<String>,
    pub format: Format,
    pub raw: bool,
    pub compact: bool,
    pub columns: Option<ColumnChoice>,
    pub fit: bool,
    pub color: ColorChoice,
    pub quiet: bool,
    pub verbose: bool,
    pub files: Vec<PathBuf>,
    pub scheduler: Option<Family>,
    pub demo: bool,
}

impl Args {
    pub fn query(&self, config: &Config, now: Timestamp) -> Result<Query> {
        let is_live = self.files.is_empty() && !self.demo;
        let is_bounded = self.all || self.last.is_some() || self.id.is_some() || self.begin.or(self.end).is_some();
        Ok(Query {
            phase: match self.view {
                _ if self.active => Phase::Active,
                View::List => Phase::Finished,
                View::Explain if self.id.is_none() => Phase::Finished,
                View::Summary if self.last.is_some() && self.id.is_none() => Phase::Finished,
                _ => Phase::Any,
            },
            id: self.id,
            reused_ids: self.all,
            user: self.owner()?,
            begin: self.begin.map(Timestamp::start_of),
            end: self.end.map(Timestamp::end_of),
            ended_after: (self.view == View::Summary && is_live && !is_bounded).then(|| now.minus(SUMMARY_PERIOD)),
            succeeded: self.succeeded,
            gpu: self.gpu,
            highmem: self.highmem.then(|| config.highmem.clone()),
            host: self.host.clone(),
            name: self.name.clone(),
            queue: self.queue.clone(),
            cluster: self.cluster.clone(),
            limit: if self.has_default_limit() {
                Some(DEFAULT_LIMIT)
            } else {
                self.last.filter(|_| !self.all && self.view != View::Active)
            },
            in_depth: matches!(self.view, View::Explain | View::Report | View::Active),
        })
    }

    /// Whether to say so when the default limit leaves jobs out: where a reader might take the output as whole.
    pub fn announces_limit(&self) -> bool {
        self.has_default_limit()
            && (self.format != Format::Text || !self.files.is_empty() || self.begin.or(self.end).is_some())
    }

    fn has_default_limit(&self) -> bool {
        matches!(self.view, View::List | View::Explain)
            && !self.active
            && !self.all
            && self.last.is_none()
            && self.id.is_none()
    }

    fn owner(&self) -> Result<Option<String>> {
        if let Some(name) =
            self.user.as_ref().filter(|_| self.files.is_empty()).and_then(|uid| sys::user_name(uid.parse().ok()?))
        {
            return Ok(Some(name));
        }
        if self.user.is_some() || self.all_users || self.id.is_some() || !self.files.is_empty() {
            return Ok(self.user.clone());
        }
        let user = if self.demo { Some(DEMO_USER.into()) } else { sys::current_user() };
        user.map(Some).ok_or_else(|| Error::Usage("cannot tell who you are; name a user with -u USER".into()))
    }
}
