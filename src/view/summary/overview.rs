//! A line for each group.

use std::io::{self, Write};

use crate::analysis::group::Group;
use crate::analysis::summary::Grouping;
use crate::model::Outcome;
use crate::output::delimited::Writer;
use crate::output::figures::{UNKNOWN, amount, duration, percent, size};
use crate::output::grid::{Grid, Heading, shorten};
use crate::output::page::WIDTH;
use crate::output::style::Tone;
use crate::query::Query;
use crate::text::visible;
use crate::view::render::RenderOptions;
use crate::view::rows::table::whose;

const NAME_WIDTH: usize = 18;
/// The lines that it takes for one group.
pub const LINES_FOR_ONE: usize = 8;

struct Column {
    title: &'static str,
    /// How long it is kept when the line is too wide.
    need: u8,
    cell: fn(&Group) -> Option<String>,
}

const fn column(title: &'static str, need: u8, cell: fn(&Group) -> Option<String>) -> Column {
    Column { title, need, cell }
}

static COLUMNS: [Column; 11] = [
    column("ARRAY", 9, |group| group.array.map(|id| id.to_string())),
    column("USER", 8, |group| group.user.as_deref().map(Into::into)),
    column("NAME", 10, |group| group.name.as_deref().map(Into::into)),
    column("JOBS", 7, |group| Some(group.jobs().to_string())),
    column("FAILED", 7, |group| Some(group.count(Outcome::is_failure).to_string())),
    column("CORE-H", 5, |group| group.cores.reserved.map(amount)),
    column("WASTED", 6, |group| group.wasted_core_hours().map(amount)),
    column("EFF", 4, |group| group.cores.efficiency().map(percent)),
    column("MEM R", 2, |group| group.memory_requested.map(size)),
    column("MEM U", 3, |group| group.peak_memory.as_ref().map(|peaks| size(peaks.max))),
    column("LONGEST", 1, |group| group.duration.as_ref().map(|durations| duration(durations.max))),
];

pub struct Overview<'a> {
    pub groups: &'a [Group],
    pub query: &'a Query,
    pub grouping: Grouping,
}

impl Overview<'_> {
    fn columns(&self) -> impl Iterator<Item = &'static Column> {
        COLUMNS.iter().filter(|column| match column.title {
            "ARRAY" | "NAME" => self.grouping == Grouping::ByWork,
            "USER" => self.query.user.is_none(),
            _ => true,
        })
    }

    pub fn write(&self, render: RenderOptions, out: &mut dyn Write) -> io::Result<()> {
        let heading = |&Column { title, need, .. }| Heading {
            title,
            width: 0,
            need,
            is_left: matches!(title, "ARRAY" | "USER" | "NAME"),
        };
        let mut grid = Grid::new(self.columns().map(heading));
        for group in self.groups {
            for column in self.columns() {
                let tone = if column.title == "FAILED" && !group.failures.is_empty() {
                    Tone::Bad
                } else {
                    Tone::Plain
                };
                let cell = (column.cell)(group).unwrap_or(UNKNOWN.into());
                grid.push(&shorten(&visible(&cell), NAME_WIDTH), tone);
            }
        }
        grid.fit(render.fit.map_or(WIDTH, |width| width.min(WIDTH)));
        let period = if self.query.ended_after.is_some() { "THE LAST 30 DAYS" } else { "JOBS" };
        let title = format!("SUMMARY OF {period} FOR {}, MOST WASTEFUL FIRST", whose(self.query));
        writeln!(out, "\n{}", render.palette.paint(&title, Tone::Strong))?;
        grid.write(render.palette, out)?;
        writeln!(out, "WASTED is core-hours left idle or spent on failures. MEM R and MEM U are the largest.")
    }

    pub fn export(&self, delimiter: u8, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = Writer::new(self.columns().map(|column| column.title).collect(), delimiter, out);
        for group in self.groups {
            for column in self.columns() {
                match (column.cell)(group) {
                    Some(cell) => writer.user_text(&cell),
                    None => writer.figure(UNKNOWN),
                }
            }
            writer.end_row()?;
        }
        writer.finish()
    }
}
