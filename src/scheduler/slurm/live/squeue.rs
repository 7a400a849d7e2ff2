//! Unfinished jobs, as squeue lists them.

use std::collections::{BTreeSet, HashMap};

use super::answer::{self, Answer};
use super::sacct::{IDS_A_CALL, with_ids};
use super::{obstacles, sstat};
use crate::error::Result;
use crate::input::Context;
use crate::input::command::{self, Running};
use crate::model::{self, Attempt};
use crate::scheduler::slurm::field::Field;
use crate::scheduler::slurm::field::Field::*;
use crate::scheduler::slurm::row::Row;

/// Each field with its name for `squeue -O`, and its letter for `squeue -o`.
const FIELDS: [(Field, &str, Option<char>); 21] = [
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
    (JobName, "Name", Some('j')),
];

#[derive(Clone, Copy)]
enum Spelling {
    Names,
    /// Before 20.02, names take no delimiter, and 17.11 lacks some.
    Letters,
}

pub fn queue(cx: Context) -> Result<Vec<Attempt>> {
    if cx.query.ids.is_some() && command::locate("squeue", cx).is_none() {
        return Ok(Vec::new());
    }
    let (mut jobs, rows) = list(&[], cx)?;
    jobs.retain(Attempt::is_active);
    if cx.query.in_depth {
        sstat::add_usage_so_far(&mut jobs, cx);
        obstacles::add(&mut jobs, &rows, cx);
    }
    Ok(jobs)
}

/// Also those that ended in the last few minutes.
pub fn remembered(cx: Context) -> Result<Vec<Attempt>> {
    if command::locate("squeue", cx).is_none() {
        return Ok(Vec::new());
    }
    Ok(list(&["-t", "all"], cx)?.0)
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
    let (fields, format): (Vec<_>, Vec<_>) = FIELDS.iter().filter_map(spell).unzip();
    let mut squeue = answer::on_clusters("squeue", cx);
    squeue.args(["-h", "-a", "--noconvert"]).args(states);
    if let Some(user) = &cx.query.user {
        squeue.args(["-u", user]);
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

/// Where the controller says that these jobs wrote their output. It forgets a job minutes after its end.
pub fn recall(numbers: &BTreeSet<u64>, cx: Context) -> Result<Vec<Attempt>> {
    let fields = [
        (JobId, "JobArrayID"),
        (State, "State"),
        (Submit, "SubmitTime"),
        (WorkDir, "WorkDir"),
        (StdOut, "StdOut"),
        (StdErr, "StdErr"),
    ];
    let delimiter = answer::new_delimiter();
    let format = fields.map(|(_, name)| format!("{name}:0{delimiter}")).join(",");
    let mut squeue = answer::on_clusters("squeue", cx);
    squeue
        .args(["-h", "-a", "-t", "all", "-O", &format])
        .args(with_ids(numbers.iter().map(u64::to_string)));
    Answer::read(Running::start(&mut squeue, cx)?, &fields.map(|(field, _)| field), &delimiter, cx)?.attempts()
}
