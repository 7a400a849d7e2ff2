//! What `scontrol show job` prints: `Key=value` words, on many lines or on one.

use std::collections::BTreeMap;

use super::printouts::Printouts;
use crate::error::Result;
use crate::input::Context;
use crate::input::damage::{CUT_OFF, Place, quoted};
use crate::input::lines::{Line, without_colour, without_comment_mark, without_padding};
use crate::model::{Attempt, Launch, RecordedLine};
use crate::scheduler::slurm::field::{Column, Field};
use crate::scheduler::slurm::row::Row;
use crate::scheduler::slurm::value::{self, RowId};
use crate::scheduler::slurm::{record, submit_line, usage};
use crate::scheduler::traits::{Parsed, Reader};

/// Those that mean what a field of sacct does.
const KEYS: [(&str, Field); 28] = [
    ("JobId", Field::JobIdRaw),
    ("JobName", Field::JobName),
    ("Name", Field::JobName),
    ("Account", Field::Account),
    ("JobState", Field::State),
    ("Reason", Field::Reason),
    ("Dependency", Field::Dependency),
    ("ExitCode", Field::ExitCode),
    ("DerivedExitCode", Field::DerivedExitCode),
    ("RunTime", Field::Elapsed),
    ("TimeLimit", Field::Timelimit),
    ("SubmitTime", Field::Submit),
    ("StartTime", Field::Start),
    ("EndTime", Field::End),
    ("Partition", Field::Partition),
    ("NodeList", Field::NodeList),
    ("NumNodes", Field::Nodes),
    ("NumCPUs", Field::AllocCpus),
    ("TRES", Field::AllocTres),
    ("AllocTRES", Field::AllocTres),
    ("ReqTRES", Field::ReqTres),
    ("Features", Field::Constraints),
    ("Comment", Field::Comment),
    ("QOS", Field::Qos),
    ("SubmitLine", Field::SubmitLine),
    ("WorkDir", Field::WorkDir),
    ("StdOut", Field::StdOut),
    ("StdErr", Field::StdErr),
];
/// A user's text, which is last on its line and can hold anything.
const FREE_TEXT: [&str; 8] = ["JobName", "Name", "Comment", "Command", "SubmitLine", "WorkDir", "StdOut", "StdErr"];
/// No record has more.
const MOST_KEYS: usize = 500;

pub struct Scontrol<'a> {
    cx: Context<'a>,
    values: BTreeMap<String, String>,
    start: Place,
    printouts: Printouts,
}

fn bare(line: &str) -> &str {
    without_padding(without_comment_mark(line))
}

/// The key that a word begins with.
fn key_of(word: &str) -> Option<&str> {
    let length = word.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !b"_/:".contains(&byte))?;
    (word.starts_with(|c: char| c.is_ascii_uppercase()) && word[length..].starts_with('=')).then(|| &word[..length])
}

impl Reader for Scontrol<'_> {
    fn claims(&self, line: Line) -> bool {
        key_of(bare(&without_colour(line.text)))
            .is_some_and(|key| matches!(key, "JobId" | "JobState") || !self.values.is_empty())
    }

    fn line(&mut self, line: Line) {
        if !self.claims(line) {
            return;
        }
        let text = bare(&without_colour(line.text)).replace('\u{a0}', " ");
        let is_one_line = text.contains(" UserId=");
        let mut last: Option<&str> = None;
        for word in text.split(' ') {
            let is_in_free_text = !is_one_line && last.is_some_and(|key| FREE_TEXT.contains(&key));
            match (if is_in_free_text { None } else { key_of(word) }, last) {
                (Some(key), _) => {
                    self.add(key, &word[key.len() + 1..], line.place);
                    last = Some(key);
                }
                (None, Some(key)) => self.values.entry(key.into()).or_default().extend([" ", word]),
                (None, None) => {}
            }
        }
        // A value that the file ends in may be only the start of one.
        let is_whole = |value: &str| value.contains("node=") || value.ends_with(":*");
        if !line.is_ended()
            && let Some(key) = last
            && !self.get(key).is_some_and(is_whole)
            && !FREE_TEXT.contains(&key)
        {
            self.values.remove(key);
        }
    }

    fn held(&self) -> usize {
        self.printouts.count()
    }

    fn finish(mut self: Box<Self>, source: &str) -> Result<Parsed> {
        self.end_record();
        if self.printouts.count() > 0 {
            self.cx.refuse_cluster(source)?;
        }
        Ok(self.printouts.finish("scontrol's output does not show what a job used", self.cx.console))
    }
}

