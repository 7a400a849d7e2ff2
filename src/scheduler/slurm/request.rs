//! What a Slurm job asked for, or was given.

use super::field::Field;
use super::hostlist;
use super::row::Row;
use super::value::count;
use crate::config::Config;
use crate::input::values::{size, whole};
use crate::model::{MemoryPer, Request, RequestSyntax};
use crate::units::{Bytes, Seconds};

pub fn of_row(row: &Row, config: &Config) -> Request {
    let tres = |name| {
        [Field::AllocTres, Field::ReqTres]
            .into_iter()
            .find_map(|field| count(row.tres_value(field, name)?))
    };
    let tres_memory = |field| size(row.tres_value(field, "mem")?, Bytes::MIB)?.nonzero();
    let listed_nodes = || if row.cut.has(Field::NodeList) { None } else { hostlist::count(row.hosts()?) };
    let limit_in_minutes = || Some(Seconds::MINUTE.times(row.span(Field::TimelimitRaw)?.as_secs()));

    let cores = row.count(Field::AllocCpus).or(tres("cpu")).or(row.count(Field::ReqCpus));
    let nodes = row.count(Field::Nodes).or(tres("node")).or_else(listed_nodes);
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
            .or(total_of(req_mem, cores, nodes))
            .or(tres_memory(Field::ReqTres)),
        cores,
        nodes,
        gpus: gpus(row),
        exclusive: row.text(Field::Exclusive).is_some_and(|kind| matches!(kind, "NODE" | "TOPO")),
        highmem: row.text(Field::Constraints).is_some_and(|features| config.highmem.is_among(features)),
        parallel: false,
        syntax: RequestSyntax { memory_per, ..RequestSyntax::default() },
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

fn gpus(row: &Row) -> Option<u32> {
    gpus_in_tres(row, Field::AllocTres)
        .or_else(|| gpus_in_tres(row, Field::ReqTres))
        .max(gpus_in_gres(row))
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
    let entries = row.text(Field::Gres).unwrap_or_default().split(',');
    let of_gpus = entries.filter(|entry| entry.split(':').next() == Some("gpu"));
    Some(
        of_gpus
            .map(|entry| entry.rsplit(':').next().and_then(whole).unwrap_or(1))
            .fold(0, u32::saturating_add),
    )
}
