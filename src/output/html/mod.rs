//! Reports as one web page that needs nothing else. The templates escape every text.

use std::io;
use std::io::Write;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::figures::date;
use super::report::{Block, Section};
use crate::clock::Timestamp;
use crate::text::visible;

mod blocks;
mod drawings;
mod listing;
mod names;
mod plots;

/// The browser itself then refuses any request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

const LISTING_SCRIPT: &str = concat!(
    include_str!("scripts/rows.js"),
    include_str!("scripts/sort.js"),
    include_str!("scripts/filter.js"),
    include_str!("scripts/draw.js"),
    include_str!("scripts/controls.js"),
);

/// Each report begins with its headline.
pub fn write(reports: &[Vec<Section>], made: Timestamp, out: &mut dyn Write) -> io::Result<()> {
    let all_blocks = || reports.iter().flatten().flat_map(|section| &section.blocks);
    let title =
        all_blocks().find_map(|block| if let Block::Headline(text, _) = block { Some(visible(text)) } else { None });
    let table = all_blocks().find_map(|block| if let Block::Listing(table) = block { Some(table) } else { None });
    let is_wide = table.is_some_and(listing::is_wide);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title.as_deref().unwrap_or("jobstats")) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body.wide[is_wide] {
                main {
                    @for sections in reports {
                        article { @for section in sections { (self::section(section)) } }
                    }
                }
                footer { "Made by jobstats on " (date(made)) ". Dates are day first." }
                script { (PreEscaped(include_str!("scripts/page.js"))) @if table.is_some() { (PreEscaped(LISTING_SCRIPT)) } }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}

fn section(section: &Section) -> Markup {
    let body = html! {
        @for block in &section.blocks {
            @if let Block::Listing(table) = block { (listing::listing(table)) } @else { (blocks::block(block)) }
        }
    };
    html! {
        @if !body.0.is_empty() {
            section {
                @if let Some(heading) = &section.heading { h2 { (visible(heading)) } }
                (body)
            }
        }
    }
}
