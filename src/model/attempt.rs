//! One run of a job, or its wait for one.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use super::command_line::{CommandLine, of_component};
use super::dialect::{Dialect, Terms};
use super::ending::{Ending, Outcome, SIGKILL};
use super::id::{JobId, Part};
use super::launch::Launch;
use super::output::{Cause, JobOutput};
use super::recorded_line::Clues;
use super::request::{Amount, MemoryPer, Request};
use super::resubmitter::{Resubmitter, Vocabulary};
use super::step::Step;
use super::submitter::Submitter;
use super::usage::{Bound, CPU_TOLERANCE, Usage};
use super::waiting::{Dependencies, Waiting};
use super::workflow::WorkflowStep;
use crate::clock::{self, Timestamp};
use crate::text::Text;
use crate::units::{Bytes, Joules, Seconds, ratio};

/// A peak at this share of the limit explains a kill.
const AT_MEMORY_LIMIT: f64 = 0.95;
/// SIGUSR1 and SIGUSR2.
const WARNING_SIGNALS: [i32; 2] = [10, 12];
/// A warning can come this much sooner than it was asked for.
const WARNING_SLACK: Seconds = Seconds::MINUTE;
/// For a record that does not say how long before the limit its warning was to come.
const LONGEST_USUAL_LEAD: Seconds = Seconds::MINUTE.times(6);

#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub dialect: &'static dyn Dialect,
    pub id: Option<JobId>,
    pub name: Option<Text>,
    pub user: Option<Text>,
    /// What its use is charged to.
    pub account: Option<Text>,
    pub queue: Option<Text>,
    /// The master node, as recorded: it may be fully qualified.
    pub host: Option<Text>,
    pub submitted: Option<Timestamp>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub request: Request,
    pub usage: Usage,
    pub ending: Ending,
    /// Its place in finishing order, which `history` fills in. A log's own order counts for more than its times.
    pub position: u64,
    /// Boxed, because most records of a log have none.
    pub detail: Option<Box<Detail>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detail {
    /// A number of its own, which some schedulers give to each task or component.
    pub raw_id: Option<u64>,
    /// Which attempt of its job it was, where the record says.
    pub run: Option<u32>,
    /// Its source has been searched, and has no other attempt of its job.
    pub is_only_attempt: bool,
    pub cluster: Option<Text>,
    /// Its service level.
    pub qos: Option<Text>,
    /// A command that does not name the cluster may reach another.
    pub is_elsewhere: bool,
    pub steps: Vec<Step>,
    /// The site's billing units for its allocation, times the hours that it held them.
    pub billing_hours: Option<f64>,
    /// What its nodes used while it ran.
    pub energy: Option<Joules>,
    /// Every node of a job on several, if the query asks for them.
    pub hosts: Vec<Text>,
    /// A step failed, whether or not the steps are listed.
    pub step_failed: bool,
    /// It gave up or lost part of its allocation. The request is the one that it began with.
    pub was_resized: bool,
    /// Its steps show that it ran no batch script.
    pub had_no_script: bool,
    pub output_was_lost: bool,
    pub cancelled_by: Option<Text>,
    pub dependencies: Dependencies,
    pub workflow_step: Option<Box<WorkflowStep>>,
    /// The resource and the limit that killed it, where that is not the memory request shown.
    pub other_memory_limit: Option<Box<(Text, Bytes)>>,
    /// Only reports ask for it. The tasks of an array share one.
    pub launch: Option<Arc<Launch>>,
    /// `None` until it has been looked for.
    pub output: Option<Box<JobOutput>>,
    pub waiting: Option<Box<Waiting>>,
}

static NO_DETAIL: LazyLock<Detail> = LazyLock::new(Detail::default);
static NO_LAUNCH: LazyLock<Launch> = LazyLock::new(Launch::default);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Warning {
    StepFailed,
    CpuOverAllocation,
    OutputLost,
    ErrorInLog,
}

impl Warning {
    pub fn key(self) -> &'static str {
        match self {
            Self::StepFailed => "step_failed",
            Self::CpuOverAllocation => "cpu_over_allocation",
            Self::OutputLost => "output_lost",
            Self::ErrorInLog => "error_in_log",
        }
    }
}

