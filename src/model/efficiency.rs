//! What an attempt used, against what it asked for.

use super::attempt::Attempt;
use crate::units::{Bytes, ratio};

impl Attempt {
    /// How many cores were busy, on average.
    pub fn busy_cores(&self) -> Option<f64> {
        ratio(self.usage.cpu?.as_secs_f64(), self.usage.wall?.0 as f64)
    }

    pub fn cpu_efficiency(&self) -> Option<f64> {
        ratio(self.usage.cpu?.as_secs_f64(), self.usage.wall?.0 as f64 * f64::from(self.request.cores?))
    }

    /// A peak says how long the GPUs were idle only if it is 0.
    pub fn idle_gpu_hours(&self) -> Option<f64> {
        let busy = self.usage.gpu.filter(|&busy| !self.usage.gpu_is_peak || busy == 0.0)?;
        Some((1.0 - busy).max(0.0) * f64::from(self.request.gpus?) * self.usage.wall?.hours())
    }

    pub fn time_efficiency(&self) -> Option<f64> {
        self.usage.wall?.share_of(self.request.time?)
    }

    pub fn memory_efficiency(&self) -> Option<f64> {
        self.usage.memory?.share_of(self.request.memory?)
    }

    /// The memory that a request must cover.
    pub fn memory_needed(&self) -> Option<Bytes> {
        self.usage.limited_memory.max(self.usage.memory)
    }
}
