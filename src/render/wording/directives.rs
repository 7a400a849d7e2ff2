//! Advice as lines for a job script, and task lists as the scheduler takes them.

use crate::job::{MemoryPer, Scheduler, TaskRange, TaskSet};
use crate::render::figures::limit;
use crate::report::advice::Advice;
use crate::text::shell_word;
use crate::units::Bytes;

/// A line for each thing that changes.
pub fn lines(advice: &Advice) -> Vec<String> {
    let (old, wording) = (&advice.old, &advice.old.wording);
    let time = advice.time.filter(|_| advice.time != old.time).map(limit);
    let cores = advice.cores.filter(|_| advice.cores != old.cores);
    // Memory often follows the cores, so it is restated with them.
    let total = advice.memory.filter(|_| advice.memory != old.memory || cores.is_some());
    let memory = total.map(|total| size(total.split(advice.memory_shares())));
    let pbs_size = |size: String| size.to_lowercase() + "b";
    let (resource, layout) =
        (wording.memory_resource.as_deref(), wording.layout.as_deref().filter(|layout| is_plain(layout)));

    let (prefix, options) = match advice.scheduler {
        Scheduler::Slurm => {
            let memory_option = if wording.memory_per == MemoryPer::Core { "--mem-per-cpu" } else { "--mem" };
            let options = [
                time.map(|time| format!("--time={time}")),
                memory.map(|size| format!("{memory_option}={size}")),
                cores.map(|_| "--ntasks=1".into()),
                cores.map(|cores| format!("--cpus-per-task={cores}")),
            ];
            ("#SBATCH", options.to_vec())
        }
        Scheduler::GridEngine => {
            let time = time.map(|time| format!("-l {}={time}", wording.time_resource.as_deref().unwrap_or("h_rt")));
            let cores = cores.map(|cores| format!("-pe {} {cores}", layout.unwrap_or("smp")));
            ("#$", vec![time, memory.map(|size| format!("-l {}={size}", resource.unwrap_or("h_vmem"))), cores])
        }
        Scheduler::OpenPbs
            if let Some(select) =
                layout.filter(|select| !select.contains('+') && resource.is_none_or(|name| name == "mem")) =>
        {
            let chunks = select.split(':').next().and_then(|count| count.parse().ok()).unwrap_or(1);
            let changes = [
                ("ncpus", cores.map(|cores| cores.div_ceil(chunks.max(1)).to_string())),
                ("mem", total.map(|total| pbs_size(size(total.split(chunks))))),
            ];
            (
                "#PBS",
                vec![
                    time.map(|time| format!("-l walltime={time}")),
                    total.map(|_| format!("-l select={}", with_changes(select, &changes))),
                ],
            )
        }
        Scheduler::OpenPbs | Scheduler::Torque => {
            let cores = cores.map(|cores| match advice.scheduler {
                Scheduler::Torque => {
                    format!("-l nodes={}", with_changes(layout.unwrap_or("1"), &[("ppn", Some(cores.to_string()))]))
                }
                _ => format!("-l ncpus={cores}"),
            });
            (
                "#PBS",
                vec![
                    time.map(|time| format!("-l walltime={time}")),
                    memory.map(|size| format!("-l {}={}", resource.unwrap_or("mem"), pbs_size(size))),
                    cores,
                ],
            )
        }
    };
    options.into_iter().flatten().map(|option| format!("{prefix} {option}")).collect()
}

