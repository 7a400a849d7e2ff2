//! `--explain`: each job on a screen of its own.

use std::io::Write;

use crate::analysis::explanation::Explanation;
use crate::error::{Error, Result};
use crate::query::{Phase, Query};
use crate::requests;
use crate::view::reports::Report;
use crate::view::session::Session;
use crate::view::{Format, reports};

mod object;
mod page;
mod verdict;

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
    session.investigate(&mut jobs)?;
    session.sort(&mut jobs, |job| &job.last);
    let is_alone = jobs.len() == 1;
    let reports = requests::explain(jobs, &session.source, session.cx)
        .into_iter()
        .map(|explanation| report(&explanation, is_alone, session));
    reports::write(reports, session, out).map_err(Error::Output)
}

pub fn report(explanation: &Explanation, offers_rerun: bool, session: &Session) -> Report {
    match session.options.format {
        Format::Json => Report::Object(object::of(explanation, session.cx.config)),
        _ => Report::Sections(page::sections(explanation, offers_rerun, session)),
    }
}
