//! Unfinished jobs, as squeue lists them.

use std::collections::HashMap;

use super::answer::{self, Answer};
use super::sacct::{IDS_A_CALL, Refused, with_ids};
use super::{obstacles, sstat};
use crate::error::Result;
use crate::input::Context;
use crate::input::command::{self, Running};
use crate::model::{self, Attempt};
use crate::scheduler::slurm::field::Field;
use crate::scheduler::slurm::field::Field::*;
use crate::scheduler::slurm::row::Row;

/// Each field with its name for `squeue -O`, and its letter for `squeue -o`.
const FIELDS: [(Field, &str, Option<char>); 22] = [
    (JobId, "JobArrayID", Some('i')),
    (JobIdRaw, "JobID", Some('A')),
    (User, "UserName", Some('u')),
    (Partition, "Partition", Some('P')),
    (State, "State", Some('T')),
    (Reason, "Reason", Some('r')),
    (Submit, "SubmitTime", Some('V')),
    (Start, "StartTime", Some('S')),
    (Elapsed, "TimeUsed", Some('M')),
    (Timelimit, "TimeLimit", Some('l')),
    (AllocCpus, "NumCPUs", Some('C')),
    (Nodes, "NumNodes", Some('D')),
    (AllocTres, "tres-alloc", None),
    (NodeList, "NodeList", Some('N')),
    (Constraints, "Feature", Some('f')),
    (Cluster, "Cluster", None),
    (Account, "Account", Some('a')),
    (Qos, "QOS", Some('q')),
    (Dependency, "Dependency", Some('E')),
    (ReqNodeList, "ReqNodes", Some('n')),
    (Comment, "Comment", Some('k')),
    (JobName, "Name", Some('j')),
];

/// The controller knows where a job writes, which the accounts may not. It forgets a job minutes after its end.
const PATHS: [(Field, &str, Option<char>); 3] =
    [(WorkDir, "WorkDir", None), (StdOut, "StdOut", None), (StdErr, "StdErr", None)];
const ALL_STATES: [&str; 2] = ["-t", "all"];

#[derive(Clone, Copy)]
enum Spelling {
    Names,
    /// Before 20.02, names take no delimiter, and 17.11 lacks some.
    Letters,
}

/// The unfinished jobs. For a report on some ids, also those that have just ended.
pub fn queue(refused: &Refused, cx: Context) -> Result<(Vec<Attempt>, Vec<Attempt>)> {
    if cx.query.ids.is_some() && command::locate("squeue", cx).is_none() {
        return Ok(Default::default());
    }
    let (listed, rows) = list(if needs_paths(cx) { &ALL_STATES } else { &[] }, cx)?;
    let (mut jobs, ended): (Vec<_>, Vec<_>) = listed.into_iter().partition(Attempt::is_active);
    if cx.query.is_for_a_report() {
        sstat::add_usage_so_far(&mut jobs, refused, cx);
        obstacles::add(&mut jobs, &rows, cx);
    }
    Ok((jobs, ended))
}

fn needs_paths(cx: Context) -> bool {
    cx.query.ids.is_some() && cx.query.is_for_a_report()
}

/// Also those that ended in the last few minutes.
pub fn remembered(cx: Context) -> Result<Vec<Attempt>> {
    if command::locate("squeue", cx).is_none() {
        return Ok(Vec::new());
    }
    Ok(list(&ALL_STATES, cx)?.0)
}

/// The jobs, and the rows of those that wait.
fn list(states: &[&str], cx: Context) -> Result<(Vec<Attempt>, HashMap<model::JobId, Row>)> {
    let mut answer = ask(Spelling::Names, states, cx)?;
    if (answer.exit.status.success() && answer.is_in_another_form())
        || answer.exit.message().contains("Invalid job format")
    {
        answer = ask(Spelling::Letters, states, cx)?;
    }
    if answer.exit.message().contains("Invalid job id") {
        return Ok(Default::default());
    }
    if !answer.has_rows() {
        answer.exit.check_silence()?;
    }
    let rows = answer.take_waiting_rows();
    let mut jobs = answer.attempts()?;
    jobs.retain(|job| cx.query.is_in_scope(job));
    jobs.sort_by(|a, b| a.id.cmp(&b.id));
    Ok((jobs, rows))
}

fn ask<'a>(spelling: Spelling, states: &[&str], cx: Context<'a>) -> Result<Answer<'a>> {
    let delimiter = answer::new_delimiter();
    let spell = |&(field, name, letter): &(Field, &str, Option<char>)| match spelling {
        Spelling::Names => Some((field, format!("{name}:0{delimiter}"))),
        Spelling::Letters => Some((field, format!("%{}{delimiter}", letter?))),
    };
    let paths: &[_] = if needs_paths(cx) { &PATHS } else { &[] };
    let (fields, format): (Vec<_>, Vec<_>) = FIELDS.iter().chain(paths).filter_map(spell).unzip();
    let mut squeue = answer::on_clusters("squeue", cx);
    squeue.args(["-h", "-a", "--noconvert"]).args(states);
    if let Some(users) = cx.query.user_list() {
        squeue.args(["-u", &users]);
    }
    if let Some(ids) = cx.query.ids.as_ref().filter(|ids| ids.iter().count() <= IDS_A_CALL) {
        squeue.args(with_ids(ids.numbers().iter().map(u64::to_string)));
    }
    match spelling {
        Spelling::Names => squeue.args(["-O", &format.join(",")]),
        Spelling::Letters => squeue.args(["-o", &format.concat()]),
    };
    Answer::read(Running::start(&mut squeue, cx)?, &fields, &delimiter, cx)
}
