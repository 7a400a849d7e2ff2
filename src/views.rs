//! Each view: which jobs it takes from the source, what it concludes, and how that is written.

use std::collections::VecDeque;
use std::io::{self, Write};

use crate::cli::{Args, Format, View};
use crate::error::{Error, Result};
use crate::job::{Job, Outcome, Warning};
use crate::query::{Phase, Query};
use crate::render::delimited::{self, Cells};
use crate::render::table::Table;
use crate::render::wording::footnotes::Footnotes;
use crate::render::wording::{directives, endings};
use crate::render::{self, Column, Look, json};
use crate::report::active;
use crate::report::findings::Explanation;
use crate::report::summary::Summariser;
use crate::report::tally::Group;
use crate::source::{Context, Found, Source, job_log};
use crate::text::counted;

pub const NO_TASKS: &str = "none";

pub struct Views<'a> {
    pub args: &'a Args,
    pub source: Source,
    pub cx: Context<'a>,
    pub look: Look<'a>,
    /// The width that tables must fit.
    pub fit: Option<usize>,
    pub is_terminal: bool,
}

impl Views<'_> {
    pub fn show(&self, out: &mut dyn Write) -> Result<()> {
        match self.args.view {
            View::List => self.list(out),
            View::Summary => self.write_groups(&self.groups()?, out).map_err(Error::Output),
            View::FailedTasks => self.failed_tasks(out),
            View::Active => self.write_active(self.collect()?, out).map_err(Error::Output),
            View::Explain => self.write_explanations(self.collect()?, out).map_err(Error::Output),
            View::Report => self.write_report(self.collect()?, out).map_err(Error::Output),
        }
    }

    /// Gives `take` each job that was asked for, and notes what the user might otherwise miss.
    fn each(&self, mut take: impl FnMut(Job) -> io::Result<()>) -> Result<()> {
        let mut sink = |job| take(job).map_err(Error::Output);
        let found = match self.cx.query.limit.filter(|_| self.args.announces_limit()) {
            None => self.source.select(self.cx, &mut sink)?,
            Some(limit) => {
                // One more than is shown tells whether there are more.
                let (query, mut jobs) = (Query { limit: Some(limit + 1), ..self.cx.query.clone() }, VecDeque::new());
                let found = self.source.select(Context { query: &query, ..self.cx }, &mut |job| {
                    jobs.push_back(job);
                    Ok(())
                })?;
                if jobs.len() > limit {
                    jobs.pop_front();
                    self.cx
                        .console
                        .hint(format_args!("only the last {limit} jobs are shown; -a shows all, and -n N more"));
                }
                jobs.into_iter().try_for_each(sink)?;
                found
            }
        };
        self.note_absence(&found);
        Ok(())
    }

    fn note_absence(&self, found: &Found) {
        let (query, console) = (self.cx.query, self.cx.console);
        let whose = query.user.as_ref().map_or(String::new(), |user| format!(" for user {user}"));
        let is_filtered =
            query.is_selective() || query.id.is_some() || query.begin.is_some() || query.succeeded.is_some();
        match (query.id, found.unfinished.first()) {
            (Some(id), Some(job)) if query.phase == Phase::Finished => {
                console.warn(format_args!(
                    "job {id} has not finished: it is {}; `jobstats {id}` says more",
                    endings::label(job.outcome())
                ));
            }
            _ if found.count > 0 => {}
            (Some(id), None) if query.phase == Phase::Active => {
                console.hint(format_args!("job {id} has finished; `jobstats {id}` says how"))
            }
            _ if is_filtered => console.hint(format_args!("no jobs{whose} match")),
            _ if query.phase == Phase::Active => console.hint(format_args!("no jobs are running or waiting{whose}")),
            _ if query.ended_after.is_some() => console
                .hint(format_args!("no jobs finished{whose} in the last 30 days; -a or -b DATE looks further back")),
            _ => console.hint(format_args!("no jobs have finished{whose}; --active shows unfinished ones")),
        }
    }

    fn collect(&self) -> Result<Vec<Job>> {
        let mut jobs = Vec::new();
        self.each(|job| {
            jobs.push(job);
            Ok(())
        })?;
        self.cx.console.end_progress();
        Ok(jobs)
    }

    fn has_user_column(&self) -> bool {
        self.args.all_users || (self.cx.query.user.is_none() && self.cx.query.id.is_none())
    }

    /// Exports are written as the jobs come, so they take no memory however long they are.
    fn list(&self, out: &mut dyn Write) -> Result<()> {
        let (args, console) = (self.args, self.cx.console);
        let columns = Column::choose(args.columns.as_ref(), self.has_user_column(), args.compact);
        let make_way = || self.is_terminal.then(|| console.end_progress());
        match args.format {
            Format::Json => {
                let (jobs, mut array) = (json::Jobs::new(false), json::Array::new(out));
                self.each(|job| {
                    make_way();
                    array.push(&jobs.object(&job))
                })?;
                array.finish()
            }
            Format::Delimited(delimiter) => {
                let cells = if args.raw { Cells::raw(false, args.compact) } else { Cells::Table(columns) };
                let mut writer = delimited::Writer::new(cells, delimiter, self.look, out);
                self.each(|job| {
                    make_way();
                    writer.push(&job)
                })?;
                writer.finish()
            }
            Format::Text => {
                let (mut table, mut footnotes) = (Table::new(columns, self.look), Footnotes::default());
                self.each(|job| {
                    table.push(&job);
                    footnotes.add(&job);
                    Ok(())
                })?;
                make_way();
                footnotes.lines(self.cx.config, self.fit).into_iter().for_each(|line| console.explain(line));
                table.write(self.cx.query, self.fit, out)
            }
        }
        .map_err(Error::Output)
    }

    fn write_active(&self, jobs: Vec<Job>, out: &mut dyn Write) -> io::Result<()> {
        let (args, mut rows) = (self.args, active::fold(jobs));
        rows.truncate(args.last.filter(|_| !args.all).unwrap_or(usize::MAX));
        match args.format {
            Format::Text => render::active::write(&rows, self.cx.query, self.fit, self.look, out),
            Format::Json => {
                let jobs = json::Jobs::new(true);
                json::Array::write_all(out, rows.iter().map(|job| jobs.object(job)))
            }
            Format::Delimited(delimiter) => {
                let cells = if args.raw {
                    Cells::raw(true, args.compact)
                } else {
                    Cells::Table(render::active::exported_columns(self.has_user_column(), args.compact))
                };
                let mut writer = delimited::Writer::new(cells, delimiter, self.look, out);
                rows.iter().try_for_each(|job| writer.push(job))?;
                writer.finish()
            }
        }
    }

    fn write_report(&self, jobs: Vec<Job>, out: &mut dyn Write) -> io::Result<()> {
        let is_one_task = self.cx.query.id.and_then(|id| id.tasks).is_some_and(|tasks| tasks.count() == 1)
            || jobs.iter().all(|job| job.detail().raw_id == self.cx.query.id.map(|id| id.number));
        if is_one_task || !jobs.iter().any(Job::is_array) {
            self.write_explanations(jobs, out)
        } else if jobs.iter().all(|job| job.outcome().is_active()) {
            self.write_active(jobs, out)
        } else {
            self.write_groups(&summarise(jobs), out)
        }
    }

    fn write_explanations(&self, jobs: Vec<Job>, out: &mut dyn Write) -> io::Result<()> {
        let went_wrong = |job: &Job| job.outcome().is_failure() || job.has(Warning::StepFailed);
        let reports = Explanation::of_each(jobs, |job| went_wrong(job).then(|| job_log::tail(job))?);
        if self.args.format == Format::Json {
            return json::Array::write_all(out, reports.map(|report| json::explanation(&report, self.look)));
        }
        for (index, report) in reports.enumerate() {
            if index > 0 {
                writeln!(out, "\n{}", "-".repeat(100))?;
            }
            render::explain::write(&report, self.look, out)?;
        }
        Ok(())
    }

    fn is_by_user(&self) -> bool {
        self.args.all_users && self.cx.query.id.is_none()
    }

    fn groups(&self) -> Result<Vec<Group>> {
        let mut summariser = Summariser::new(self.is_by_user());
        self.each(|job| {
            summariser.push(job);
            Ok(())
        })?;
        self.cx.console.end_progress();
        Ok(summariser.finish())
    }

    fn note_uncounted(&self, groups: &[Group]) {
        for id in groups
            .iter()
            .filter(|group| group.has_uncounted)
            .map(|group| group.array.map_or("an array".into(), |id| format!("array {id}")))
        {
            self.cx.console.warn(format_args!(
                "some tasks of {id} are unaccounted for: they never started, and their shared record does not say which"
            ));
        }
    }

    fn write_groups(&self, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
        let (query, by_user) = (self.cx.query, self.is_by_user());
        self.note_uncounted(groups);
        match (self.args.format, groups) {
            (Format::Json, _) => json::Array::write_all(out, groups.iter().map(|group| json::group(group, self.look))),
            (Format::Delimited(delimiter), _) => {
                render::summary::write_delimited(groups, query, by_user, delimiter, out)
            }
            (Format::Text, [group]) if query.id.is_some() => render::summary::write_detail(group, 0, self.look, out),
            (Format::Text, _) => {
                render::summary::write_overview(groups, query, by_user, self.fit, self.look, out)?;
                match groups {
                    [group] if !by_user => writeln!(out).and_then(|()| {
                        render::summary::write_detail(group, render::summary::OVERVIEW_LINES + 1, self.look, out)
                    }),
                    _ => Ok(()),
                }
            }
        }
    }

    fn failed_tasks(&self, out: &mut dyn Write) -> Result<()> {
        let jobs = self.collect()?;
        if !jobs.is_empty() && jobs.iter().all(|job| job.outcome().is_active()) {
            self.cx.console.warn("no task has finished yet");
        }
        let groups = summarise(jobs);
        self.note_uncounted(&groups);
        let group = match &groups[..] {
            [] => None,
            [group] if group.array.is_some() => Some(group),
            [_] => {
                return Err(Error::Failed(
                    "that job is not an array, so it has no tasks; `jobstats ID` says how it ended".into(),
                ));
            }
            _ => {
                return Err(Error::Usage(
                    "several jobs have that number; leave out -a, or choose with --cluster".into(),
                ));
            }
        };
        let tasks = group.map(Group::failed_tasks).unwrap_or_default();
        if let Some(count @ 1..) = group.map(|group| group.count(Outcome::is_active)) {
            self.cx.console.warn(format_args!("not counting {} still running or waiting", counted(count, "task")));
        }
        if group.is_some_and(|group| {
            group.count(Outcome::is_failure) > tasks.count() || group.outcomes.contains_key(&Outcome::Unknown)
        }) {
            return Err(Error::Failed("the record lacks the number or the state of some tasks, so the list would be incomplete; use sacct -P with JobID and State".into()));
        }
        let arguments = group.map(|group| directives::array_arguments(group.scheduler, &tasks)).unwrap_or_default();
        match self.args.format {
            Format::Json => {
                let id = self.cx.query.id.map(|id| id.number.to_string());
                json::write(&serde_json::json!({ "id": id, "count": tasks.count(), "tasks": tasks.to_string(), "arguments": arguments }), &mut *out).and_then(|()| writeln!(out))
            }
            _ if arguments.is_empty() => writeln!(out, "{NO_TASKS}"),
            _ => writeln!(out, "{}", arguments.join("\n")),
        }
        .map_err(Error::Output)
    }
}

fn summarise(jobs: Vec<Job>) -> Vec<Group> {
    let mut summariser = Summariser::new(false);
    jobs.into_iter().for_each(|job| summariser.push(job));
    summariser.finish()
}
