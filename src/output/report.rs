//! A report's content, written once. `page` draws it as text, and `html` as a web page.

use super::style::Tone;

#[derive(Clone)]
pub struct Section {
    pub heading: Option<String>,
    pub blocks: Vec<Block>,
}

#[derive(Clone)]
pub enum Block {
    Headline(String, Tone),
    Text(String, Tone),
    Bullets(Vec<String>),
    /// Labels and their values.
    Facts(Vec<(&'static str, String)>),
    Gauges(Vec<Gauge>),
    Table(Table),
    /// Something to paste, which wrapping or shortening would spoil.
    Code(Vec<String>),
    /// As `Code`, for lines that count only at the margin.
    Directives(Vec<String>),
    /// Lines of a job's output.
    Quote(Vec<Quoted>),
    Histograms(Vec<Histogram>),
    /// One of a list, with its details.
    Item(String, Tone, Vec<Block>),
    /// What one screen of text has no room for.
    OnlyOnPage(Vec<Block>),
    /// Text has no form for it.
    Drawing(Drawing),
    /// What a page that is sent to others must not hold.
    OnlyInText(Vec<Block>),
}

#[derive(Clone)]
pub enum Drawing {
    /// Labels and their figures, to be seen first.
    Figures(Vec<(&'static str, String)>),
    Bars(Vec<Bar>),
    Plots(Vec<Plot>),
    Listing(Listing),
}

#[derive(Clone)]
pub struct Bar {
    pub label: String,
    pub whole: f64,
    /// What is drawn solid; the rest is hatched.
    pub part: f64,
    pub tone: Tone,
    pub figures: String,
}

#[derive(Clone)]
pub struct Plot {
    pub title: &'static str,
    /// How to read it.
    pub legend: String,
    pub marks: Marks,
}

#[derive(Clone)]
pub enum Marks {
    /// On two logarithmic axes of one kind, with these labelled values.
    Points {
        points: Vec<Point>,
        ticks: Vec<(f64, String)>,
    },
    Columns(Vec<Bar>),
}

#[derive(Clone)]
pub struct Point {
    pub requested: f64,
    pub used: f64,
    pub count: u64,
    pub is_cross: bool,
}

/// A long table that a reader can sort and filter.
#[derive(Clone)]
pub struct Listing {
    pub headings: Vec<&'static str>,
    /// How many of the first columns are set left.
    pub left: usize,
    pub rows: Vec<Vec<Cell>>,
    pub total: Option<Vec<Cell>>,
}

#[derive(Clone)]
pub struct Cell {
    pub text: String,
    pub tone: Tone,
    /// What it opens to.
    pub details: Vec<Block>,
}

impl Cell {
    pub fn new(text: String, tone: Tone) -> Self {
        Self { text, tone, details: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Gauge {
    pub label: &'static str,
    /// It is full at 1.
    pub share: Option<f64>,
    pub tone: Tone,
    pub figures: String,
}

#[derive(Clone)]
pub struct Table {
    /// Each with whether it is set left.
    pub headings: Vec<(&'static str, bool)>,
    pub rows: Vec<(Vec<String>, Tone)>,
}

#[derive(Clone)]
pub struct Quoted {
    pub text: String,
    /// The one that matters. It is never cut.
    pub is_key: bool,
}

#[derive(Clone)]
pub struct Histogram {
    pub title: String,
    pub bins: Vec<(String, u64)>,
}

impl Section {
    pub fn new(heading: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self { heading: Some(heading.into()), blocks }
    }

    pub fn plain(blocks: Vec<Block>) -> Self {
        Self { heading: None, blocks }
    }
}

impl Block {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into(), Tone::Plain)
    }
}
