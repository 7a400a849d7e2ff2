//! The usage that Princeton's job monitor leaves in AdminComment: `JS1:`, then JSON, gzipped, in base64.

use std::collections::BTreeMap;
use std::io::Read;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;

use super::field::Field;
use super::row::Row;
use crate::job::Job;
use crate::source::damage::LARGEST_RECORD;
use crate::units::{Bytes, ratio};

#[derive(Deserialize)]
struct Comment {
    nodes: BTreeMap<String, Node>,
}

#[derive(Deserialize)]
struct Node {
    /// CPU seconds.
    total_time: Option<f64>,
    used_memory: Option<f64>,
    /// Mean percentages, by GPU. Some GPUs cannot be measured.
    #[serde(default)]
    gpu_utilization: BTreeMap<String, Option<f64>>,
}

/// Slurm's own figures for CPU and memory come first.
pub fn apply(row: &Row, job: &mut Job) -> Option<()> {
    let packed = BASE64_STANDARD.decode(row.whole_text(Field::AdminComment)?.trim().strip_prefix("JS1:")?).ok()?;
    let mut json = Vec::new();
    GzDecoder::new(&packed[..]).take(LARGEST_RECORD as u64).read_to_end(&mut json).ok()?;
    let nodes = serde_json::from_slice::<Comment>(&json).ok()?.nodes;
    let total = |figure: fn(&Node) -> Option<f64>| {
        nodes.values().map(figure).sum::<Option<f64>>().filter(|total| (1e-3..1e18).contains(total))
    };
    let percentages: Vec<f64> = nodes
        .values()
        .flat_map(|node| node.gpu_utilization.values().flatten())
        .copied()
        .filter(|percent| (0.0..=1000.0).contains(percent))
        .collect();
    job.usage.gpu = ratio(percentages.iter().sum::<f64>() / 100.0, percentages.len() as f64);
    job.usage.cpu = job.usage.cpu.or(total(|node| node.total_time).map(Duration::from_secs_f64));
    job.usage.memory = job.usage.memory.or(total(|node| node.used_memory).map(|bytes| Bytes(bytes as u64)));
    Some(())
}
