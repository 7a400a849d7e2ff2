//! `--html` for the table of jobs: the figures and plots of them all, and then the rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::io::Write;

use super::columns::Column;
use super::summary;
use super::wording::{output, period};
use crate::analysis::group::Group;
use crate::analysis::tally::{Membership, Tally};
use crate::analysis::trends::Trends;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::history::Joiner;
use crate::model::{Attempt, Job, Outcome, Warning};
use crate::output::html;
use crate::output::report::{Bar, Block, Cell, Drawing, Listing, Section};
use crate::output::style::Tone;
use crate::query::Query;
use crate::text::{capitalised, sentence};
use crate::view::render::RenderOptions;
use crate::view::session::Session;
use crate::view::wording::endings;

mod plots;

const MOST_ROWS: usize = 10_000;
const MOST_CAUSES: usize = 8;

pub fn show(session: &Session, query: &Query, columns: &[Column], out: &mut dyn Write) -> Result<()> {
    let mut tally: Option<Tally> = None;
    let mut count = |jobs: Vec<Job>| {
        for job in jobs {
            tally.get_or_insert_with(|| Tally::new(&job.last, Membership::Mixed, None)).add(&job);
        }
    };
    let mut trends = Trends::default();
    let mut joiner = Joiner::new(&Query { splits_arrays: true, ..query.clone() });
    let mut add = |attempt: Attempt| {
        trends.add(&attempt);
        joiner.push(attempt, &mut count);
    };
    let mut rows = VecDeque::new();
    let mut left_out = 0;
    session.each_attempt(query, |attempt| {
        rows.push_back(attempt);
        if rows.len() > MOST_ROWS
            && let Some(oldest) = rows.pop_front()
        {
            add(oldest);
            left_out += 1;
        }
        Ok(())
    })?;
    let mut rows = session.with_output(rows)?;
    rows.iter().cloned().for_each(add);
    joiner.finish(count);
    rows.reverse();
    session.sort(&mut rows, |row| row);

    let group = tally.map(Tally::finish).unwrap_or_default();
    let sections = vec![
        Section::plain(vec![Block::Headline(title(query), Tone::Plain), summary::headline_figures(&group)]),
        Section::new("Failures by cause", causes(&group, session.cx.config)),
        Section::new("Use against request", plots::blocks(&trends)),
        Section::new("Jobs", listing(&rows, left_out, columns, session.render)),
    ];
    html::write(&[sections], session.render.now, out).map_err(Error::Output)
}

fn title(query: &Query) -> String {
    let whose = query.user.as_ref().map_or("all users".into(), |user| format!("user {user}"));
    format!("Job history of {whose}: {}", period::of(query))
}

fn causes(group: &Group, config: &Config) -> Vec<Block> {
    let mut counts: BTreeMap<String, u64> = BTreeMap::new();
    for failure in group.failures.iter().chain(&group.hidden_failures) {
        *counts.entry(result(&failure.first, config).text).or_default() += failure.count;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    if counts.len() > MOST_CAUSES {
        let others = counts.drain(MOST_CAUSES - 1..).map(|(_, count)| count).sum();
        counts.push(("Other causes".into(), others));
    }
    let bar = |(label, count): (String, u64)| Bar {
        label,
        whole: count as f64,
        part: count as f64,
        tone: Tone::Bad,
        figures: count.to_string(),
    };
    Vec::from_iter((!counts.is_empty()).then(|| Block::Drawing(Drawing::Bars(counts.into_iter().map(bar).collect()))))
}

fn listing(rows: &[Attempt], left_out: u64, columns: &[Column], render: RenderOptions) -> Vec<Block> {
    // The result stands near the name, where a narrow screen still shows it.
    let place = columns
        .iter()
        .take_while(|column| matches!(column, Column::Id | Column::User | Column::Name))
        .count()
        .min(3);
    let mut headings: Vec<_> = columns.iter().map(|column| column.heading().title).collect();
    headings.insert(place, "RESULT");
    let cells = |attempt: &Attempt| {
        let cell = |column: &Column| {
            let mut text = String::new();
            column.write(attempt, render, &mut text);
            // Red is kept for a limit that was exceeded.
            let is_of_a_limit = matches!(column, Column::Duration | Column::MemoryUsed);
            Cell::new(
                text,
                if is_of_a_limit {
                    column.tone(attempt, &render.config.colors)
                } else {
                    Tone::Plain
                },
            )
        };
        let mut cells: Vec<_> = columns.iter().map(cell).collect();
        cells.insert(place, result(attempt, render.config));
        cells
    };
    let mut note = "A row is one attempt. Open a failure to see what to do. A limit that was exceeded is red and marked !; memory that went mostly unused is in italics.".to_owned();
    if left_out > 0 {
        note += &format!(
            " Only the last {MOST_ROWS} to finish are listed; the figures and plots also cover the {left_out} before them."
        );
    }
    let listing = Listing { headings, left: place + 1, rows: rows.iter().map(cells).collect(), total: None };
    vec![Block::text(note), Block::Drawing(Drawing::Listing(listing))]
}

fn result(attempt: &Attempt, config: &Config) -> Cell {
    let plain = |text: &str| Cell::new(capitalised(text), Tone::Plain);
    if !attempt.outcome().is_failure() && attempt.cause().is_none() {
        let warning = attempt.warnings().find(|&warning| warning != Warning::CpuOverAllocation);
        return plain(warning.map_or(endings::label(attempt.outcome()), |warning| endings::warning(warning).1));
    }
    let meaning = endings::of(attempt, config);
    let mut details = Vec::from_iter(attempt.cause().map(output::key_line));
    details.push(Block::text(sentence(&meaning.action)));
    let lead = if attempt.outcome() == Outcome::Success { "likely failed: " } else { "" };
    Cell { details, ..plain(&format!("{lead}{}", meaning.gist)) }
}
