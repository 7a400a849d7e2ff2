//! A job as PBS describes it everywhere: a list of named attributes.

use std::borrow::Cow;

use super::{endings, resources};
use crate::clock::Timestamp;
use crate::config::Config;
use crate::job::{Job, JobId, Part, Scheduler, TaskSet, Usage};
use crate::source::values::{DateOrder, Zone, date_time, epoch, span, whole};
use crate::text::Text;
use crate::units::Seconds;

/// Attributes that Torque never has.
const ONLY_OPENPBS: [&str; 8] = [
    "stime",
    "exec_vnode",
    "run_count",
    "project",
    "Resource_List.select",
    "obittime",
    "history_timestamp",
    "eligible_time",
];

#[derive(Default)]
pub struct Attributes<'a>(pub Vec<(Cow<'a, str>, Cow<'a, str>)>);

/// `123.server`, `123[4].server`, old Torque's `123-4.server`, or an array's parent, `123[].server`.
pub fn parse_id(text: &str) -> Option<JobId> {
    let id = text.trim().split(['.', '@']).next()?;
    let (number, task) = id
        .strip_suffix(']')
        .unwrap_or(id)
        .split_once(['[', '-'])
        .map_or((id, None), |(number, task)| (number, Some(task)));
    let part = match task {
        None => Part::Whole,
        Some("") => Part::UnknownTasks,
        Some(task) => Part::Task(whole(task)?),
    };
    Some(JobId { number: whole(number)?, part })
}

impl Attributes<'_> {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .map(|(_, value)| value.trim())
            .filter(|value| !value.is_empty())
    }

    pub fn first(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.get(key))
    }

    /// Logs give seconds since 1970, and qstat a date in its own time zone.
    pub fn time(&self, keys: &[&str], zone: Zone) -> Option<Timestamp> {
        let text = self.first(keys)?;
        whole(text).map_or_else(|| date_time(text, DateOrder::MonthFirst, zone), epoch)
    }

    pub fn exit_status(&self) -> Option<i32> {
        self.get("Exit_status")?.parse().ok()
    }

    /// The two families give the same exit codes different meanings, and one file can hold both.
    fn scheduler(&self) -> Scheduler {
        let is_openpbs = self.first(&ONLY_OPENPBS).is_some()
            || matches!(self.get("job_state"), Some("F" | "X" | "B"))
            || self.exit_status().is_some_and(|status| status < -13);
        if is_openpbs { Scheduler::OpenPbs } else { Scheduler::Torque }
    }

    pub fn to_job(&self, mut id: JobId, zone: Zone, config: &Config) -> Job {
        if id.part == Part::UnknownTasks
            && let Some(tasks) = self.first(&["array_indices_remaining", "job_array_request"]).and_then(TaskSet::parse)
        {
            id.part = Part::Tasks(tasks.into());
        }
        let mut job = Job::new(self.scheduler(), Some(id));
        job.name = self.first(&["jobname", "Job_Name"]).map(Text::new);
        job.user = self
            .first(&["user", "Job_Owner", "owner", "euser"])
            .and_then(|owner| owner.split('@').next())
            .map(Text::new);
        job.queue = self.get("queue").map(Text::new);
        job.host = self.get("exec_host").and_then(|hosts| hosts.split(['/', '+']).next()).map(Text::new);
        job.submitted = self.time(&["ctime", "qtime"], zone);
        job.started = self.time(&["start", "start_time", "stime"], zone);
        job.request = resources::request(self, job.scheduler, config);
        let wall = self.get("resources_used.walltime").and_then(span).map(Seconds::from);
        if job.started.is_some() || wall > Some(Seconds(0)) {
            let memory = |key| self.get(key).and_then(resources::size);
            let limited_memory = memory("resources_used.vmem").filter(|_| job.request.wording.limits_virtual_memory());
            // PBS does not see ranks that were started through ssh.
            let is_gathered = |cpu: &std::time::Duration| !cpu.is_zero() || !job.spans_nodes();
            job.usage = Usage {
                wall,
                cpu: self.get("resources_used.cput").and_then(span).filter(is_gathered),
                memory: memory("resources_used.mem"),
                limited_memory,
                ..Usage::default()
            };
        }
        match self.get("job_state") {
            Some("C" | "F" | "X") | None => {
                job.ended = self.time(&["end", "comp_time", "obittime", "history_timestamp", "mtime"], zone);
                job.usage.wall = job.usage.wall.or_else(|| job.ended?.since(job.started?));
                endings::judge(&mut job, self);
            }
            Some(state) => endings::describe_unfinished(&mut job, state, self, zone),
        }
        let paths = ["Error_Path", "Output_Path"].into_iter().filter_map(|key| self.get(key));
        for path in paths.map(|path| path.split_once(':').map_or(path, |(_, path)| path)) {
            let path = job.task().map_or(path.into(), |task| path.replace("^array_index^", &task.to_string()));
            job.detail_mut().logs.push(path);
        }
        job
    }
}