pub fn caveats(advice: &Advice) -> Vec<String> {
    let (old, wording) = (&advice.old, &advice.old.wording);
    let resource = wording.memory_resource.as_deref().unwrap_or("h_vmem");
    let changes_memory = advice.memory != old.memory || advice.cores != old.cores;
    let shares = advice.memory_shares();
    let share = match (advice.scheduler, wording.memory_per) {
        (Scheduler::GridEngine, _) => "slot",
        (_, MemoryPer::Core) => "core",
        _ => "node",
    };
    [
        advice.is_lower_bound.then(|| "A kill shows only that it needs more, so this is twice as much; it may need more still.".into()),
        advice.memory.filter(|_| changes_memory && shares > 1).map(|total| format!("The memory is for each {share}: {} in all.", crate::render::figures::size(total))),
        (advice.memory < old.memory && wording.limits_virtual_memory()).then(|| {
            format!("{resource} also caps address space, which the record may not show: a program that maps far more than it uses (Java, CUDA, Go) can fail with less. Try one job first.")
        }),
        (changes_memory && wording.memory_per == MemoryPer::Node && old.nodes.is_none()).then(|| "This is for one node, as the record lacks NNodes; divide it among several.".into()),
        (advice.memory > old.memory && old.exclusive).then(|| "It had whole nodes: if none is this large, it needs high-memory nodes, or more of them.".into()),
        (advice.cores != old.cores).then(|| "The cores are sized on average use; a job that works in parallel bursts will take longer.".into()),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Whole gibibytes where it is that, else mebibytes, rounded up.
fn size(bytes: Bytes) -> String {
    let mebibytes = bytes.0.div_ceil(Bytes::MIB.0);
    if mebibytes.is_multiple_of(1024) { format!("{}G", mebibytes / 1024) } else { format!("{mebibytes}M") }
}

/// Only such text from a record is copied into a line that will be pasted.
fn is_plain(text: &str) -> bool {
    shell_word(text) == text
}

/// `1:ncpus=8:model=x` with some values replaced or added.
fn with_changes(chunk: &str, changes: &[(&str, Option<String>)]) -> String {
    let changed =
        |field: &str| changes.iter().any(|(key, value)| value.is_some() && field.split('=').next() == Some(key));
    // More MPI ranks than cores would be refused.
    let is_stale =
        |field: &str| changed("ncpus") && (field.starts_with("mpiprocs=") || field.starts_with("ompthreads="));
    let kept = chunk.split(':').filter(|field| !changed(field) && !is_stale(field)).map(str::to_owned);
    kept.chain(changes.iter().filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?))))
        .collect::<Vec<_>>()
        .join(":")
}

/// The arguments of the scheduler's array option: one list, or one range at a time.
pub fn array_arguments(scheduler: Scheduler, tasks: &TaskSet) -> Vec<String> {
    // OpenPBS wants a range's end above its start, so a lone task is a range that steps past its end.
    let for_openpbs = |range: &TaskRange| {
        if range.first == range.last {
            format!("{}-{}:2", range.first, u64::from(range.first) + 1)
        } else {
            range.to_string()
        }
    };
    match scheduler {
        _ if tasks.is_empty() => Vec::new(),
        Scheduler::Slurm | Scheduler::Torque => vec![tasks.to_string()],
        Scheduler::GridEngine => tasks.ranges().iter().map(TaskRange::to_string).collect(),
        Scheduler::OpenPbs => tasks.ranges().iter().map(for_openpbs).collect(),
    }
}

pub fn rerun(scheduler: Scheduler, array: u64) -> String {
    let list = format!("jobstats -j {array} --failed-tasks");
    match scheduler {
        Scheduler::Slurm => format!("sbatch --array=$({list}) job.sh"),
        Scheduler::Torque => format!("qsub -t $({list}) job.sh"),
        Scheduler::GridEngine => format!("for tasks in $({list}); do qsub -t $tasks job.sh; done"),
        Scheduler::OpenPbs => format!("for tasks in $({list}); do qsub -J $tasks job.sh; done"),
    }
}

pub fn avoid(scheduler: Scheduler, host: &str) -> String {
    match scheduler {
        Scheduler::Slurm if is_plain(host) => {
            format!("Tell support, and meanwhile avoid it:  #SBATCH --exclude={host}")
        }
        Scheduler::GridEngine if is_plain(host) => format!("Tell support, and meanwhile avoid it:  #$ -l h=!{host}"),
        _ => "Tell support.".into(),
    }
}
