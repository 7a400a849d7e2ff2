//! Doing numbered pieces of work on a few threads, and taking the results in order.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Login nodes are shared.
const MOST_THREADS: usize = 3;
/// Most questions are answered before threads would pay for their start.
const TIME_WITHOUT_THREADS: Duration = Duration::from_millis(3);
/// How many results of each thread can wait to be taken.
const MOST_WAITING: usize = 3;

/// Gives `visit` the result for each index, until it returns false. `work` is lent a buffer of its thread's.
pub fn each_in_order<T: Send, E: Send>(
    mut indexes: impl Iterator<Item = u64> + Clone + Send,
    work: impl Fn(u64, &mut Vec<u8>) -> Result<T, E> + Sync,
    mut visit: impl FnMut(T) -> bool,
) -> Result<(), E> {
    let mut buffer = Vec::new();
    let start = Instant::now();
    while start.elapsed() < TIME_WITHOUT_THREADS {
        let Some(index) = indexes.next() else { return Ok(()) };
        if !visit(work(index, &mut buffer)?) {
            return Ok(());
        }
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MOST_THREADS).min(indexes.size_hint().0);
    let work = &work;
    thread::scope(|scope| {
        let start_worker = |first| {
            let (send, results) = mpsc::sync_channel(MOST_WAITING);
            let mut share = indexes.clone().skip(first).step_by(threads);
            let do_share = move || {
                let mut buffer = Vec::new();
                share.all(|index| send.send(work(index, &mut buffer)).is_ok())
            };
            thread::Builder::new().spawn_scoped(scope, do_share).ok().map(|_| results)
        };
        let workers: Vec<_> = (0..threads).map(start_worker).collect();
        for (index, worker) in indexes.clone().zip(workers.iter().cycle()) {
            // A limit on processes can deny us a thread; its share is then done here.
            let result = worker
                .as_ref()
                .and_then(|results| results.recv().ok())
                .unwrap_or_else(|| work(index, &mut buffer));
            if !visit(result?) {
                break;
            }
        }
        Ok(())
    })
}
