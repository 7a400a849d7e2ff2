//! `--explain`: each job on a screen of its own.

mod findings;
mod object;
mod page;
mod verdict;

use std::io::{self, Write};

use super::options::Format;
use super::session::Session;
use crate::analysis::explanation::Explanation;
use crate::error::{Error, Result};
use crate::input::job_output;
use crate::model::{Job, Warning};
use crate::output::json;
use crate::output::page::WIDTH;
use crate::query::{Phase, Query};

pub fn show(session: &Session, out: &mut dyn Write) -> Result<()> {
    let options = session.options;
    let query = Query { in_depth: true, ..session.query() };
    let query = match &query.ids {
        _ if options.active => Query { phase: Phase::Active, ..query },
        Some(_) => Query { phase: Phase::Any, ..query },
        None => options.with_default_limit(query),
    };
    let mut jobs: Vec<_> = session.submissions(&query)?.into_iter().flatten().collect();
    if query.ids.is_none() {
        jobs.sort_by_key(|job| job.last.position);
    }
    write(session, jobs, out).map_err(Error::Output)
}

pub fn write(session: &Session, jobs: Vec<Job>, out: &mut dyn Write) -> io::Result<()> {
    let explanations = jobs.into_iter().map(explain);
    if session.options.format == Format::Json {
        return json::Array::write_all(
            out,
            explanations.map(|explanation| object::of(&explanation, session.cx.config)),
        );
    }
    for (index, explanation) in explanations.enumerate() {
        if index > 0 {
            writeln!(out, "\n{}", "-".repeat(WIDTH))?;
        }
        page::write(&explanation, session.render, out)?;
    }
    Ok(())
}

fn explain(job: Job) -> Explanation {
    let went_wrong = job.last.outcome().is_failure() || job.last.has(Warning::StepFailed);
    let output = if went_wrong { job_output::tail(&job.last) } else { None };
    Explanation::new(job, output)
}
