//! `--summary`: groups of jobs, a line for each, or one in full.

use std::io;
use std::io::Write;

use crate::analysis::group::Group;
use crate::analysis::summary::{Key, Summariser, gives_requests};
use crate::console::{Console, Topic};
use crate::error::{Error, Result};
use crate::query::{Depth, Fact, Phase, Query};
use crate::requests;
use crate::view::report_writer::Report;
use crate::view::session::Session;
use crate::view::{Format, Sort, report_writer};
use overview::Overview;

mod columns;
mod detail;
mod object;
mod overview;
mod page;

pub use columns::is_column;
pub use page::{bar_of_hours, headline_figures};

pub fn show(session: &Session, out: &mut dyn Write) -> Result<()> {
    let options = session.options;
    let key = options
        .by
        .or((options.is_of_everyone() && session.cx.query.ids.is_none()).then_some(Key::User));
    let query = query(key, session);
    let mut summariser = Summariser::new(key);
    session.each_submission(&query, |jobs| summariser.push(jobs))?;
    session.investigate(summariser.jobs_to_look_into())?;
    let mut summary = requests::for_summary(summariser, &session.source, session.cx);
    summary.groups.iter().for_each(|group| note_uncounted(group, session.cx.console));
    if options.by == Some(Key::User) && query.user.is_some() && options.user.is_none() {
        session.cx.console.hint("these are your own jobs; --all-users adds everyone's");
    }
    let default_order = options.by.map(|key| {
        Sort::parse(match key {
            Key::Month => "month",
            Key::Host => "-failed",
            _ => "-core-h",
        })
    });
    if let Some(sort) = options.sort.as_ref().or(default_order.as_ref()) {
        let column = columns::named(&sort.column);
        sort.apply(&mut summary.groups, |group| column?.order(group));
    }
    write(&Overview { summary: &summary, key, query: &query, session }, out).map_err(Error::Output)
}

fn query(key: Option<Key>, session: &Session) -> Query {
    let options = session.options;
    let has_ids = session.cx.query.ids.is_some();
    let is_of_last_to_finish = options.last.is_some() && !has_ids;
    Query {
        phase: if is_of_last_to_finish || key.is_some() { Phase::Finished } else { Phase::Any },
        ended_after: session.default_period(),
        splits_arrays: !gives_requests(key),
        depth: if gives_requests(key) { Depth::Report } else { Depth::Row },
        grouped_by: options.by.map(|key| match key {
            Key::User => Fact::User,
            Key::Account => Fact::Account,
            Key::Queue => Fact::Queue,
            Key::Host => Fact::Host,
            Key::Month => Fact::Start,
            Key::Name => Fact::Name,
        }),
        ..session.query()
    }
}

fn write(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    let session = overview.session;
    let groups = &overview.summary.groups;
    match (session.options.format, &groups[..]) {
        (Format::Delimited(delimiter), _) => overview.export(delimiter, out),
        (Format::Json, _) => report_writer::write(groups.iter().map(|group| report(group, 0, session)), session, out),
        (_, [group]) if overview.query.ids.is_some() && overview.key.is_none() => {
            report_writer::write([report(group, 0, session)].into_iter(), session, out)
        }
        (Format::Html, _) => {
            report_writer::write([Report::Sections(page::sections(overview))].into_iter(), session, out)
        }
        (Format::Text, [group]) if overview.key.is_none() => {
            overview.write_box(out)?;
            writeln!(out)?;
            report_writer::write([report(group, overview::LINES_FOR_ONE + 1, session)].into_iter(), session, out)
        }
        (Format::Text, _) => {
            overview.write_box(out)?;
            let page = session.render.page().with_sections(&overview.conclusions());
            if page.height() > 0 {
                writeln!(out)?;
            }
            page.write(out)
        }
    }
}

/// `taken` is how many lines of the screen are used already.
pub fn report(group: &Group, taken: usize, session: &Session) -> Report {
    match session.options.format {
        Format::Json => Report::Object(object::of(group, session.cx.config)),
        _ => Report::Sections(detail::sections(group, taken, session)),
    }
}

pub fn note_uncounted(group: &Group, console: &Console) {
    if group.has_uncounted {
        let array = group.array.map_or("an array".into(), |id| format!("array {id}"));
        let cause = "they never started, and their shared record does not say which";
        console.warn(Topic::UncountedTasks.note(format_args!("some tasks of {array} are unaccounted for: {cause}")));
    }
}
