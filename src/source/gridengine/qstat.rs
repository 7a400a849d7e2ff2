//! Unfinished jobs: `qstat -xml` lists them, and one `qstat -j` gives their usage and their reasons.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use roxmltree::{Document, Node};

use super::capacity::Capacity;
use super::record::word;
use super::requests::{self, Requests};
use crate::config::Program;
use crate::error::{Error, Result};
use crate::job::{Ending, Job, JobId, Outcome, Part, Reason, Scheduler, TaskSet, Waiting};
use crate::source::Context;
use crate::source::values::{DateOrder, Zone, date_time, whole};
use crate::units::Bytes;

/// As many ids as fit in one argument.
const MOST_DETAILED: usize = 10_000;

pub fn active(cx: Context) -> Result<Vec<Job>> {
    if cx.query.id.is_some() && cx.locate(Program::Qstat).is_none() {
        return Ok(Vec::new());
    }
    cx.require_no_cluster("Grid Engine")?;
    // For one job its details come first: they name the owner, which spares a listing of the whole cluster.
    let of_one = cx.query.id.map(|id| Details::ask(&[id.number].into(), cx)).transpose()?;
    let owner = match (&of_one, cx.query.id) {
        (Some(details), Some(id)) => match details.get(id.number, "owner") {
            None => return Ok(Vec::new()),
            owner => owner,
        },
        _ => cx.query.user.as_deref(),
    };
    let (xml, _) = cx.output(cx.command(Program::Qstat).args(["-xml", "-r", "-u", owner.unwrap_or("*")]))?;
    let document = parse_xml(&xml)?;
    let listed = document.descendants().filter(|node| node.has_tag_name("job_list"));
    let mut jobs: Vec<_> =
        listed.filter_map(|node| Some((node, job(node, cx)?))).filter(|(_, job)| cx.query.concerns(job)).collect();

    let details = match of_one {
        Some(details) => details,
        None if cx.query.in_depth => Details::ask(&jobs.iter().filter_map(|(_, job)| job.number()).collect(), cx)?,
        None => Details::default(),
    };
    let running = |number| jobs.iter().filter(|(_, job)| job.number() == Some(number) && job.started.is_some()).count();
    let throttled: BTreeSet<u64> = details
        .0
        .keys()
        .copied()
        .filter(|&number| {
            details
                .get(number, "maximum concurrency")
                .and_then(whole)
                .is_some_and(|most: usize| most > 0 && running(number) >= most)
        })
        .collect();
    for (node, job) in &mut jobs {
        add_usage(job, &details, cx);
        if let Some(waiting) = waiting(*node, job, &details, &throttled) {
            job.set_waiting(waiting);
        }
    }
    if cx.query.in_depth {
        Capacity::mark_impossible(&mut jobs, cx);
    }
    Ok(jobs.into_iter().map(|(_, job)| job).collect())
}

pub fn parse_xml(xml: &str) -> Result<Document<'_>> {
    Document::parse(xml).map_err(|error| Error::cannot_read("the output of qstat -xml", error))
}

pub fn child<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.children().find(|child| child.has_tag_name(name))?.text()
}

pub fn hard_requests<'a>(node: Node<'a, '_>) -> Vec<(&'a str, &'a str)> {
    let requests =
        node.children().filter(|child| child.has_tag_name("hard_request") || child.has_tag_name("def_hard_request"));
    requests.filter_map(|request| Some((request.attribute("name")?, request.text()?))).collect()
}

fn job(node: Node, cx: Context) -> Option<Job> {
    let part = match child(node, "tasks") {
        None => Part::Whole,
        Some(tasks) => whole(tasks)
            .map(Part::Task)
            .or(TaskSet::parse(tasks).map(|set| Part::Tasks(set.into())))
            .unwrap_or(Part::UnknownTasks),
    };
    let mut job = Job::new(Scheduler::GridEngine, Some(JobId { number: whole(child(node, "JB_job_number")?)?, part }));
    let time = |name| date_time(child(node, name)?, DateOrder::MonthFirst, Zone::Local);
    let (queue, host) = child(node, "queue_name").and_then(|instance| instance.split_once('@')).unzip();
    let environment = child(node, "granted_pe").map_or("requested_pe", |_| "granted_pe");
    let environment =
        node.children().find(|child| child.has_tag_name(environment)).and_then(|pe| word(pe.attribute("name")?));
    job.name = child(node, "full_job_name").or(child(node, "JB_name")).map(Into::into);
    (job.user, job.host) = (child(node, "JB_owner").and_then(word), host.and_then(word));
    job.queue = queue.or(child(node, "hard_req_queue")).and_then(word);
    (job.submitted, job.started) = (time("JB_submission_time"), time("JAT_start_time"));
    job.request = Requests(Some(hard_requests(node))).for_slots(
        child(node, "slots").and_then(whole).unwrap_or(0),
        environment,
        cx.config,
    );
    job.ending = Ending::new(Outcome::Running, None);
    Some(job)
}

