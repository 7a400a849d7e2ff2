//! Groups of jobs: a line for each, or one in full.

mod detail;

use std::io::{self, Write};

pub use detail::write as write_detail;

use super::Look;
use super::delimited::{as_text, csv_writer, io_error};
use super::figures::{amount, duration, or_unknown, percent, size};
use super::grid::{Grid, Heading, shorten};
use super::page::WIDTH;
use super::style::Tone;
use super::table::whose;
use crate::job::Outcome;
use crate::query::Query;
use crate::report::tally::Group;
use crate::text::visible;

const NAME_WIDTH: usize = 18;
/// The lines that `write_overview` takes for one group.
pub const OVERVIEW_LINES: usize = 8;

/// A heading, how long it is kept when the line is too wide, and the cell.
type Cell = (&'static str, u8, fn(&Group) -> Option<String>);

const CELLS: [Cell; 11] = [
    ("ARRAY", 9, |group| group.array.map(|id| id.to_string())),
    ("USER", 8, |group| group.user.as_deref().map(Into::into)),
    ("NAME", 10, |group| group.name.as_deref().map(Into::into)),
    ("JOBS", 7, |group| Some(group.count(|_| true).to_string())),
    ("FAILED", 7, |group| Some(group.count(Outcome::is_failure).to_string())),
    ("CORE-H", 5, |group| group.cores.reserved.map(amount)),
    ("WASTED", 6, |group| group.cores.reserved.map(|_| amount(group.wasted))),
    ("EFF", 4, |group| group.cores.efficiency().map(percent)),
    ("MEM R", 2, |group| group.memory_requested.map(size)),
    ("MEM U", 3, |group| group.peak_memory.as_ref().map(|peaks| size(peaks.max))),
    ("LONGEST", 1, |group| group.duration.as_ref().map(|durations| duration(durations.max))),
];

fn cells(query: &Query, by_user: bool) -> impl Iterator<Item = &'static Cell> + Clone {
    CELLS.iter().filter(move |(title, ..)| match *title {
        "ARRAY" | "NAME" => !by_user,
        "USER" => query.user.is_none(),
        _ => true,
    })
}

pub fn write_overview(
    groups: &[Group],
    query: &Query,
    by_user: bool,
    fit: Option<usize>,
    look: Look,
    out: &mut dyn Write,
) -> io::Result<()> {
    let cells = cells(query, by_user);
    let mut grid = Grid::new(cells.clone().map(|&(title, need, _)| Heading {
        title,
        width: 0,
        need,
        is_left: matches!(title, "ARRAY" | "USER" | "NAME"),
    }));
    for group in groups {
        for (title, _, cell) in cells.clone() {
            let tone = if *title == "FAILED" && !group.failures.is_empty() { Tone::Bad } else { Tone::Plain };
            grid.push(&shorten(&visible(&or_unknown(cell(group), |text| text)), NAME_WIDTH), tone);
        }
    }
    grid.fit(fit.map_or(WIDTH, |width| width.min(WIDTH)));
    let period = if query.ended_after.is_some() { "THE LAST 30 DAYS" } else { "JOBS" };
    writeln!(
        out,
        "\n{}",
        look.paint(&format!("SUMMARY OF {period} FOR {}, MOST WASTEFUL FIRST", whose(query)), Tone::Strong)
    )?;
    grid.write(look, out)?;
    writeln!(out, "WASTED is core-hours left idle or spent on failures. MEM R and MEM U are the largest.")
}

pub fn write_delimited(
    groups: &[Group],
    query: &Query,
    by_user: bool,
    delimiter: u8,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (cells, mut csv) = (cells(query, by_user), csv_writer(delimiter, out));
    csv.write_record(cells.clone().map(|(title, ..)| title)).map_err(io_error)?;
    for group in groups {
        csv.write_record(cells.clone().map(|(.., cell)| or_unknown(cell(group), |text| as_text(&text).into_owned())))
            .map_err(io_error)?;
    }
    csv.flush()
}
