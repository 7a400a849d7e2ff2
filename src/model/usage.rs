//! What an attempt or a step used.

use std::time::Duration;

use crate::units::{Bytes, Seconds};

/// Measured CPU time can exceed what the cores could give by this factor, with nothing amiss.
pub const CPU_TOLERANCE: f64 = 1.05;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub wall: Option<Seconds>,
    pub cpu: Option<Duration>,
    /// Peak resident memory.
    pub memory: Option<Bytes>,
    /// Set where `memory` is worked out from one task's peak.
    pub memory_bound: Option<Bound>,
    /// The peak of the figure that the memory limit is enforced on, comparable with the job's total request.
    pub limited_memory: Option<Bytes>,
    /// Of all the job's GPUs: 1 is fully busy.
    pub gpu: Option<f64>,
    /// `gpu` is that of the busiest moment, not a mean.
    pub gpu_is_peak: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    AtLeast,
    AtMost,
}

impl Usage {
    /// These figures, with the gaps filled from another record of the same thing.
    pub fn or(self, other: &Self) -> Self {
        Self {
            wall: self.wall.or(other.wall),
            cpu: self.cpu.or(other.cpu),
            memory: self.memory.or(other.memory),
            memory_bound: if self.memory.is_some() { self.memory_bound } else { other.memory_bound },
            limited_memory: self.limited_memory.or(other.limited_memory),
            gpu: self.gpu.or(other.gpu),
            gpu_is_peak: if self.gpu.is_some() { self.gpu_is_peak } else { other.gpu_is_peak },
        }
    }
}
