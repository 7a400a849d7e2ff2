//! What a PBS job asked for. OpenPBS gives totals; Torque's must be counted from its lists.

use std::collections::HashSet;

use super::attributes::Attributes;
use crate::config::Config;
use crate::job::{MemoryPer, Request, Scheduler, TaskRange, Wording};
use crate::source::values::{self, span, whole};
use crate::units::{Bytes, Seconds};

/// `2500mb`, or `2mw` in words of 8 bytes.
pub fn size(text: &str) -> Option<Bytes> {
    let in_words =
        text.strip_suffix(['w', 'W']).and_then(|words| values::size(words, Bytes::BYTE)).map(|count| count.times(8));
    in_words.or_else(|| values::size(text, Bytes::BYTE))?.nonzero()
}

pub fn request(job: &Attributes, scheduler: Scheduler, config: &Config) -> Request {
    let count = |keys: &[&str]| job.first(keys).and_then(whole::<u32>).filter(|&count| count > 0);
    let is_torque = scheduler == Scheduler::Torque;
    let layout = job.get(if is_torque { "Resource_List.nodes" } else { "Resource_List.select" });
    let total =
        |key, default| layout.and_then(|layout| sum_over_chunks(layout, key, default)).filter(|&total| total > 0);
    let hosts = job.get("exec_host");

    let cores = if is_torque {
        // Its ncpus can be 1 beside ppn=32.
        let given = count(&["total_execution_slots"]).or(hosts.and_then(count_slots));
        given.or(total("ppn", 1)).or(count(&["Resource_List.procs"])).or(count(&["Resource_List.ncpus"]))
    } else {
        count(&["Resource_List.ncpus"]).or(total("ncpus", 1))
    };
    let in_gres = || {
        whole(
            job.get("Resource_List.gres")?
                .split(['+', '%', ','])
                .find_map(|gres| gres.strip_prefix("gpus:").or(gres.strip_prefix("gpu:")))?,
        )
    };
    let gpus = count(&["Resource_List.ngpus", "Resource_List.gpus", "Resource_List.gpu"])
        .or(total(if is_torque { "gpus" } else { "ngpus" }, 0))
        .or(job.get("exec_gpus").and_then(count_slots))
        .or_else(in_gres);
    let distinct = |hosts: &str| {
        hosts.split('+').filter_map(|part| part.split('/').next()).collect::<HashSet<_>>().len().try_into().ok()
    };

    let limit = |name: &'static str, per| Some((name, per, size(job.get(&format!("Resource_List.{name}"))?)?));
    let memory = limit("mem", MemoryPer::Job)
        .or_else(|| limit("pmem", MemoryPer::Core))
        .or_else(|| limit("vmem", MemoryPer::Job));
    let is_true = |value: &str| value.eq_ignore_ascii_case("true") || value == "1";
    let placed_alone = job
        .get("Resource_List.place")
        .is_some_and(|place| place.split(':').any(|word| matches!(word, "excl" | "exclhost")));
    let features = layout.into_iter().chain(job.get("Resource_List.feature"));
    Request {
        time: job.get("Resource_List.walltime").and_then(span).map(Seconds::from),
        memory: memory
            .map(|(_, per, size)| if per == MemoryPer::Core { size.times(cores.unwrap_or(1).into()) } else { size }),
        cores,
        nodes: hosts.and_then(distinct).or(count(&["Resource_List.nodect"])).or(total("", 1)),
        gpus: Some(gpus.unwrap_or(0)),
        exclusive: placed_alone
            || job.get("node_exclusive").is_some_and(is_true)
            || job.get("Resource_List.naccesspolicy").is_some_and(|policy| policy.eq_ignore_ascii_case("singlejob")),
        highmem: features
            .flat_map(|list| list.split(':'))
            .any(|feature| !feature.to_lowercase().ends_with("=false") && config.highmem.is_among(feature))
            || config
                .highmem
                .resources
                .iter()
                .any(|name| job.get(&format!("Resource_List.{name}")).is_some_and(is_true)),
        parallel: false,
        wording: Wording {
            memory_per: memory.map_or(MemoryPer::Job, |(_, per, _)| per),
            memory_resource: memory.map(|(name, ..)| name.into()),
            time_resource: None,
            layout: layout.map(Into::into),
        },
    }
}

/// Adds up `key` over `2:ppn=8+n7:ppn=4`, in which a chunk starts with its count or with a host's name.
fn sum_over_chunks(layout: &str, key: &str, default: u32) -> Option<u32> {
    layout.split('+').try_fold(0u32, |total, chunk| {
        let copies = chunk.split(':').next().and_then(whole).unwrap_or(1);
        let each =
            chunk.split(':').find_map(|field| whole(field.strip_prefix(key)?.strip_prefix('=')?)).unwrap_or(default);
        total.checked_add(each.checked_mul(copies)?)
    })
}

/// Counts `n1/0+n1/1`, or `n1/0-19+n2/1-3,17`.
fn count_slots(list: &str) -> Option<u32> {
    let ranges = list.split('+').flat_map(|part| part.rsplit('/').next().unwrap_or_default().split(','));
    ranges.map(|range| TaskRange::parse(range).map(TaskRange::count)).sum::<Option<u64>>()?.try_into().ok()
}
