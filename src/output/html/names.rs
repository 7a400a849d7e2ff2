//! The names that the style sheet and the scripts know things by.

use crate::output::drawing::Shade;
use crate::output::listing::{Link, Tag};
use crate::output::style::Tone;

pub fn class(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain => None,
        Tone::Strong => Some("strong"),
        Tone::Good => Some("good"),
        Tone::Doubtful => Some("doubtful"),
        Tone::Bad => Some("bad"),
    }
}

pub fn shade(shade: Shade) -> &'static str {
    match shade {
        Shade::Solid => "solid",
        Shade::Hatched => "hatched",
        Shade::Bad => "lost",
        Shade::Faint => "faint",
    }
}

/// The listing's filter is kept in the address, so that Back and a bookmark restore it.
pub fn address(link: &Link) -> String {
    link.0.as_ref().map_or("#all".into(), |Tag { facet, value }| format!("#{facet}={value}"))
}