impl<'a> Scontrol<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self {
            cx,
            values: BTreeMap::new(),
            start: Place::Line(1),
            printouts: Printouts::default(),
        }
    }

    fn add(&mut self, key: &str, value: &str, place: Place) {
        if key == "JobId" || (key == "JobState" && self.get(key).is_some()) {
            self.end_record();
        }
        if self.values.is_empty() {
            self.start = place;
        }
        if self.values.len() < MOST_KEYS {
            self.values.entry(key.into()).or_insert_with(|| value.into());
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.values
            .get(key)
            .map(|value| value.trim())
            .filter(|value| !value.is_empty() && *value != "(null)")
    }

    fn end_record(&mut self) {
        // The controller's log has lines that begin with `JobId=` too.
        if self.get("JobState").or(self.get("UserId")).is_some() {
            self.printouts.add(self.start, self.attempt());
        }
        self.values.clear();
    }

    fn attempt(&self) -> std::result::Result<Option<Attempt>, String> {
        let row = self.row()?;
        let id = self
            .id()
            .map(|id| RowId::parse(&id).ok_or(format!("JobId is {}", quoted(&id))))
            .transpose()?;
        let Some(mut attempt) = record::attempt(&row, id.map(|id| id.job), self.cx.config) else {
            return Ok(None);
        };
        if attempt.host.is_some()
            && let Some(host) = self.get("BatchHost")
        {
            attempt.host = Some(host.into());
        }
        let launch = submit_line::launch(&row);
        let of_script = || Some(RecordedLine::without_quotes(format!("sbatch {}", self.get("Command")?)));
        attempt.set_launch(Launch { command: launch.command.or_else(of_script), ..launch });
        usage::add_steps(&mut attempt);
        Ok(Some(attempt))
    }

    /// As sacct writes it.
    fn id(&self) -> Option<String> {
        let both = |one, other| self.get(one).zip(self.get(other));
        Some(match (both("ArrayJobId", "ArrayTaskId"), both("HetJobId", "HetJobOffset")) {
            (Some((array, tasks)), _) if tasks.contains(['-', ',', '%']) => format!("{array}_[{tasks}]"),
            (Some((array, task)), _) => format!("{array}_{task}"),
            (_, Some((leader, offset))) => format!("{leader}+{offset}"),
            _ => self.get("JobId")?.into(),
        })
    }

    fn row(&self) -> std::result::Result<Row, String> {
        let mut row = Row::default();
        row.has_whole_statuses = true;
        for (key, field) in KEYS {
            let Some(value) = self.get(key) else { continue };
            let kind = Column::of(field).kind;
            if kind.is_checked() && !value::is_sound(kind, value) {
                return Err(format!("{key} is {}", quoted(value)));
            }
            row.set(field, value);
        }
        let state = row.state().ok_or(format!("{CUT_OFF}, or lacks its JobState"))?;
        // Until a job ends, its end is only when its time will run out.
        if state.outcome.is_some_and(|outcome| outcome.is_active()) {
            row.edit(Field::End, |_| "Unknown".into());
        }
        if self.values.contains_key("NodeList") {
            row.set(Field::NodeList, "None assigned");
        }
        if let Some((user, uid)) = self.get("UserId").map(|owner| owner.split_once('(').unwrap_or((owner, ""))) {
            row.set(Field::User, user);
            row.set(Field::Uid, uid.trim_end_matches(')'));
        }
        let per_core = self.get("MinMemoryCPU").map(|size| format!("{size}c"));
        row.set_figure(Field::ReqMem, per_core.or(self.get("MinMemoryNode").map(|size| format!("{size}n"))));
        // TRES has GPUs only where the site has added them.
        if let Some(list) =
            self.get("TresPerJob")
                .or(if row.count(Field::Nodes) == Some(1) { self.get("TresPerNode") } else { None })
        {
            row.set(Field::Gres, &list.replace("gres/", "").replace("gres:", "").replace('=', ":"));
        }
        Ok(row)
    }
}
