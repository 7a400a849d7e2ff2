//! Each kind of block, in HTML.

use maud::{Markup, html};

use super::plots;
use crate::output::figures::percent;
use crate::output::report::{Bar, Block, Cell, Drawing, Gauge, Histogram, Listing, Section, Table};
use crate::output::style::Tone;
use crate::text::{counted, visible};

/// A listing shows this many rows until more are asked for.
const FIRST_ROWS: usize = 200;

pub fn section(section: &Section) -> Markup {
    let body = blocks(&section.blocks);
    html! {
        @if !body.0.is_empty() {
            section {
                @if let Some(heading) = &section.heading { h2 { (visible(heading)) } }
                (body)
            }
        }
    }
}

fn blocks(blocks: &[Block]) -> Markup {
    html! { @for each in blocks { (block(each)) } }
}

fn block(block: &Block) -> Markup {
    let lines = |lines: &[String]| lines.iter().map(|line| visible(line)).collect::<Vec<_>>().join("\n");
    html! {
        @match block {
            Block::Headline(text, tone) => h1 class=[class(*tone)] { (visible(text)) },
            Block::Text(text, tone) => p class=[class(*tone)] { (visible(text)) },
            Block::Bullets(notes) => @if !notes.is_empty() { ul { @for note in notes { li { (visible(note)) } } } },
            Block::Facts(facts) => dl.facts { @for (label, value) in facts { dt { (label) } dd { (visible(value)) } } },
            Block::Gauges(gauges) => .bars { @for each in gauges { (gauge(each)) } },
            Block::Table(each) => (table(each)),
            Block::Code(code) | Block::Directives(code) => pre tabindex="0" { (lines(code).trim_start()) },
            Block::Quote(quoted) => @for line in quoted { pre.quote { (visible(&line.text)) } },
            Block::Histograms(histograms) => .row { @for each in histograms { (histogram(each)) } },
            Block::Item(title, tone, details) => .item { h3 class=[class(*tone)] { (visible(title)) } (blocks(details)) },
            Block::OnlyOnPage(inner) => (blocks(inner)),
            Block::OnlyInText(_) => {},
            Block::Drawing(Drawing::Figures(figures)) => dl.figures { @for (label, value) in figures { div { dt { (label) } dd { (value) } } } },
            Block::Drawing(Drawing::Bars(each)) => (bars(each)),
            Block::Drawing(Drawing::Plots(plots)) => .row { @for plot in plots { (plots::figure(plot)) } },
            Block::Drawing(Drawing::Listing(each)) => (listing(each)),
        }
    }
}

fn class(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain => None,
        Tone::Strong => Some("strong"),
        Tone::Good => Some("good"),
        Tone::Doubtful => Some("doubtful"),
        Tone::Bad => Some("bad"),
    }
}

/// The shares are of the full length. The figures beside it say the same in words.
fn bar(solid: f64, hatched: f64, tone: Tone) -> Markup {
    let width = |share: f64| format!("width:{:.1}%", share.clamp(0.0, 1.0) * 100.0);
    html! {
        div class={ "bar " (class(tone).unwrap_or_default()) } aria-hidden="true" { i style=(width(solid)) {} i style=(width(hatched)) {} }
    }
}

fn gauge(gauge: &Gauge) -> Markup {
    html! {
        span { (gauge.label) }
        @if let Some(share) = gauge.share {
            (bar(share, 0.0, gauge.tone)) span { b { (percent(share)) } ": " (gauge.figures) }
        } @else {
            span {} span { (gauge.figures) }
        }
    }
}

fn bars(bars: &[Bar]) -> Markup {
    let longest = bars.iter().map(|bar| bar.whole).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        .bars {
            @for each in bars {
                span { (visible(&each.label)) }
                (bar(each.part / longest, (each.whole - each.part) / longest, each.tone))
                span { (each.figures) }
            }
        }
    }
}

fn histogram(histogram: &Histogram) -> Markup {
    let as_bar = |(label, count): &(String, u64)| Bar {
        label: label.clone(),
        whole: *count as f64,
        part: *count as f64,
        tone: Tone::Plain,
        figures: count.to_string(),
    };
    html! { figure { figcaption { (histogram.title) } (bars(&histogram.bins.iter().map(as_bar).collect::<Vec<_>>())) } }
}

fn table(table: &Table) -> Markup {
    html! {
        .scroll tabindex="0" {
            table {
                thead { tr { @for &(title, is_left) in &table.headings { th.left[is_left] scope="col" { (title) } } } }
                tbody {
                    @for (cells, tone) in &table.rows {
                        tr class=[class(*tone)] {
                            @for (cell, &(_, is_left)) in cells.iter().zip(&table.headings) { td.left[is_left] { (visible(cell)) } }
                        }
                    }
                }
            }
        }
    }
}

fn listing(listing: &Listing) -> Markup {
    let (first, rest) = listing.rows.split_at(listing.rows.len().min(FIRST_ROWS));
    let table = |rows: &[Vec<Cell>], total: Option<&Vec<Cell>>| {
        html! {
            .scroll tabindex="0" {
                table.listing.left2[listing.left >= 2].left3[listing.left >= 3].left4[listing.left >= 4] {
                    thead { tr { @for title in &listing.headings { th scope="col" { (title) } } } }
                    tbody { @for cells in rows { (row(cells)) } }
                    @if let Some(cells) = total { tfoot { (row(cells)) } }
                }
            }
        }
    };
    html! {
        .controls hidden {
            label { "Filter " input type="search"; }
            output {}
            button type="button" { "Show all" }
        }
        (table(first, listing.total.as_ref()))
        // A browser that runs scripts passes over this as text, and the script reads it when it is first needed.
        @if !rest.is_empty() {
            noscript data-rows=(rest.len()) {
                details { summary { (counted(rest.len() as u64, "more row")) } (table(rest, None)) }
            }
        }
    }
}

fn row(cells: &[Cell]) -> Markup {
    html! {
        tr {
            @for cell in cells {
                td class=[class(cell.tone)] {
                    @if cell.details.is_empty() {
                        (visible(&cell.text))
                    } @else {
                        details { summary { (visible(&cell.text)) } (blocks(&cell.details)) }
                    }
                }
            }
        }
    }
}
