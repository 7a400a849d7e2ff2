//! Asking a running Slurm.

mod answer;
mod obstacles;
mod paging;
mod sacct;
mod sinfo;
mod site;
mod squeue;
mod sstat;
mod windows;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::Result;
use crate::input::{Context, Sink, command, draining};
use crate::model::{Attempt, QueueLimit};
use crate::query::Query;
use crate::scheduler::traits::{Live, Presence};
use crate::text::Text;
use crate::units::Seconds;
use answer::{on_clusters, try_output};

const USUAL_CONFS: [&str; 5] = [
    "/etc/slurm/slurm.conf",
    "/etc/slurm-llnl/slurm.conf",
    "/usr/local/etc/slurm.conf",
    "/run/slurm/conf/slurm.conf",
    "/opt/slurm/etc/slurm.conf",
];

/// Without a slurm.conf, sacct may be a stray client that would only wait for DNS.
pub fn presence(cx: Context) -> Presence {
    match command::locate("sacct", cx) {
        Some(sacct) if has_slurm_conf(&sacct, cx) => Presence::Certain,
        Some(_) => Presence::Possible,
        None => Presence::Absent("no sacct on PATH".into()),
    }
}

fn has_slurm_conf(sacct: &Path, cx: Context) -> bool {
    let named = cx.environment.variable("SLURM_CONF").map(PathBuf::from);
    let beside_sacct = sacct.parent().map(|bin| bin.join("../etc/slurm.conf"));
    let mut places = named.into_iter().chain(beside_sacct).chain(USUAL_CONFS.map(PathBuf::from));
    cx.environment.variable("SLURM_CONF_SERVER").is_some() || places.any(|path| path.is_file())
}

pub struct Cluster;

impl Live for Cluster {
    fn describe(&self) -> String {
        "Slurm, through sacct".into()
    }

    fn history(&self, cx: Context, sink: Sink) -> Result<()> {
        let mut attempts = paging::history(cx)?;
        site::explain_silence(&attempts, cx)?;
        site::settle_statuses(&mut attempts, cx);
        draining(attempts).try_for_each(sink)
    }

    fn can_read_part(&self) -> bool {
        true
    }

    fn queue(&self, cx: Context) -> Result<Vec<Attempt>> {
        squeue::queue(cx)
    }

    fn recall(&self, numbers: &BTreeSet<u64>, cx: Context) -> Vec<Attempt> {
        squeue::recall(numbers, cx).unwrap_or_default()
    }

    /// The controller has it for some minutes, and the database if the site has asked for that.
    fn kept_script(&self, attempt: &Attempt, cx: Context) -> Option<String> {
        let id = attempt.detail().raw_id.or(attempt.number())?.to_string();
        let script_in = |command: &mut Command| {
            let answer = try_output(command, cx)?;
            Some(answer[answer.find("#!")?..].to_owned())
        };
        let of_controller = || script_in(on_clusters("scontrol", cx).args(["write", "batch_script", &id, "-"]));
        let is_recent = attempt.ended.is_some_and(|ended| cx.environment.now < ended.plus(Seconds::DAY));
        is_recent
            .then(of_controller)
            .flatten()
            .or_else(|| script_in(on_clusters("sacct", cx).args(["-B", "-j", &id])))
    }

    fn queue_limits(&self, cx: Context) -> BTreeMap<Text, QueueLimit> {
        sinfo::limits(cx)
    }

    fn why_no_such_job(&self, query: &Query) -> &'static str {
        match query.cluster {
            Some(_) => "check the id and the cluster's name",
            None => "check the id; the site may also hide other users' jobs",
        }
    }
}
