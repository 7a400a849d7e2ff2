//! What a Slurm job asked for, or was given.

use super::field::Field;
use super::row::Row;
use super::value::count;
use super::{hostlist, submit_line};
use crate::config::Config;
use crate::model::{MemoryPer, Request, RequestSyntax};
use crate::text::contains_any;
use crate::units::{Bytes, Seconds};
use crate::values::{size, whole};

pub fn of_row(row: &Row, config: &Config) -> Request {
    let tres = |name| {
        [Field::AllocTres, Field::ReqTres]
            .into_iter()
            .find_map(|field| count(row.tres_value(field, name)?))
    };
    let tres_memory = |field| size(row.tres_value(field, "mem")?, Bytes::MIB)?.nonzero();
    let listed_nodes = || if row.cut.has(Field::NodeList) { None } else { hostlist::count(row.hosts()?) };
    let limit_in_minutes = || Some(Seconds::MINUTE.times(row.span(Field::TimelimitRaw)?.as_secs()));

    let cores = row.count(Field::AllocCpus).or_else(|| tres("cpu")).or_else(|| row.count(Field::ReqCpus));
    let nodes = row.count(Field::Nodes).or_else(|| tres("node")).or_else(listed_nodes);
    let asked = row.count(Field::ReqCpus).or_else(|| count(row.tres_value(Field::ReqTres, "cpu")?));
    let req_mem = row.whole_text(Field::ReqMem).unwrap_or_default();
    let memory_per = if req_mem.ends_with('c') && cores.is_some() {
        MemoryPer::Core
    } else {
        MemoryPer::Node
    };
    Request {
        time: row
            .span(Field::Timelimit)
            .map(Seconds::from)
            .or_else(limit_in_minutes)
            .filter(|limit| limit.0 > 0),
        memory: tres_memory(Field::AllocTres)
            .or_else(|| total_of(req_mem, cores, nodes))
            .or_else(|| tres_memory(Field::ReqTres)),
        cores,
        nodes,
        gpus: gpus(row, nodes),
        exclusive: row.text(Field::Exclusive).is_some_and(|kind| matches!(kind, "NODE" | "TOPO")),
        highmem: row.text(Field::Constraints).is_some_and(|features| config.highmem.is_among(features)),
        parallel: false,
        syntax: RequestSyntax {
            memory_per,
            is_memory_per_known: memory_per == MemoryPer::Core || req_mem.ends_with('n'),
            cores_asked: asked.filter(|&asked| Some(asked) < cores).and_then(|asked| asked.try_into().ok()),
            ..RequestSyntax::default()
        },
    }
}

/// Up to 20.11, ReqMem ends in `c` or `n`: it is for each core, or for each node.
fn total_of(req_mem: &str, cores: Option<u32>, nodes: Option<u32>) -> Option<Bytes> {
    let (each, copies) = match (req_mem.strip_suffix('c'), req_mem.strip_suffix('n')) {
        (Some(each), _) => (each, cores?),
        (_, Some(each)) => (each, nodes.unwrap_or(1)),
        _ => (req_mem, 1),
    };
    size(each, Bytes::MIB)?.times(copies.into()).nonzero()
}

fn gpus(row: &Row, nodes: Option<u32>) -> Option<u32> {
    let recorded = gpus_in_tres(row, Field::AllocTres)
        .or_else(|| gpus_in_tres(row, Field::ReqTres))
        .max(gpus_in_gres(row));
    match recorded {
        Some(1..) => recorded,
        _ if has_part_of_a_gpu(row) => Some(1),
        // TRES has GPUs only where the site has added them.
        _ => gpus_in_submit_line(row, nodes.unwrap_or(1)).or(recorded),
    }
}

/// A shard, or a MIG slice such as `1g.10gb`. Slurm cannot measure either.
pub fn has_part_of_a_gpu(row: &Row) -> bool {
    let is_slice = |kind: &str| {
        kind.as_bytes()
            .windows(4)
            .any(|part| matches!(part, [b'0'..=b'9', b'g', b'.', b'0'..=b'9']))
    };
    let mut resources = row
        .tres(Field::AllocTres)
        .chain(row.tres(Field::ReqTres))
        .filter_map(|(key, _)| key.strip_prefix("gres/"));
    resources.any(|name| name.starts_with("shard") || name.starts_with("mps") || is_slice(name))
}

fn gpus_in_submit_line(row: &Row, nodes: u32) -> Option<u32> {
    // Most lines ask for none, and need not be parsed.
    row.whole_text(Field::SubmitLine).filter(|line| contains_any(line, &["-G", "--g"]))?;
    let line = submit_line::options(row);
    let counted = |option| whole::<u32>(line.value(option)?.rsplit(':').next()?);
    let tasks = counted("--ntasks").unwrap_or(1);
    let on_each_node = counted("--gpus-per-node").or(line.value("--gres").map(gpus_in_list));
    let total = counted("--gpus")
        .or(counted("--gpus-per-task").map(|each| each.saturating_mul(tasks)))
        .or(on_each_node.map(|each| each.saturating_mul(nodes)));
    total.filter(|&total| total > 0)
}

/// The untyped entry is the total of the typed ones, so the two are never added.
fn gpus_in_tres(row: &Row, field: Field) -> Option<u32> {
    if let Some(total) = row.tres_value(field, "gres/gpu").and_then(count) {
        return Some(total);
    }
    row.whole_text(field)?;
    let typed = row.tres(field).filter(|(key, _)| key.starts_with("gres/gpu:"));
    Some(typed.filter_map(|(_, value)| count(value)).fold(0, u32::saturating_add))
}

/// Up to 20.02: `gpu:2` or `gpu:v100:2`.
fn gpus_in_gres(row: &Row) -> Option<u32> {
    if !row.present.has(Field::Gres) || row.cut.has(Field::Gres) {
        return None;
    }
    Some(gpus_in_list(row.text(Field::Gres).unwrap_or_default()))
}

fn gpus_in_list(list: &str) -> u32 {
    let in_entry = |entry: &str| match entry.split(':').next() {
        Some("gpu") => entry.rsplit(':').next().and_then(whole).unwrap_or(1),
        Some("shard" | "mps") => 1,
        _ => 0,
    };
    list.split(',').map(in_entry).fold(0, u32::saturating_add)
}
