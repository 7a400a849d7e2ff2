//! From one row to a job or a step.

use super::field::Field;
use super::row::{Row, count};
use super::{js1, states, submit_line, usage};
use crate::config::Config;
use crate::job::{Job, JobId, MemoryPer, Outcome, Reason, Request, Scheduler, Step, Waiting};
use crate::source::values::{size, whole};
use crate::text::Text;
use crate::units::{Bytes, Seconds};

/// `None` for a record that is no attempt.
pub fn job(row: &Row, id: Option<JobId>, config: &Config) -> Option<Job> {
    let mut job = Job::new(Scheduler::Slurm, id);
    let text = |field| row.text(field).map(Text::new);
    let hosts = row.text(Field::NodeList).filter(|hosts| !hosts.starts_with("None"));
    let has_no_start = row.whole_text(Field::Start).is_some() && row.time(Field::Start).is_none();
    let never_started =
        has_no_start || (row.text(Field::NodeList).is_some() && hosts.is_none()) || states::is(row, &["PENDING"]);
    job.ending = states::ending(row, never_started)?;
    (job.name, job.user, job.queue) = (text(Field::JobName), text(Field::User), text(Field::Partition));
    (job.submitted, job.ended) = (row.time(Field::Submit), row.time(Field::End));
    job.request = request(row, hosts, config);
    if !never_started {
        job.host = hosts.and_then(|hosts| first_host(hosts, row.cut.has(Field::NodeList)));
        job.started = row.time(Field::Start);
        job.usage = usage::of_row(row);
        job.usage.gpu = None;
        js1::apply(row, &mut job);
    }
    if matches!(job.outcome(), Outcome::Pending | Outcome::Held) {
        job.set_waiting(waiting(row, job.outcome(), never_started));
    }

    let raw_id = row.whole_text(Field::JobIdRaw).and_then(whole).filter(|&raw| Some(raw) != job.number());
    let has_bad_code = |field| row.exit(field).is_some_and(|code| code != (0, 0));
    let step_failed =
        has_bad_code(Field::DerivedExitCode) || (job.outcome() == Outcome::Success && has_bad_code(Field::ExitCode));
    let canceller = row.whole_text(Field::State).and_then(|state| state.split_once(" by ")).map(|(_, who)| who);
    let cancelled_by = canceller.map(|who| match whole::<u32>(who) {
        Some(0) => "root".into(),
        Some(_) => {
            job.user.clone().filter(|_| row.text(Field::Uid) == Some(who)).unwrap_or(format!("uid {who}").into())
        }
        None => who.into(),
    });
    let detail = job.detail_mut();
    (detail.raw_id, detail.step_failed, detail.cancelled_by, detail.cluster) =
        (raw_id, step_failed, cancelled_by, text(Field::Cluster));
    if !never_started {
        submit_line::apply(row, &mut job);
    }
    Some(job)
}

pub fn step(row: &Row, id: Text) -> Step {
    Step {
        id,
        name: row.text(Field::JobName).map(Text::new),
        host: row.text(Field::NodeList).and_then(|hosts| first_host(hosts, row.cut.has(Field::NodeList))),
        started: row.time(Field::Start),
        ended: row.time(Field::End),
        nodes: row.count(Field::Nodes),
        tasks: row.count(Field::Tasks),
        usage: usage::of_row(row),
        ending: states::ending(row, false).unwrap_or_default(),
    }
}

