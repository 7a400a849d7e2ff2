//! The partitions, and the state of their nodes.

use std::collections::BTreeMap;

use super::answer::{on_clusters, try_output};
use crate::input::Context;
use crate::model::QueueLimit;
use crate::text::Text;
use crate::units::{Bytes, Seconds};
use crate::values::{size, span, whole};

/// The nodes of one partition that are alike.
pub struct Nodes {
    pub partition: Text,
    pub time_limit: Text,
    /// Of each node.
    pub memory: Option<Bytes>,
    pub count: u32,
    /// The least and the most nodes of a job, such as `1-infinite`.
    pub job_size: Text,
    pub names: Text,
    /// Why they are drained or down, if they are.
    pub why_out: Option<Text>,
}

/// None where sinfo cannot be asked.
pub fn ask(cx: Context) -> Vec<Nodes> {
    let answer = try_output(on_clusters("sinfo", cx).args(["-h", "-a", "-e", "-o", "%R|%l|%m|%D|%s|%N|%E"]), cx);
    answer.unwrap_or_default().lines().filter_map(parse).collect()
}

fn parse(line: &str) -> Option<Nodes> {
    let [partition, time_limit, memory, count, job_size, names, why] = line.splitn(7, '|').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    Some(Nodes {
        partition: partition.into(),
        time_limit: time_limit.into(),
        memory: size(memory, Bytes::MIB),
        count: whole(count)?,
        job_size: job_size.into(),
        names: names.into(),
        why_out: (why != "none").then(|| why.into()),
    })
}

pub fn limits(cx: Context) -> BTreeMap<Text, QueueLimit> {
    let mut limits: BTreeMap<Text, QueueLimit> = BTreeMap::new();
    for nodes in ask(cx) {
        let limit = limits.entry(nodes.partition).or_default();
        limit.time = span(&nodes.time_limit).map(Seconds::from);
        limit.memory = limit.memory.max(nodes.memory);
    }
    limits
}
