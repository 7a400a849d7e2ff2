//! Reports as one web page that needs nothing else. The templates escape every text.

use std::io;
use std::io::Write;

use maud::{DOCTYPE, PreEscaped, html};

use super::figures::date;
use super::report::{Block, Drawing, Section};
use crate::clock::Timestamp;
use crate::text::visible;

mod blocks;
mod plots;

/// The browser itself then refuses any request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// Each report begins with its headline.
pub fn write(reports: &[Vec<Section>], made: Timestamp, out: &mut dyn Write) -> io::Result<()> {
    let all_blocks = || reports.iter().flatten().flat_map(|section| &section.blocks);
    let title =
        all_blocks().find_map(|block| if let Block::Headline(text, _) = block { Some(visible(text)) } else { None });
    let is_wide = all_blocks()
        .any(|block| matches!(block, Block::Drawing(Drawing::Listing(listing)) if listing.headings.len() > 12));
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
            body {
                main.wide[is_wide] {
                    @for sections in reports {
                        article { @for section in sections { (blocks::section(section)) } }
                    }
                }
                footer { "Made by jobstats on " (date(made)) ". Dates are day first." }
                script { (PreEscaped(include_str!("script.js"))) }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}
