//! Rounding a request up to a figure that a person would write.

use crate::units::{Bytes, Seconds};

const TIME_STEPS: [u64; 7] = [60, 300, 900, 1800, 3600, 6 * 3600, 12 * 3600];
const MEMORY_STEPS: [u64; 7] = [10 << 20, 50 << 20, 100 << 20, 512 << 20, 1 << 30, 4 << 30, 16 << 30];
/// A multiple of this step, or of a later one, needs no rounding.
const ROUND_FROM: usize = 3;
/// Rounding adds no more than this share, where the steps allow.
const MOST_ADDED: f64 = 0.15;

pub fn round_time(time: Seconds) -> Seconds {
    Seconds(round_up(time.0.max(1), &TIME_STEPS))
}

/// A total whose equal shares are round.
pub fn round_memory(total: Bytes, shares: u32) -> Bytes {
    Bytes(round_up(total.split(shares).0, &MEMORY_STEPS)).times(shares.into())
}

fn round_up(value: u64, steps: &[u64]) -> u64 {
    if steps[ROUND_FROM..].iter().any(|&step| value.is_multiple_of(step)) {
        return value;
    }
    let step = steps
        .iter()
        .copied()
        .rfind(|&step| step as f64 <= value as f64 * MOST_ADDED)
        .unwrap_or(steps[0]);
    value.div_ceil(step).saturating_mul(step)
}

pub fn scaled(value: u64, factor: f64) -> u64 {
    (value as f64 * factor).ceil() as u64
}