fn request(row: &Row, hosts: Option<&str>, config: &Config) -> Request {
    let tres =
        |name| [Field::AllocTres, Field::ReqTres].into_iter().find_map(|field| count(row.tres_value(field, name)?));
    let cores = row.count(Field::AllocCpus).or(tres("cpu")).or(row.count(Field::ReqCpus));
    let nodes = row
        .count(Field::Nodes)
        .or(tres("node"))
        .or(hosts.filter(|_| !row.cut.has(Field::NodeList)).and_then(count_hosts));
    let tres_memory = |field| size(row.tres_value(field, "mem")?, Bytes::MIB)?.nonzero();
    let asked = row.whole_text(Field::ReqMem).unwrap_or_default();
    let (each, copies) = match (asked.strip_suffix('c'), asked.strip_suffix('n')) {
        (Some(each), _) => (each, cores),
        (_, Some(each)) => (each, nodes.or(Some(1))),
        _ => (asked, Some(1)),
    };
    let asked_memory =
        size(each, Bytes::MIB).zip(copies).and_then(|(each, copies)| each.times(copies.into()).nonzero());
    let in_minutes = || Some(Seconds::MINUTE.times(row.span(Field::TimelimitRaw)?.as_secs()));
    let mut request = Request {
        time: row.span(Field::Timelimit).map(Seconds::from).or_else(in_minutes).filter(|limit| limit.0 > 0),
        memory: tres_memory(Field::AllocTres).or(asked_memory).or(tres_memory(Field::ReqTres)),
        cores,
        nodes,
        gpus: gpus(row),
        exclusive: row.text(Field::Exclusive).is_some_and(|kind| matches!(kind, "NODE" | "TOPO")),
        highmem: row.text(Field::Constraints).is_some_and(|features| config.highmem.is_among(features)),
        ..Request::default()
    };
    request.wording.memory_per =
        if asked.ends_with('c') && cores.is_some() { MemoryPer::Core } else { MemoryPer::Node };
    request
}

/// The untyped entry is the total of the typed ones, so the two are never added.
fn gpus(row: &Row) -> Option<u32> {
    let add = |sum: u32, count: u32| sum.saturating_add(count);
    let in_tres = |field| {
        let typed = || {
            row.tres(field)
                .filter(|(key, _)| key.starts_with("gres/gpu:"))
                .filter_map(|(_, value)| count(value))
                .fold(0, add)
        };
        row.tres_value(field, "gres/gpu").and_then(count).or_else(|| row.whole_text(field).map(|_| typed()))
    };
    // Up to 20.02: `gpu:2` or `gpu:v100:2`.
    let entries =
        row.text(Field::Gres).unwrap_or_default().split(',').filter(|entry| entry.split(':').next() == Some("gpu"));
    let in_gres = entries.map(|entry| entry.rsplit(':').next().and_then(whole).unwrap_or(1)).fold(0, add);
    let in_gres = (row.present.has(Field::Gres) && !row.cut.has(Field::Gres)).then_some(in_gres);
    in_tres(Field::AllocTres).or_else(|| in_tres(Field::ReqTres)).max(in_gres)
}

fn waiting(row: &Row, outcome: Outcome, never_started: bool) -> Waiting {
    let given = row.text(Field::Reason).filter(|reason| *reason != "None");
    let reason = match given.map_or(Reason::Other, states::reason) {
        _ if states::is(row, &["SUSPENDED", "STOPPED"]) => Reason::Suspended,
        reason if outcome == Outcome::Held && !reason.blocks() => Reason::UserHold,
        reason => reason,
    };
    Waiting { reason, given: given.map(Text::new), expected_start: row.time(Field::Start).filter(|_| never_started) }
}

/// `ddy08` of `ddy[08-09],smf1`.
fn first_host(hosts: &str, is_cut: bool) -> Option<Text> {
    let (mut name, mut rest) = (Text::default(), hosts);
    while let Some((before, inside)) = rest.split_once('[').filter(|(before, _)| !before.contains(',')) {
        name.push_str(before);
        name.push_str(&inside[..inside.find([',', '-', ']'])?]);
        let Some((_, after)) = inside.split_once(']') else { return Some(name) };
        rest = after;
    }
    let (end, others) = rest.split_once(',').map_or((rest, false), |(end, _)| (end, true));
    name.push_str(end);
    (others || !is_cut).then_some(name)
}

fn count_hosts(hosts: &str) -> Option<u32> {
    let (mut total, mut product, mut rest) = (0u64, 1u64, hosts);
    while let Some(at) = rest.find(['[', ',']) {
        if let Some(inside) = rest[at..].strip_prefix('[') {
            let (ranges, after) = inside.split_once(']')?;
            (product, rest) = (product.checked_mul(crate::job::TaskSet::parse(ranges)?.count())?, after);
        } else {
            (total, product, rest) = (total.checked_add(product)?, 1, &rest[at + 1..]);
        }
    }
    total.checked_add(product)?.try_into().ok()
}
