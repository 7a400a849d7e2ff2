//! Colour. It is applied last, after text has been measured.

use std::borrow::Cow;

use owo_colors::OwoColorize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Good,
    Doubtful,
    Bad,
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub has_color: bool,
}

impl Palette {
    pub fn paint(self, text: &str, tone: Tone) -> Cow<'_, str> {
        match tone {
            _ if !self.has_color || text.is_empty() => text.into(),
            Tone::Plain => text.into(),
            Tone::Strong => text.bold().to_string().into(),
            Tone::Good => text.green().to_string().into(),
            Tone::Doubtful => text.yellow().to_string().into(),
            Tone::Bad => text.red().to_string().into(),
        }
    }
}
