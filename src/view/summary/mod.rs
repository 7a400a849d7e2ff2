//! `--summary`: groups of jobs, a line for each, or one in full.

mod detail;
mod object;
mod overview;

use std::io::{self, Write};

use overview::Overview;

use super::options::Format;
use super::session::Session;
use crate::analysis::group::Group;
use crate::analysis::summary::{Grouping, Summariser};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::output::json;
use crate::query::{Phase, Query};
use crate::units::Seconds;

const DEFAULT_PERIOD: Seconds = Seconds::DAY.times(30);

pub fn show(session: &Session, out: &mut dyn Write) -> Result<()> {
    let query = query(session);
    let mut summariser = Summariser::new(grouping(session));
    session.each_submission(&query, |jobs| summariser.push(&jobs))?;
    write(session, &query, &summariser.finish(), out).map_err(Error::Output)
}

fn query(session: &Session) -> Query {
    let options = session.options;
    let is_bounded = options.all || options.last.is_some() || options.ids.is_some() || options.has_dates();
    let is_of_last_to_finish = options.last.is_some() && options.ids.is_none();
    Query {
        phase: if is_of_last_to_finish { Phase::Finished } else { Phase::Any },
        ended_after: (options.is_live() && !is_bounded).then(|| session.render.now.minus(DEFAULT_PERIOD)),
        splits_arrays: grouping(session) != Grouping::ByWork,
        ..session.query()
    }
}

fn grouping(session: &Session) -> Grouping {
    if session.options.all_users && session.options.ids.is_none() {
        Grouping::ByUser
    } else {
        Grouping::ByWork
    }
}

pub fn write(session: &Session, query: &Query, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
    let render = session.render;
    let overview = Overview { groups, query, grouping: grouping(session) };
    note_uncounted(groups, session.cx.console);
    match (session.options.format, groups) {
        (Format::Json, _) => json::Array::write_all(out, groups.iter().map(|group| object::of(group, render.config))),
        (Format::Delimited(delimiter), _) => overview.export(delimiter, out),
        (Format::Text, [group]) if query.ids.is_some() => detail::write(group, 0, render, out),
        (Format::Text, [group]) if overview.grouping == Grouping::ByWork => {
            overview.write(render, out)?;
            writeln!(out)?;
            detail::write(group, overview::LINES_FOR_ONE + 1, render, out)
        }
        (Format::Text, _) => overview.write(render, out),
    }
}

pub fn note_uncounted(groups: &[Group], console: &Console) {
    for group in groups.iter().filter(|group| group.has_uncounted) {
        let array = group.array.map_or("an array".into(), |id| format!("array {id}"));
        let cause = "they never started, and their shared record does not say which";
        console.warn(format_args!("some tasks of {array} are unaccounted for: {cause}"));
    }
}
