//! A sentence for each finding. A guess is worded as one.

use crate::analysis::findings::Finding;
use crate::analysis::limits::Limit;
use crate::model::dialect::MemoryMeasure;
use crate::model::{Attempt, Bound};
use crate::output::figures::{amount, percent, size};

pub fn sentence(finding: Finding, attempt: &Attempt) -> String {
    let memory = attempt.terms().memory;
    match finding {
        Finding::Hang => {
            "A hang is a guess: work that the scheduler cannot see, such as through ssh, looks the same.".into()
        }
        Finding::StillWorking { busy_cores } => {
            format!("It kept {} cores busy on average, so it was slow rather than stuck.", amount(busy_cores))
        }
        Finding::OutputBlamesMemory => {
            "It likely ran out of memory: its output says so, although the record does not.".into()
        }
        Finding::OutputBlamesGpuMemory => {
            "Its output says that the GPU's own memory ran out. Use smaller batches or a larger GPU.".into()
        }
        Finding::MayHaveBeenRefusedMemory => {
            format!("A program that is refused memory under {memory} can also end this way; its output would say so.")
        }
        Finding::PeakMissed => {
            "The recorded peak is below the limit: memory is sampled, and can jump between samples.".into()
        }
        Finding::Serial { cores } => {
            format!(
                "It looks like serial code: about one of its {cores} cores was busy. Ask for one, or turn on its threads."
            )
        }
        Finding::OneNode { nodes } => format!(
            "The work seems to have been on only one of its {nodes} nodes. Start it with a launcher such as mpirun, or \
             ask for one node."
        ),
        Finding::IdleGpu { busy } => format!(
            "Its GPU was idle ({} busy). Check that the program was built for it, or run it without one.",
            percent(busy)
        ),
        Finding::NearLimit { limit: Limit::Time, share } => {
            format!("It is near its time limit, at {}.", percent(share))
        }
        Finding::NearLimit { limit: Limit::Memory, share } => {
            format!("It is near its memory limit, at {}.", percent(share))
        }
        Finding::LimitSeesMore { peak } => match attempt.dialect.memory_limit_sees() {
            MemoryMeasure::OverlappingSteps => {
                format!("Steps that overlapped held up to {} together, which is what the limit applies to.", size(peak))
            }
            MemoryMeasure::AddressSpace => {
                format!("Its virtual memory peaked at {}, which is what {memory} applies to.", size(peak))
            }
        },
        Finding::MemoryIsBound(Bound::AtMost) => {
            "The memory figure is an upper bound: the largest task's peak, times the number of tasks.".into()
        }
        Finding::MemoryIsBound(Bound::AtLeast) => {
            "The memory figure may be only one task's, since the record lacks NTasks. No request is cut on it.".into()
        }
        Finding::CpuOverAllocation { efficiency } => format!(
            "A CPU use of {} cannot be trusted: it ran more threads than it had cores, or the accounting is faulty. \
             No request is cut on it.",
            percent(efficiency)
        ),
        Finding::NotGathered { cpu, memory } => {
            let missing = match (cpu, memory) {
                (true, true) => "CPU and memory",
                (true, false) => "CPU",
                (false, _) => "memory",
            };
            format!("Its use of {missing} was not gathered, which is not the same as none. No request is cut on it.")
        }
        Finding::Resized => "It changed size while it ran. The request shown is the one that it began with.".into(),
        Finding::OutputLost => {
            "Its output could not be delivered. Check that the folder for it exists and can be written.".into()
        }
        Finding::TooShort => {
            "It ran for under a minute, too short to sample, so its usage is rough. No request is cut on it.".into()
        }
    }
}
