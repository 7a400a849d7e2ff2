//! What differs from site to site. `sample.toml` describes every setting.

mod load;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

pub use load::load;
use serde::Deserialize;

use crate::text::{Glob, Text};

pub const SAMPLE: &str = include_str!("sample.toml");

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub scheduler: Option<Family>,
    pub fit: bool,
    pub timeout_s: NonZeroU32,
    pub support: Option<String>,
    pub commands: BTreeMap<Program, PathBuf>,
    pub gridengine: GridEngine,
    pub pbs: Pbs,
    pub highmem: Highmem,
    pub colors: Colors,
    pub exit_codes: BTreeMap<StatusKey, String>,
}

/// A kind of scheduler, as a user names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Slurm,
    GridEngine,
    Pbs,
}

/// Every command that jobstats runs. All are used only to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Program {
    Sacct,
    Sacctmgr,
    Squeue,
    Sstat,
    Qacct,
    Qconf,
    Qstat,
    Qselect,
}

impl Program {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GridEngine {
    pub accounting: Option<PathBuf>,
    pub memory_resources: Vec<Text>,
    pub time_resources: Vec<Text>,
    pub gpu_resources: Vec<Text>,
    pub exclusive_resources: Vec<Text>,
    pub memory_per_slot: bool,
    pub parallel_environments: Vec<Glob>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pbs {
    pub logs: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Highmem {
    pub resources: Vec<Text>,
    pub queues: Vec<Glob>,
    pub hosts: Vec<Glob>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Colors {
    pub efficiency_red: Percent,
    pub efficiency_yellow: Percent,
    pub memory_yellow: Percent,
    pub memory_unused_gib: u32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
pub struct Percent(pub u64);

impl TryFrom<i64> for Percent {
    type Error = &'static str;

    fn try_from(value: i64) -> Result<Self, Self::Error> {
        u64::try_from(value).ok().filter(|&value| value <= 100).map(Self).ok_or("a percentage is from 0 to 100")
    }
}

/// What the STATUS column can hold.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct StatusKey(pub String);

impl TryFrom<String> for StatusKey {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        const WORDS: [&str; 8] = ["FAILED", "TIME", "OOM", "CANCEL", "NODE", "EVICT", "RERUN", "LAUNCH"];
        match key.parse::<i32>() {
            Ok(status) => Ok(Self(status.to_string())),
            Err(_) if WORDS.contains(&key.as_str()) => Ok(Self(key)),
            Err(_) => Err(format!("`{key}` is neither an exit status nor one of {}", WORDS.join(", "))),
        }
    }
}

fn names(names: &[&str]) -> Vec<Text> {
    names.iter().map(Text::new).collect()
}

fn globs(patterns: &[&str]) -> Vec<Glob> {
    patterns.iter().flat_map(|&pattern| Glob::try_from(pattern.to_owned())).collect()
}

impl Default for Config {
    fn default() -> Self {
        Self {
            scheduler: None,
            fit: false,
            timeout_s: const { NonZeroU32::new(120).unwrap() },
            support: None,
            commands: BTreeMap::new(),
            gridengine: GridEngine::default(),
            pbs: Pbs::default(),
            highmem: Highmem::default(),
            colors: Colors::default(),
            exit_codes: BTreeMap::new(),
        }
    }
}

impl Default for GridEngine {
    fn default() -> Self {
        Self {
            accounting: None,
            memory_resources: names(&["h_vmem", "m_mem_free", "mem_free", "h_data", "mem", "tmem"]),
            time_resources: names(&["h_rt", "s_rt"]),
            gpu_resources: names(&["gpu", "gpus", "ngpus"]),
            exclusive_resources: names(&["exclusive", "excl"]),
            memory_per_slot: true,
            parallel_environments: globs(&["parallel*", "*mpi*", "orte*"]),
        }
    }
}

impl Default for Highmem {
    fn default() -> Self {
        Self {
            resources: names(&["highmem"]),
            queues: globs(&["*highmem*", "*himem*", "*bigmem*", "*largemem*", "*hugemem*"]),
            hosts: Vec::new(),
        }
    }
}

impl Default for Colors {
    fn default() -> Self {
        Self {
            efficiency_red: Percent(30),
            efficiency_yellow: Percent(70),
            memory_yellow: Percent(25),
            memory_unused_gib: 4,
        }
    }
}

impl Highmem {
    /// Whether a list of features, such as `ib&highmem` or `1:ppn=4:highmem`, asks for high memory.
    pub fn is_among(&self, features: &str) -> bool {
        let mut words = features.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        words.any(|word| self.resources.iter().any(|name| name == word))
    }
}
