//! The usage that Princeton's job monitor leaves in AdminComment: `JS1:`, then JSON, gzipped, in base64.

use std::collections::BTreeMap;
use std::io::Read;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;

use super::field::Field;
use super::row::Row;
use crate::input::damage::LARGEST_RECORD;
use crate::model::Attempt;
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

fn unpack(comment: &str) -> Option<Comment> {
    let packed = BASE64_STANDARD.decode(comment.trim().strip_prefix("JS1:")?).ok()?;
    let mut json = Vec::new();
    GzDecoder::new(&packed[..]).take(LARGEST_RECORD as u64).read_to_end(&mut json).ok()?;
    serde_json::from_slice(&json).ok()
}

/// Slurm's own figures for CPU and memory come first.
pub fn apply(row: &Row, attempt: &mut Attempt) {
    let Some(Comment { nodes }) = row.whole_text(Field::AdminComment).and_then(unpack) else { return };
    let total = |figure: fn(&Node) -> Option<f64>| {
        nodes
            .values()
            .map(figure)
            .sum::<Option<f64>>()
            .filter(|total| (1e-3..1e18).contains(total))
    };
    let percentages: Vec<f64> = nodes
        .values()
        .flat_map(|node| node.gpu_utilization.values().flatten())
        .copied()
        .filter(|percent| (0.0..=1000.0).contains(percent))
        .collect();
    attempt.usage.gpu = ratio(percentages.iter().sum::<f64>() / 100.0, percentages.len() as f64);
    attempt.usage.gpu_is_peak &= attempt.usage.gpu.is_none();
    attempt.usage.cpu = attempt.usage.cpu.or(total(|node| node.total_time).map(Duration::from_secs_f64));
    attempt.usage.memory = attempt.usage.memory.or(total(|node| node.used_memory).map(|bytes| Bytes(bytes as u64)));
}
