//! Tiles and bars. The figures beside a bar say the same in words.

use maud::{Markup, html};

use super::names::{address, shade};
use super::plots;
use crate::output::drawing::{Bar, Bars, Drawing, Shade, Tile};
use crate::text::visible;

pub fn drawing(drawing: &Drawing) -> Markup {
    html! {
        @match drawing {
            Drawing::Tiles(tiles) => .tiles { @for each in tiles { (tile(each)) } },
            Drawing::Whole { title, parts } => figure.whole {
                @let sizes = Vec::from_iter(parts.iter().map(|&(shade, size, _)| (shade, size)));
                figcaption { (title) }
                (bar(&sizes, sizes.iter().map(|(_, size)| size).sum()))
                ul { @for (each, _, words) in parts { li { i class=(shade(*each)) {} (words) } } }
            },
            Drawing::Bars(each) => (bars(each)),
            Drawing::Plots(plots) => .row { @for plot in plots { (plots::figure(plot)) } },
        }
    }
}

fn tile(tile: &Tile) -> Markup {
    html! { a href=[tile.link.as_ref().map(address)] { span { (tile.label) } b { (tile.figure) } small { (tile.note) } } }
}

pub fn bar(parts: &[(Shade, f64)], full: f64) -> Markup {
    let width = |size: f64| format!("width:{:.1}%", (size / full.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0) * 100.0);
    html! {
        span.bar aria-hidden="true" {
            @for &(each, size) in parts.iter().filter(|(_, size)| *size > 0.0) { i class=(shade(each)) style=(width(size)) {} }
        }
    }
}

pub fn bars(Bars { bars, full, others }: &Bars) -> Markup {
    let shown = bars.iter().chain(others.iter().map(|(sum, _)| sum));
    let full = full.unwrap_or_else(|| shown.map(Bar::length).fold(0.0, f64::max));
    let cells = |each: &Bar| html! { span { (visible(&each.label)) } (bar(&each.parts, full)) span { (each.figures) } };
    let lines =
        |bars: &[Bar]| html! { @for each in bars { a href=[each.link.as_ref().map(address)] { (cells(each)) } } };
    html! {
        .bars {
            (lines(bars))
            @if let Some((sum, parts)) = others { details { summary { (cells(sum)) } (lines(parts)) } }
        }
    }
}
