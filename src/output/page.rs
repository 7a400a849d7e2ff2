//! Lines of a report: wrapped to one width, with any control character in them made visible.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::grid::shorten;
use super::style::{Palette, Tone};
use crate::text::visible;

pub const WIDTH: usize = 100;

pub struct Page {
    pub palette: Palette,
    pub lines: Vec<String>,
    width: usize,
}

impl Page {
    pub fn new(palette: Palette, width: usize) -> Self {
        Self { palette, lines: Vec::new(), width }
    }

    pub fn gap(&mut self) {
        self.lines.push(String::new());
    }

    /// Prose that starts with `lead`, and is indented as far after that.
    pub fn prose(&mut self, lead: &str, text: &str, tone: Tone) {
        let text = visible(text);
        let hanging = " ".repeat(lead.width());
        let wrapping =
            textwrap::Options::new(self.width - lead.width()).word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&text, wrapping).iter().enumerate() {
            self.lines
                .push(format!("{}{}", if index == 0 { lead } else { &hanging }, self.palette.paint(line, tone)));
        }
    }

    /// One line, shortened if it must be.
    pub fn line(&mut self, text: &str, tone: Tone) {
        self.lines
            .push(self.palette.paint(&shorten(visible(text).trim_end(), self.width), tone).into_owned());
    }

    pub fn heading(&mut self, text: &str) {
        self.gap();
        self.line(text, Tone::Strong);
    }

    /// Something to paste, which wrapping or shortening would spoil.
    pub fn verbatim(&mut self, text: &str) {
        self.lines.push(visible(text).into_owned());
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}

/// `[######..........]`, full at 1.
pub fn bar(share: f64, width: usize) -> String {
    let filled = ((share * width as f64).round() as usize).min(width);
    format!("[{}{}]", "#".repeat(filled), ".".repeat(width - filled))
}
