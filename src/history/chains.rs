//! Following dependencies to their root: a job behind one that cannot start cannot start either.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use crate::model::{Attempt, Dependencies, Dependency, Outcome, Reason, Root, Waiting};

/// The indexes of the jobs that wait for each number and task.
type Followers = BTreeMap<(u64, Option<u32>), Vec<usize>>;

/// Marks each job that waits behind a blocked one, however long the chain.
pub fn trace(jobs: &mut [Attempt]) {
    let mut followers: Followers = BTreeMap::new();
    for (index, job) in jobs.iter().enumerate().filter(|(_, job)| waits_for_others(job)) {
        for dependency in &job.detail().dependencies.jobs {
            followers.entry((dependency.job.number, dependency.job.task())).or_default().push(index);
        }
    }
    // For each follower, which of its dependencies are known to be blocked.
    let mut blocked_ways: HashMap<usize, BTreeSet<usize>> = HashMap::default();
    let mut blocked: VecDeque<_> = (0..jobs.len()).filter(|&index| jobs[index].outcome() == Outcome::Held).collect();
    while let Some(leader) = blocked.pop_front() {
        for follower in followers_of(&jobs[leader], &followers) {
            if !waits_for_others(&jobs[follower]) {
                continue;
            }
            let Dependencies { jobs: ways, are_alternatives, .. } = &jobs[follower].detail().dependencies;
            let known = blocked_ways.entry(follower).or_default();
            known.extend(
                (0..ways.len()).filter(|&way| ways[way].is_broken || is_on(&ways[way], &jobs[leader], &jobs[follower])),
            );
            if known.len() >= if *are_alternatives { ways.len() } else { 1 } {
                let root = root_of(&jobs[leader]);
                jobs[follower].set_waiting(Waiting { root, ..Waiting::new(Reason::BehindBlockedJob, None) });
                blocked.push_back(follower);
            }
        }
    }
}

/// The jobs that wait for its whole array, or for a task in its range.
fn followers_of(leader: &Attempt, followers: &Followers) -> Vec<usize> {
    let Some(id) = &leader.id else { return Vec::new() };
    let tasks = id.tasks();
    let of_tasks = tasks
        .ranges()
        .iter()
        .map(|range| (id.number, Some(range.first))..=(id.number, Some(range.last)));
    let keys = of_tasks.chain([(id.number, None)..=(id.number, None)]);
    keys.flat_map(|keys| followers.range(keys))
        .flat_map(|(_, indexes)| indexes)
        .copied()
        .collect()
}

/// Whether one of these jobs waits for a job that is not among them.
pub fn leads_outside(jobs: &[Attempt]) -> bool {
    let listed: HashSet<_> = jobs.iter().filter_map(Attempt::number).collect();
    let mut dependencies = jobs
        .iter()
        .filter(|job| waits_for_others(job))
        .flat_map(|job| &job.detail().dependencies.jobs);
    dependencies.any(|dependency| !dependency.is_broken && !listed.contains(&dependency.job.number))
}

fn waits_for_others(job: &Attempt) -> bool {
    job.detail().waiting.as_ref().is_some_and(|waiting| waiting.reason == Reason::Dependency)
}

fn is_on(dependency: &Dependency, leader: &Attempt, follower: &Attempt) -> bool {
    let Some(id) = &leader.id else { return false };
    id.number == dependency.job.number
        && leader.detail().cluster == follower.detail().cluster
        && dependency.job.task().is_none_or(|task| id.tasks().contains(task))
}

fn root_of(blocked: &Attempt) -> Option<Root> {
    let waiting = blocked.detail().waiting.as_ref()?;
    if waiting.root.is_some() {
        return waiting.root.clone();
    }
    let is_dead = waiting.reason == Reason::DeadDependency;
    let broken = if is_dead { blocked.detail().dependencies.broken().cloned() } else { None };
    Some(Root { job: blocked.id.clone()?, reason: waiting.reason, broken })
}
