//! The text of `qacct -j`, in every dialect: a rule of `=`, then a key and a value a line.

use std::collections::HashMap;

use super::record::{Record, word};
use crate::error::Result;
use crate::job::{Job, JobId, Outcome, Step};
use crate::query::Fact;
use crate::source::damage::{CUT_OFF, Damage, Place, quoted};
use crate::source::lines::Line;
use crate::source::log::entry::Entry;
use crate::source::log::fold::{Fragments, add_tasks, as_step};
use crate::source::selection::Repeats;
use crate::source::values::{DateOrder, Zone, date_time, seconds, size, whole};
use crate::source::{Context, Parsed};
use crate::text::Text;
use crate::units::{Bytes, Seconds};

const KEYS: [&str; 24] = [
    "qname",
    "hostname",
    "owner",
    "jobname",
    "jobnumber",
    "taskid",
    "pe_taskid",
    "cwd",
    "qsub_time",
    "start_time",
    "end_time",
    "granted_pe",
    "slots",
    "failed",
    "deleted_by",
    "exit_status",
    "ru_wallclock",
    "ru_maxrss",
    "cpu",
    "maxvmem",
    "maxrss",
    "arid",
    "category",
    "hard_resources",
];

pub struct Reader<'a> {
    cx: Context<'a>,
    values: [Option<Text>; KEYS.len()],
    first_line: u64,
    /// The key of the last line, if that had no newline.
    unended: Option<&'static str>,
    jobs: Vec<Job>,
    fragments: Fragments,
    damage: Damage,
    is_recognised: bool,
    lacks_requests: bool,
    /// Some dialects print a parallel task as if it were a job.
    marks_tasks: bool,
}

impl<'a> Reader<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self {
            cx,
            values: Default::default(),
            first_line: 0,
            unended: None,
            jobs: Vec::new(),
            fragments: Fragments::default(),
            damage: Damage::default(),
            is_recognised: false,
            lacks_requests: false,
            marks_tasks: false,
        }
    }

    /// Whether the line can only be from `qacct -j`.
    pub fn recognises(line: &str) -> bool {
        split(line).is_some_and(|(index, value)| KEYS[index] == "jobnumber" && whole::<u64>(value).is_some())
    }

    /// Returns whether the line was surely part of a record.
    pub fn line(&mut self, line: Line) -> bool {
        let text = String::from_utf8_lossy(line.bytes);
        let Some((index, value)) = split(&text) else {
            if text.contains("==========") {
                self.end_record();
            }
            return false;
        };
        if KEYS[index] == "qname" || self.values[index].is_some() {
            self.end_record();
        }
        if self.values.iter().all(Option::is_none) {
            self.first_line = line.number;
        }
        self.values[index] = Some(value.into());
        self.unended = (!line.is_ended).then_some(KEYS[index]);
        self.get("qname").is_some()
    }

    pub fn finish(mut self, source: &str) -> Result<Parsed> {
        self.end_record();
        if self.is_recognised {
            self.cx.require_no_cluster(source)?;
        }
        if self.lacks_requests {
            let remedy = "read the accounting file itself with --file $SGE_ROOT/$SGE_CELL/common/accounting";
            let is_request = |fact| matches!(fact, Fact::Gpus | Fact::Highmem);
            self.cx.require(source, |fact| {
                is_request(fact).then(|| format!("the category field, with the jobs' requests; {remedy}"))
            })?;
            self.cx
                .console
                .hint(format_args!("{source} does not give what the jobs asked for (TIME REQ, MEM R, GPU); {remedy}"));
        }
        let mut jobs = if self.marks_tasks { self.jobs } else { fold_unmarked_tasks(self.jobs) };
        let mut repeats = Repeats::default();
        jobs.retain(|job| repeats.is_new(job));
        jobs.iter_mut().for_each(|job| self.fragments.complete(job));
        Ok(Parsed { jobs, damage: self.damage, is_recognised: self.is_recognised })
    }

    fn end_record(&mut self) {
        // A line or two of prose can begin with a key, such as "failed".
        let is_prose =
            self.values.iter().flatten().count() < 3 && self.get("jobnumber").is_none() && self.get("qname").is_none();
        if !is_prose {
            match self.entry() {
                Ok(entry) => {
                    self.is_recognised = true;
                    self.lacks_requests |= self.get("category").or(self.get("hard_resources")).is_none();
                    self.marks_tasks |= self.get("pe_taskid").is_some();
                    match entry {
                        Entry::Job(job) if self.cx.query.concerns(&job) => self.jobs.push(job),
                        Entry::Task(ref task, _) if self.cx.query.concerns(task) => self.fragments.learn(vec![entry]),
                        _ => {}
                    }
                }
                Err(cause) => self.damage.add(Place::Line(self.first_line), cause),
            }
        }
        self.values = Default::default();
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.values[KEYS.iter().position(|known| *known == key)?].as_deref()
    }

    fn read<T>(&self, key: &str, parse: impl Fn(&str) -> Option<T>) -> std::result::Result<T, String> {
        let value = self.get(key).ok_or_else(|| format!("{CUT_OFF}, or lacks its {key} line"))?;
        parse(value).ok_or_else(|| format!("{key} is {}", quoted(value)))
    }

    fn entry(&self) -> std::result::Result<Entry, String> {
        if matches!(self.unended, Some("maxvmem" | "maxrss")) {
            return Err(CUT_OFF.into());
        }
        let time = |key| {
            self.read(key, |text| {
                if text == "-/-" { Some(None) } else { date_time(text, DateOrder::MonthFirst, Zone::Local).map(Some) }
            })
        };
        let duration = |key| self.read(key, |text| seconds(text.trim_end_matches('s')));
        let bytes = |key| self.get(key).and_then(|text| size(text, Bytes::BYTE));
        let code = |text: &str| text.split([' ', ':']).next()?.parse::<i32>().ok();
        let hard_resources = self.get("hard_resources").map(|list| format!("-l {list}"));
        let record = Record {
            number: self.read("jobnumber", |text| whole(text))?,
            task: self.read("taskid", |text| whole(text).or((text == "undefined").then_some(0)))?,
            name: self.get("jobname").map(Text::new),
            owner: self.read("owner", |text| Some(word(text)))?,
            queue: self.get("qname").and_then(word),
            host: self.get("hostname").and_then(word),
            submitted: time("qsub_time")?.filter(|time| time.unix() > 0),
            started: time("start_time")?.filter(|time| time.unix() > 0),
            ended: time("end_time")?.filter(|time| time.unix() > 0),
            failed: self.read("failed", |text| code(text)?.try_into().ok())?,
            exit_status: self.read("exit_status", code)?,
            wall: Some(duration("ru_wallclock")?),
            cpu: Some(duration("cpu")?),
            // Always a count of KiB, even where Son of Grid Engine prints it as if it were bytes.
            ru_maxrss: bytes("ru_maxrss").map(|count| Bytes::KIB.times(count.0)),
            maxrss: bytes("maxrss"),
            maxvmem: Some(self.read("maxvmem", |text| size(text, Bytes::BYTE))?),
            slots: self.read("slots", |text| whole(text))?,
            environment: self.get("granted_pe").and_then(word),
            category: self.get("category").or(hard_resources.as_deref()),
            parallel_task: self.get("pe_taskid").and_then(word),
            deleted_by: self.get("deleted_by").and_then(word),
            cwd: self.get("cwd").filter(|cwd| cwd.starts_with('/')),
        };
        match record.into_entry(self.cx.config) {
            // `h_vmem=4G` without its last letter.
            Entry::Job(job)
                if self.unended.is_some() && job.request.memory.is_some_and(|memory| memory < Bytes::MIB) =>
            {
                Err(CUT_OFF.into())
            }
            entry => Ok(entry),
        }
    }
}

