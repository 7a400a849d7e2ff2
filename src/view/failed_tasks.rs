//! `--failed-tasks`: the tasks to rerun, as the scheduler's array option takes them.

use std::io::{self, Write};

use serde_json::json;

use super::options::Format;
use super::session::Session;
use crate::analysis::group::Group;
use crate::analysis::summary::{Grouping, Summariser};
use crate::error::{Error, Result};
use crate::model::{Outcome, TaskSet};
use crate::output::json;
use crate::query::{Phase, Query};
use crate::selector::Ids;
use crate::text::counted;

/// No scheduler takes this as a list of tasks, where an empty list could run the script as a plain job.
const NO_TASKS: &str = "none";

#[derive(Default)]
struct FailedTasks {
    array: Option<u64>,
    tasks: TaskSet,
    arguments: Vec<String>,
}

/// The output is meant for a command line, so even an error must leave a word there.
pub fn show(session: Result<Session>, format: Format, out: &mut dyn Write) -> Result<()> {
    let found = session.and_then(|session| find(&session));
    let written = match (&found, format) {
        (Ok(failed), Format::Json) => write_json(failed, out),
        (Err(_), Format::Json) => Ok(()),
        (Ok(failed), _) if !failed.arguments.is_empty() => writeln!(out, "{}", failed.arguments.join("\n")),
        _ => writeln!(out, "{NO_TASKS}"),
    };
    written.map_err(Error::Output).and(found.map(drop))
}

fn find(session: &Session) -> Result<FailedTasks> {
    let query = Query { phase: Phase::Any, ..session.query() };
    let array = query.ids.iter().flat_map(Ids::iter).map(|id| id.number).next();
    let group = only_array(session, &query)?;
    if session.cx.console.has_gap() {
        return Err(incomplete("some records could not be read"));
    }
    let Some(group) = group else {
        return Ok(FailedTasks { array, ..FailedTasks::default() });
    };
    let unfinished = group.count(Outcome::is_active);
    if unfinished > 0 {
        session
            .cx
            .console
            .warn(format_args!("not counting {} still running or waiting", counted(unfinished, "task")));
    }
    let tasks = group.failed_tasks();
    check_complete(&group)?;
    let arguments = if tasks.is_empty() {
        Vec::new()
    } else {
        group.dialect.array_arguments(&tasks)
    };
    Ok(FailedTasks { array, tasks, arguments })
}

fn check_complete(group: &Group) -> Result<()> {
    let known = group.failed_tasks();
    let so_far = if known.is_empty() {
        String::new()
    } else {
        format!(" (those known to have failed are {known})")
    };
    let unknown = group.count(|outcome| outcome == Outcome::Unknown);
    if unknown > 0 {
        Err(incomplete(&format!("the record does not show how {} ended{so_far}", counted(unknown, "task"))))
    } else if group.has_uncounted || group.count(Outcome::is_failure) > known.count() {
        Err(incomplete(&format!(
            "some tasks are unaccounted for, as their record does not say which they are{so_far}"
        )))
    } else {
        Ok(())
    }
}

fn incomplete(cause: &str) -> Error {
    Error::Failed(format!("the list of failed tasks would be incomplete: {cause}"))
}

fn only_array(session: &Session, query: &Query) -> Result<Option<Group>> {
    let mut summariser = Summariser::new(Grouping::ByWork);
    let mut is_any = false;
    session.each_submission(query, |jobs| {
        is_any = true;
        summariser.push(&jobs);
    })?;
    let mut groups = summariser.finish();
    if is_any && groups.is_empty() {
        session.cx.console.warn("no task has finished yet");
    }

    match &groups[..] {
        [] | [Group { array: Some(_), .. }] => Ok(groups.pop()),
        [_] => Err(Error::Failed(
            "that job is not an array, so it has no tasks; `jobstats ID` says how it ended".into(),
        )),
        _ => Err(Error::Usage("several jobs have that number; leave out -a, or choose with --cluster".into())),
    }
}

fn write_json(failed: &FailedTasks, out: &mut dyn Write) -> io::Result<()> {
    let object = json!({
        "id": failed.array.map(|number| number.to_string()),
        "count": failed.tasks.count(),
        "tasks": failed.tasks.to_string(),
        "arguments": failed.arguments,
    });
    json::write(&object, &mut *out)?;
    writeln!(out)
}
