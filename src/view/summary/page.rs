//! The summary as a web page.

use super::overview::Overview;
use crate::analysis::group::{Group, Hours};
use crate::analysis::summary::{Key, Summary};
use crate::model::Outcome;
use crate::output::figures::{UNKNOWN, amount, or_unknown, percent};
use crate::output::report::{Bar, Block, Cell, Drawing, Listing, Section};
use crate::output::style::Tone;
use crate::text::counted;

const MOST_BARS: usize = 25;

pub fn sections(overview: &Overview) -> Vec<Section> {
    let Summary { groups, total } = overview.summary;
    let columns = overview.columns();
    let label = |group: &Group| {
        let names = columns.iter().filter(|column| column.is_name()).filter_map(|column| column.cell(group));
        names.reduce(|all, name| format!("{all} {name}")).unwrap_or(UNKNOWN.into())
    };
    let bar = |group: &Group| match group.failure_rate() {
        Some(rate) if overview.key == Some(Key::Host) => {
            let (tone, verdict) = if group.suspect.is_some() {
                (Tone::Bad, ", more than chance")
            } else {
                (Tone::Plain, "")
            };
            Bar {
                label: label(group),
                whole: rate,
                part: rate,
                tone,
                figures: format!("{} of {}{verdict}", percent(rate), counted(group.jobs(), "job")),
            }
        }
        _ => bar_of_hours(label(group), group.cores),
    };
    let mut bars = vec![Block::Drawing(Drawing::Bars(groups.iter().take(MOST_BARS).map(bar).collect()))];
    bars.extend(
        (groups.len() > MOST_BARS)
            .then(|| Block::text(format!("These are the first {MOST_BARS} of the {} groups below.", groups.len()))),
    );
    let heading = if overview.key == Some(Key::Host) {
        "Jobs that failed"
    } else {
        "Core-hours used (solid) and reserved"
    };

    let cells =
        |row: Vec<(String, Tone)>| row.into_iter().map(|(text, tone)| Cell::new(text, tone)).collect::<Vec<_>>();
    let mut rows: Vec<_> = overview.rows(&columns).map(cells).collect();
    let listing = Listing {
        headings: columns.iter().map(|column| column.title).collect(),
        left: columns.iter().filter(|column| column.is_name()).count(),
        total: rows.pop(),
        rows,
    };
    let mut sections = vec![
        Section::plain(vec![Block::Headline(overview.title(), Tone::Plain), headline_figures(total)]),
        Section::new(heading, bars),
        Section::new("Groups", vec![overview.legend(&listing.headings), Block::Drawing(Drawing::Listing(listing))]),
    ];
    let place = if overview.key == Some(Key::Host) { 1 } else { sections.len() };
    sections.splice(place..place, overview.conclusions());
    sections
}

pub fn headline_figures(group: &Group) -> Block {
    let failed = group.count(Outcome::is_failure);
    let figures = [
        ("Jobs", Some(group.jobs().to_string())),
        ("Failed", group.failure_rate().map(|rate| format!("{failed} ({})", percent(rate)))),
        ("Core-hours reserved", group.cores.reserved.map(amount)),
        ("CPU used", group.cores.efficiency().map(percent)),
        ("Memory used", group.memory.efficiency().map(percent)),
        ("GPU-hours", group.gpu_hours.filter(|&hours| hours > 0.0).map(amount)),
    ];
    Block::Drawing(Drawing::Figures(figures.into_iter().filter_map(|(label, figure)| Some((label, figure?))).collect()))
}

pub fn bar_of_hours(label: String, hours: Hours) -> Bar {
    let figures = format!("{} of {}", or_unknown(hours.used, amount), or_unknown(hours.reserved, amount));
    let whole = hours.reserved.unwrap_or(0.0);
    Bar {
        label,
        whole,
        part: hours.used.unwrap_or(0.0).min(whole),
        tone: Tone::Plain,
        figures,
    }
}