impl Attempt {
    pub fn new(dialect: &'static dyn Dialect, id: Option<JobId>) -> Self {
        Self {
            dialect,
            id,
            name: None,
            user: None,
            account: None,
            queue: None,
            host: None,
            submitted: None,
            started: None,
            ended: None,
            request: Request::default(),
            usage: Usage::default(),
            ending: Ending::default(),
            position: 0,
            detail: None,
        }
    }

    pub fn detail(&self) -> &Detail {
        self.detail.as_deref().unwrap_or_else(|| &NO_DETAIL)
    }

    pub fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }

    pub fn launch(&self) -> &Launch {
        self.detail().launch.as_deref().unwrap_or_else(|| &NO_LAUNCH)
    }

    pub fn set_launch(&mut self, launch: Launch) {
        self.detail_mut().launch = Some(launch.into());
    }

    pub fn cause(&self) -> Option<&Cause> {
        self.detail().output.as_ref()?.cause.as_ref()
    }

    pub fn workflow_step(&self) -> Option<&WorkflowStep> {
        self.detail.as_ref()?.workflow_step.as_deref()
    }

    /// The rule, process or function that it ran.
    pub fn step_name(&self) -> Option<&Text> {
        self.workflow_step()?.name.as_ref()
    }

    /// What its user knows it by.
    pub fn known_as(&self) -> Option<&Text> {
        self.step_name().or(self.name.as_ref())
    }

    pub fn retried_as(&self) -> Option<&JobId> {
        self.workflow_step()?.retried_as.as_ref()
    }

    pub fn submitter(&self) -> &'static dyn Submitter {
        self.dialect.submitter()
    }

    pub fn resubmitter(&self) -> &'static dyn Resubmitter {
        self.dialect.resubmitter()
    }

    pub fn vocabulary(&self) -> &'static Vocabulary {
        self.resubmitter().vocabulary()
    }

    /// `None` where it is not on record.
    pub fn command_line(&self) -> Option<CommandLine> {
        let clues = Clues { job_name: self.name.as_deref(), kept_script: self.launch().kept_script() };
        Some(self.launch().command.as_ref()?.parse(self.submitter().grammar(), clues))
    }

    /// The script's directives, and after them the command line, which beats them.
    pub fn options(&self) -> CommandLine {
        let component = if let Some(&Part::Component(offset)) = self.part() {
            offset as usize
        } else {
            0
        };
        let line = self.command_line().unwrap_or_default();
        let lists = [self.launch().directives(), &line.options].map(|list| of_component(list, component));
        CommandLine { options: lists.concat(), ..line }
    }

    /// As they were given. The scheduler's own list loses each one as it is met.
    pub fn submitted_dependencies(&self) -> Dependencies {
        let given = self.resubmitter().dependencies(&self.options());
        if given == Dependencies::default() {
            self.detail().dependencies.clone()
        } else {
            given
        }
    }

    /// A session at a terminal, which had no script.
    pub fn is_interactive(&self) -> bool {
        let marks = self.vocabulary().interactive;
        match &self.launch().command {
            Some(command) => {
                let options = self.command_line().unwrap_or_default().options;
                marks.contains(&command.program()) || options.iter().any(|option| marks.contains(&option.name.as_str()))
            }
            None => self.detail().had_no_script || self.name.as_deref().is_some_and(|name| marks.contains(&name)),
        }
    }

    /// The request, with the memory limit that counted in the end.
    pub fn enforced_request(&self) -> Request {
        let mut request = self.request.clone();
        if let Some((resource, limit)) = self.detail().other_memory_limit.as_deref() {
            request.memory = Some(*limit);
            request.syntax.memory_resource = Some(resource.clone());
            request.syntax.memory_per = MemoryPer::Job;
        }
        request
    }

    pub fn terms(&self) -> Terms {
        let terms = self.dialect.terms(&self.request.syntax);
        match self.workflow_step().map(WorkflowStep::words) {
            Some(words) => Terms { memory: words.memory.into(), time: words.time.into(), ..terms },
            None => terms,
        }
    }

    pub fn outcome(&self) -> Outcome {
        self.ending.outcome
    }

    pub fn is_active(&self) -> bool {
        self.outcome().is_active()
    }

    /// No later attempt of its job can be on record.
    pub fn is_surely_last(&self) -> bool {
        (self.outcome() == Outcome::Success && self.dialect.success_is_final()) || self.detail().is_only_attempt
    }

    pub fn number(&self) -> Option<u64> {
        self.id.as_ref().map(|id| id.number)
    }

    pub fn part(&self) -> Option<&Part> {
        self.id.as_ref().map(|id| &id.part)
    }

    pub fn task(&self) -> Option<u32> {
        self.id.as_ref().and_then(JobId::task)
    }

    pub fn is_array(&self) -> bool {
        self.id.as_ref().is_some_and(JobId::is_array)
    }

    /// The id, unless it fails to tell this job from others.
    pub fn exact_id(&self) -> Option<&JobId> {
        self.id.as_ref().filter(|id| id.part != Part::UnknownTasks)
    }

    /// How many jobs or tasks this record stands for, if it says.
    pub fn count(&self) -> Option<u64> {
        match self.part() {
            Some(Part::Tasks(tasks)) => Some(tasks.count()),
            // A task that ran has a record of its own, even if its number is lost.
            Some(Part::UnknownTasks) if self.usage.wall.is_none() => None,
            _ => Some(1),
        }
    }

    /// Takes out of a shared record the tasks that have their own. Returns whether it still stands for any.
    pub fn drop_tasks(&mut self, own: &BTreeSet<u32>) -> bool {
        let Some(JobId { part: Part::Tasks(tasks), .. }) = &mut self.id else { return true };
        **tasks = tasks.without(own);
        !tasks.is_empty()
    }

    pub fn short_host(&self) -> Option<&str> {
        self.host.as_deref().map(short_name)
    }

    /// By their short names.
    pub fn all_hosts(&self) -> BTreeSet<&str> {
        let of_steps = self.detail().steps.iter().flat_map(|step| &step.host);
        self.host
            .iter()
            .chain(&self.detail().hosts)
            .chain(of_steps)
            .map(|host| short_name(host))
            .collect()
    }

    pub fn has_gpus(&self) -> bool {
        self.request.gpus.is_some_and(|gpus| gpus > 0)
    }

    /// Also where only the queue's name suggests it: a site need not record its GPUs.
    pub fn may_have_gpus(&self) -> bool {
        let names_gpus = |queue: &Text| queue.as_bytes().windows(3).any(|part| part.eq_ignore_ascii_case(b"gpu"));
        self.has_gpus() || self.queue.as_ref().is_some_and(names_gpus)
    }

    /// The cluster that a command must name to act on this job.
    pub fn other_cluster(&self) -> Option<&str> {
        if self.detail().is_elsewhere { self.detail().cluster.as_deref() } else { None }
    }

    pub fn spans_nodes(&self) -> bool {
        self.request.parallel || self.request.nodes.is_some_and(|nodes| nodes > 1)
    }

    /// The best guess at when it ended, for putting attempts in order.
    pub fn finished_at(&self) -> Option<Timestamp> {
        let from_start = || Some(self.started?.plus(self.usage.wall.unwrap_or_default()));
        self.ended.or_else(from_start).or(self.submitted)
    }

    pub fn wait(&self) -> Option<Seconds> {
        self.started?.since(self.submitted?)
    }

    /// As `wait`, and so far for a job that is still in the queue.
    pub fn wait_until(&self, now: Timestamp) -> Option<Seconds> {
        if self.started.is_none() && self.is_active() {
            now.since(self.submitted?)
        } else {
            self.wait()
        }
    }

    /// False where the duration is unknown.
    pub fn ran_at_least(&self, time: Seconds) -> bool {
        self.usage.wall.is_some_and(|wall| wall >= time)
    }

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

    pub fn share_of_memory_limit(&self) -> Option<f64> {
        // An upper bound is no evidence that the limit was reached, unless the job was also killed outright.
        if self.usage.memory_bound == Some(Bound::AtMost) && !self.shows_sigkill() {
            return None;
        }
        // Across nodes, the figure that the limit applies to is only ever an upper bound.
        let peak = if self.spans_nodes() { self.usage.memory } else { self.memory_needed() };
        peak?.share_of(self.request.memory?)
    }

    /// Turns a kill of unknown cause into a likely one, when the figures show a limit reached.
    pub fn infer_limit(&mut self) {
        let was_killed = self.outcome() == Outcome::Killed;
        // A script can outlive a program that was killed, and then fail by itself.
        let failed_after_a_kill = self.outcome() == Outcome::Error && self.shows_sigkill();
        if (was_killed && self.time_efficiency().is_some_and(|share| share >= 1.0))
            || self.warning_that_ended_it().is_some()
        {
            self.ending = self.ending.likely(Outcome::Timeout);
        } else if (was_killed || failed_after_a_kill)
            && self.share_of_memory_limit().is_some_and(|share| share >= AT_MEMORY_LIMIT)
        {
            self.ending = self.ending.likely(Outcome::OutOfMemory);
        }
    }

    /// The signal that a scheduler sends just before the time limit, if the job then died of it.
    pub fn warning_that_ended_it(&self) -> Option<i32> {
        if !matches!(self.outcome(), Outcome::Error | Outcome::Killed) && !self.ending.likely {
            return None;
        }
        let signal = self.ending.signal().or(self.dialect.possible_signal(self.ending))?;
        let syntax = &self.request.syntax;
        let soft_limits = syntax.other_limits.iter().filter_map(|(_, limit)| match limit {
            Amount::Time(time) => Some(*time),
            Amount::Memory(_) => None,
        });
        let limit = soft_limits.chain(self.request.time).min()?;
        let lead = match syntax.warning {
            Some((asked_for, lead)) => (i32::from(asked_for) == signal).then_some(u64::from(lead) + WARNING_SLACK.0),
            None => WARNING_SIGNALS.contains(&signal).then_some(LONGEST_USUAL_LEAD.0.min(limit.0 / 4)),
        };
        self.ran_at_least(limit.minus(Seconds(lead?))).then_some(signal)
    }

    fn shows_sigkill(&self) -> bool {
        let mut steps = self.detail().steps.iter();
        self.ending.signal().or(self.dialect.possible_signal(self.ending)) == Some(SIGKILL)
            || steps.any(|step| step.ending.signal() == Some(SIGKILL))
    }

    /// For an attempt whose times were read as local ones.
    pub fn settle_repeated_hour(&mut self) {
        clock::settle_repeated_hour(self.submitted, &mut self.started, &mut self.ended, self.usage.wall);
    }

    pub fn set_waiting(&mut self, waiting: Waiting) {
        let outcome = if waiting.reason.blocks() { Outcome::Held } else { Outcome::Pending };
        self.ending = Ending::new(outcome, None);
        self.detail_mut().waiting = Some(waiting.into());
    }

    pub fn has(&self, warning: Warning) -> bool {
        match warning {
            Warning::StepFailed => self.outcome() == Outcome::Success && self.detail().step_failed,
            Warning::OutputLost => self.detail().output_was_lost,
            Warning::ErrorInLog => self.outcome() == Outcome::Success && self.cause().is_some(),
            Warning::CpuOverAllocation => {
                // The wall clock is rounded down, which alone lifts a job of a few seconds above 100%.
                let rounding = self.usage.wall.map_or(1.0, |wall| 1.0 + 1.0 / wall.0.max(1) as f64);
                self.cpu_efficiency().is_some_and(|share| share > CPU_TOLERANCE.max(rounding))
            }
        }
    }

    /// It failed, or likely failed though it exited with 0.
    pub fn went_wrong(&self) -> bool {
        self.outcome().is_failure() || self.has(Warning::StepFailed) || self.has(Warning::ErrorInLog)
    }

    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        [Warning::StepFailed, Warning::CpuOverAllocation, Warning::OutputLost, Warning::ErrorInLog]
            .into_iter()
            .filter(|&warning| self.has(warning))
    }
}

fn short_name(host: &str) -> &str {
    let is_address = host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_address { host } else { host.split('.').next().unwrap_or(host) }
}
