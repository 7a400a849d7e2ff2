//! Slurm. Every form, live or saved, is first turned into `Row`s, and rows are then assembled into attempts.

mod assemble;
mod dependency;
mod dialect;
mod field;
mod file_name;
mod hostlist;
mod js1;
mod live;
mod reasons;
mod record;
mod request;
mod resize;
mod row;
mod saved;
mod sbatch;
mod states;
mod submit_line;
mod usage;
mod value;

use serde::Deserialize;

use super::traits::{Live, Presence, Reader, SavedForms, Scheduler};
use crate::config::{Section, SectionValue};
use crate::error::Result;
use crate::input::Context;
use crate::input::log::LogFormat;
use crate::input::refusal::UnreadForm;
use crate::model::Dialect;

const NOT_SACCT: &str = "is the output of squeue, seff or scontrol; use `sacct -l -P -j JOBID`";
const NOT_WHOLE_JSON: &str = "is YAML, or JSON without its start; use `sacct --json` whole, or `sacct -l -P`";

pub struct Slurm;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoSettings {}

impl Section for Slurm {
    fn name(&self) -> &'static str {
        "slurm"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["sacct", "sacctmgr", "scontrol", "sinfo", "squeue", "sstat"]
    }

    fn configure(&mut self, settings: SectionValue) -> std::result::Result<(), toml::de::Error> {
        NoSettings::deserialize(settings).map(drop)
    }
}

impl Scheduler for Slurm {
    fn dialects(&self) -> &'static [&'static dyn Dialect] {
        &[&dialect::Statuses::Either]
    }

    fn sample_settings(&self) -> Option<&'static str> {
        None
    }

    fn detect(&self, cx: Context) -> Result<Presence> {
        Ok(live::presence(cx))
    }

    fn connect(&self, _: Context) -> Result<Box<dyn Live + '_>> {
        Ok(Box::new(live::Cluster))
    }

    fn saved_forms(&self) -> &'static SavedForms {
        &SavedForms {
            command: "`sacct` (with its header)",
            recognises: saved::recognises,
            json_keys: &["meta", "jobs", "errors", "warnings"],
            unread: &[
                UnreadForm { marks: &["NODELIST(REASON)"], advice: NOT_SACCT },
                UnreadForm { marks: &["CPU Efficiency:"], advice: NOT_SACCT },
                UnreadForm { marks: &["JobState="], advice: NOT_SACCT },
                UnreadForm { marks: &["\"job_id\""], advice: NOT_WHOLE_JSON },
                UnreadForm { marks: &["job_id:"], advice: NOT_WHOLE_JSON },
            ],
        }
    }

    fn reader<'a>(&'a self, cx: Context<'a>) -> Box<dyn Reader + 'a> {
        Box::new(saved::SavedSacct::new(cx))
    }

    fn log_format(&self) -> Option<&dyn LogFormat> {
        None
    }
}
