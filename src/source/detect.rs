//! Finding the scheduler that this machine uses.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Context, Source, log, pbs};
use crate::config::{Family, Program};
use crate::error::{Error, Result};
use crate::sys::variable;

const SLURM_CONFS: [&str; 5] = [
    "/etc/slurm/slurm.conf",
    "/etc/slurm-llnl/slurm.conf",
    "/usr/local/etc/slurm.conf",
    "/run/slurm/conf/slurm.conf",
    "/opt/slurm/etc/slurm.conf",
];

impl Source {
    pub fn detect(chosen: Option<Family>, cx: Context) -> Result<Self> {
        let found = match chosen.or(cx.config.scheduler) {
            Some(Family::Slurm) => Self::Slurm,
            Some(Family::GridEngine) => Self::GridEngine(accounting_file(cx)?),
            Some(Family::Pbs) => Self::Pbs(pbs_logs(cx)?),
            None => first_present(cx)?.ok_or_else(nothing_found)?,
        };
        cx.console.trace(match &found {
            Self::GridEngine(Some(file)) => format!("using Grid Engine, from {}", file.display()),
            Self::GridEngine(None) => "using Grid Engine, through qacct: no accounting file can be read".into(),
            Self::Pbs(Some(folder)) => format!("using PBS, from {}", folder.display()),
            Self::Pbs(None) => "using PBS, through qstat: no accounting log can be read".into(),
            _ => "using Slurm, through sacct".into(),
        });
        Ok(found)
    }
}

fn first_present(cx: Context) -> Result<Option<Source>> {
    let sacct = cx.locate(Program::Sacct);
    // Without a slurm.conf, sacct may be a stray client that would only wait for DNS.
    Ok(if sacct.as_deref().is_some_and(has_slurm_conf) {
        Some(Source::Slurm)
    } else if let Some(file) = accounting_file(cx)? {
        Some(Source::GridEngine(Some(file)))
    } else if cx.locate(Program::Qacct).is_some() {
        Some(Source::GridEngine(None))
    } else if let Some(folder) = pbs_logs(cx)? {
        Some(Source::Pbs(Some(folder)))
    } else if cx.locate(Program::Qstat).is_some() && pbs::flavour(cx).is_ok() {
        Some(Source::Pbs(None))
    } else {
        sacct.map(|_| Source::Slurm)
    })
}

fn nothing_found() -> Error {
    Error::Failed(
        "found no scheduler: no sacct, qacct or PBS qstat on PATH, no accounting file under $SGE_ROOT, and no PBS logs \
         under /var/spool. Load your scheduler's module, read saved output with --file PATH, or try --demo"
            .into(),
    )
}

fn has_slurm_conf(sacct: &Path) -> bool {
    let beside_sacct = sacct.parent().map(|bin| bin.join("../etc/slurm.conf"));
    let named = variable("SLURM_CONF").map(PathBuf::from);
    variable("SLURM_CONF_SERVER").is_some()
        || named.into_iter().chain(beside_sacct).chain(SLURM_CONFS.map(PathBuf::from)).any(|path| path.is_file())
}

fn accounting_file(cx: Context) -> Result<Option<PathBuf>> {
    if let Some(path) = &cx.config.gridengine.accounting {
        return File::open(path)
            .map(|_| Some(path.clone()))
            .map_err(|error| misconfigured(path, "gridengine.accounting", &error));
    }
    let Some(root) = variable("SGE_ROOT") else { return Ok(None) };
    let common = Path::new(&root).join(variable("SGE_CELL").unwrap_or("default".into())).join("common");
    // Just after a rotation there are only the predecessors.
    let newest = log::series_in(&common).unwrap_or_default().into_iter().next();
    let is_readable = newest.is_some_and(|path| File::open(path).is_ok());
    Ok(is_readable.then(|| common.join("accounting")))
}

fn pbs_logs(cx: Context) -> Result<Option<PathBuf>> {
    if let Some(path) = &cx.config.pbs.logs {
        return fs::read_dir(path).map(|_| Some(path.clone())).map_err(|error| misconfigured(path, "pbs.logs", &error));
    }
    let pbs_conf = fs::read_to_string(variable("PBS_CONF_FILE").unwrap_or("/etc/pbs.conf".into())).unwrap_or_default();
    let from_conf = pbs_conf.lines().find_map(|line| line.trim().strip_prefix("PBS_HOME=")).map(PathBuf::from);
    let homes = variable("PBS_HOME")
        .map(PathBuf::from)
        .into_iter()
        .chain(from_conf)
        .chain(["/var/spool/pbs".into(), "/var/spool/torque".into()]);
    let has_logs = |folder: &PathBuf| {
        log::series_in(folder).is_ok_and(|logs| logs.first().is_some_and(|newest| File::open(newest).is_ok()))
    };
    Ok(homes.map(|home| home.join("server_priv/accounting")).find(has_logs))
}

fn misconfigured(path: &Path, setting: &str, error: &std::io::Error) -> Error {
    Error::cannot_read(format_args!("{}, which the configuration gives as {setting}", path.display()), error)
}

impl Context<'_> {
    pub(super) fn path_of(&self, program: Program) -> PathBuf {
        self.config.commands.get(&program).cloned().unwrap_or_else(|| program.name().into())
    }

    pub(super) fn locate(&self, program: Program) -> Option<PathBuf> {
        let path = self.path_of(program);
        let is_runnable =
            |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
        if path.components().count() > 1 {
            return Some(path).filter(is_runnable);
        }
        std::env::split_paths(&variable("PATH")?).map(|folder| folder.join(&path)).find(is_runnable)
    }
}
