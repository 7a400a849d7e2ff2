//! `--failed-tasks`: the tasks to rerun, as the scheduler's array option takes them.

use std::io::{self, Write};

use serde_json::json;

use super::options::Format;
use super::session::Session;
use super::sweep;
use crate::error::{Error, Result};
use crate::model::{Outcome, TaskSet};
use crate::output::json;
use crate::query::{Phase, Query};
use crate::selector::Ids;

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
    let query = Query { phase: Phase::Any, needs_every_task: true, ..session.query() };
    let (submissions, counted) = session.submissions_in_brief(&query)?;
    let groups = sweep::groups(submissions, counted, session)?;
    if groups
        .iter()
        .any(|group| group.array.is_none() && group.count(Outcome::is_active) < group.jobs())
    {
        return Err(Error::Failed(
            "that job is not an array, so it has no tasks; `jobstats ID` says how it ended".into(),
        ));
    }
    let tasks: TaskSet = groups.iter().flat_map(|group| group.failed_tasks().ranges().to_vec()).collect();
    let mut arguments = Vec::new();
    if let Some(submitter) = groups
        .iter()
        .flat_map(|group| &group.failures)
        .map(|failure| failure.first.submitter())
        .next()
    {
        arguments = submitter.array_arguments(&tasks);
        let most = submitter.longest_array_argument();
        if arguments.iter().any(|list| list.len() > most) {
            session
                .cx
                .console
                .warn(format_args!("the scheduler takes no list of over {most} characters; --rerun splits it"));
        }
    }
    Ok(FailedTasks {
        array: query.ids.iter().flat_map(Ids::iter).map(|id| id.number).next(),
        tasks,
        arguments,
    })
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