fn add_usage(job: &mut Job, details: &Details, cx: Context) -> Option<()> {
    let number = job.number()?;
    job.submitted = job
        .submitted
        .or_else(|| date_time(details.get(number, "submission_time")?, DateOrder::MonthFirst, Zone::Local));
    job.usage.wall = cx.now.since(job.started?);
    let usage = details.get(number, &format!("usage {}", job.task().unwrap_or(1)))?;
    let figure = |name: &str| usage.split(", ").find_map(|figure| figure.strip_prefix(name)?.strip_prefix('='));
    let size = |name| figure(name).and_then(requests::size).and_then(Bytes::nonzero);
    job.usage.cpu = figure("cpu").and_then(requests::time).map(|seconds| Duration::from_secs(seconds.0));
    job.usage.memory = size("maxrss").or(size("maxvmem"));
    job.usage.limited_memory = size("maxvmem").filter(|_| job.request.wording.limits_virtual_memory());
    Some(())
}

fn waiting(node: Node, job: &Job, details: &Details, throttled: &BTreeSet<u64>) -> Option<Waiting> {
    let (state, number) = (child(node, "state")?, job.number()?);
    let info = details.get(number, "scheduling info");
    let says = |words: &[&str]| info.is_some_and(|info| words.iter().any(|word| info.contains(word)));
    let begin =
        details.get(number, "execution_time").and_then(|time| date_time(time, DateOrder::MonthFirst, Zone::Local));
    let predecessors =
        child(node, "predecessor_jobs").or(child(node, "ad_predecessor_jobs")).map(|jobs| format!("after job {jobs}"));
    let (reason, given) = match () {
        () if state.contains('E') => (Reason::ErrorState, details.error(number).or(Some(state))),
        () if state.contains(['s', 'S', 'T']) => (Reason::Suspended, Some(state)),
        () if !state.contains(['q', 'w']) => return None,
        () if predecessors.is_some() => (Reason::Dependency, predecessors.as_deref()),
        () if state.contains('h') => (Reason::UserHold, Some(state)),
        () if throttled.contains(&number) || says(&["max_aj_instances", "task concurrency"]) => {
            (Reason::ArrayLimit, None)
        }
        () if begin.is_some() && (info.is_none() || says(&["execution time"])) => (Reason::BeginTime, None),
        () if says(&["exceeds limit", "user limitations"]) => (Reason::UsageLimit, info),
        () if says(&["offers only", "only offers", "is full", "are full", "overloaded", "exclusive resource"]) => {
            (Reason::Resources, info)
        }
        () => (Reason::Other, info),
    };
    Some(Waiting {
        reason,
        given: given.map(Into::into),
        expected_start: begin.filter(|_| reason == Reason::BeginTime),
    })
}

/// The `key: value` lines of `qstat -j`, by job.
#[derive(Default)]
struct Details(HashMap<u64, HashMap<String, String>>);

impl Details {
    fn ask(numbers: &BTreeSet<u64>, cx: Context) -> Result<Self> {
        let list: Vec<_> = numbers.iter().take(MOST_DETAILED).map(u64::to_string).collect();
        if list.is_empty() {
            return Ok(Self::default());
        }
        match cx.output(cx.command(Program::Qstat).args(["-j", &list.join(",")])) {
            Err(Error::Failed(message)) if message.contains("do not exist") => Ok(Self::default()),
            answer => Ok(Self::parse(&answer?.0)),
        }
    }

    fn parse(text: &str) -> Self {
        let job = |text: &str| {
            let mut values: HashMap<String, String> = HashMap::new();
            let mut last_key = String::new();
            for line in text.lines() {
                match line.split_once(':').filter(|_| !line.starts_with(' ')) {
                    Some((key, value)) => {
                        last_key = key.split_whitespace().collect::<Vec<_>>().join(" ");
                        values.insert(last_key.clone(), value.trim().into());
                    }
                    // A large cluster gives a line for every host: the first few say enough.
                    None => values
                        .get_mut(&last_key)
                        .filter(|value| value.len() < 200 && !line.trim().is_empty())
                        .into_iter()
                        .for_each(|value| *value += &format!("; {}", line.trim())),
                }
            }
            Some((whole(values.get("job_number")?)?, values))
        };
        Self(text.split("==============================================================").filter_map(job).collect())
    }

    fn get(&self, number: u64, key: &str) -> Option<&str> {
        self.0.get(&number)?.get(key).map(String::as_str)
    }

    /// Without the date and the process id that it begins with.
    fn error(&self, number: u64) -> Option<&str> {
        let (_, reason) = self.0.get(&number)?.iter().filter(|(key, _)| key.starts_with("error reason")).min()?;
        Some(reason.split_once("]: ").map_or(reason.as_str(), |(_, message)| message))
    }
}