fn split(line: &str) -> Option<(usize, &str)> {
    let (key, value) = line.trim_start_matches(['>', '"', ' ', '\t', '\u{a0}']).split_once(char::is_whitespace)?;
    let value = if line.starts_with('"') { value.trim_end_matches('"') } else { value.trim_end_matches(',') };
    Some((KEYS.iter().position(|known| known.eq_ignore_ascii_case(key))?, value.trim()))
}

/// Where nothing marks a parallel task, it shows by lying within a later record of the same job.
fn fold_unmarked_tasks(records: Vec<Job>) -> Vec<Job> {
    let mut jobs: Vec<(Job, Vec<Step>)> = Vec::new();
    let mut masters: HashMap<JobId, usize> = HashMap::new();
    for record in records.into_iter().rev() {
        let Some(id) = record.id.clone().filter(|_| record.request.wording.layout.is_some()) else {
            jobs.push((record, Vec::new()));
            continue;
        };
        let holds = |master: &Job| {
            let lies_within = master.started.is_some()
                && record.submitted >= master.started
                && record.ended <= master.ended.map(|end| end.plus(Seconds::MINUTE));
            lies_within && record.outcome() != Outcome::Requeued && record != *master
        };
        match masters.get(&id).map(|&index| &mut jobs[index]).filter(|(master, _)| holds(master)) {
            Some((_, tasks)) => tasks.push(as_step(&record, format!("task {}", tasks.len() + 1).into())),
            None => {
                masters.insert(id, jobs.len());
                jobs.push((record, Vec::new()));
            }
        }
    }
    let complete = |(mut job, tasks)| {
        add_tasks(&mut job, tasks);
        job
    };
    jobs.into_iter().rev().map(complete).collect()
}
