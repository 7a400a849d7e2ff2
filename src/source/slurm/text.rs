//! Finding sacct's rows among lines of text: under any header, over several lines, amid prose.

use super::field::{Column, Field, Kind};
use super::header;
use super::intake::Intake;
use super::split::{Fit, Layout, Misfit, Separator, is_sentence};
use crate::error::Result;
use crate::source::damage::{CUT_OFF, Place};
use crate::source::lines::Line;
use crate::source::values::decimal;
use crate::source::{Context, Parsed};

/// A row that has not ended after this many lines never will.
const MOST_LINES: usize = 1000;
const LONGEST_PIECED_ROW: usize = 256 * 1024;

pub struct Reader<'a> {
    intake: Intake<'a>,
    layout: Option<Layout>,
    is_live: bool,
    /// The start of a row that may go on in the next line.
    partial: Option<Partial>,
    /// The row before, held back since a name in the last column may go on too.
    previous: Option<(Fit, Place)>,
    /// The lines since that row, while they could be part of a name.
    between: Option<Vec<String>>,
}

struct Partial {
    bytes: Vec<u8>,
    place: Place,
    lines: usize,
}

impl<'a> Reader<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self { intake: Intake::new(cx), layout: None, is_live: false, partial: None, previous: None, between: None }
    }

    /// For output that jobstats asked for itself: no header, and a delimiter after every value.
    pub fn expect(&mut self, fields: &[Field], delimiter: &str) {
        self.settle();
        let columns = fields.iter().map(|&field| Column::of(field)).chain([Column::TRAILING]).collect();
        self.layout =
            Some(Layout { columns, separator: Separator::Delimiter(delimiter.into()), margin: 0, is_padded: false });
        self.is_live = true;
        self.intake.begin_output();
    }

    pub fn recognises(line: &str) -> bool {
        header::parse(line).is_some()
    }

    pub fn line(&mut self, line: Line) {
        let Some(layout) = self.layout.as_mut() else { return self.before_header(line) };
        let alone = layout.split(line.bytes, false);
        let misfit = match alone {
            Ok(fit)
                if self.is_live
                    || fit.row.present.has_any(&[Field::JobId, Field::JobIdRaw, Field::State])
                    || !Self::recognises(&String::from_utf8_lossy(line.bytes)) =>
            {
                self.abandon_partial();
                return self.accept(fit, line.place(), line.is_ended);
            }
            Ok(_) => Misfit::Short,
            Err(misfit) => misfit,
        };
        let text = String::from_utf8_lossy(line.bytes);
        if !self.is_live && (header::apply_rule(layout, &text) || self.takes_header(&text)) {
            return;
        }
        if self.continues_partial(line) {
            return;
        }
        let resembles_row = self.layout.as_ref().is_some_and(|layout| layout.resembles_row(&text));
        match misfit {
            Misfit::Short if resembles_row || self.holds_delimiter(&text) => {
                self.partial = Some(Partial { bytes: line.bytes.into(), place: line.place(), lines: 1 })
            }
            Misfit::Wrong(cause) if resembles_row => self.damaged(line.place(), cause),
            _ => self.prose(&text),
        }
    }

    pub fn finish(mut self, source: &str) -> Result<Parsed> {
        self.settle();
        self.intake.finish(source, self.is_live)
    }

    /// Whether there were rows, but never a header to say what their columns are.
    pub fn lacks_header(&self) -> bool {
        self.layout.is_none() && self.intake.headless.count > 0
    }

    /// A new document of `sacct --json` begins.
    pub fn begin_json(&mut self) {
        self.settle();
        self.intake.begin_output();
    }

    /// Takes one job of `sacct --json`.
    pub fn json(&mut self, object: &str, place: Place) {
        match super::json::rows(object) {
            Ok(rows) => {
                rows.into_iter().for_each(|row| self.intake.push(Fit { row: row.into(), unreadable: None }, place))
            }
            Err(cause) => self.intake.damaged(place, cause),
        }
    }

    fn before_header(&mut self, line: Line) {
        let text = String::from_utf8_lossy(line.bytes);
        let words = || text.split(|c: char| !c.is_ascii_alphanumeric() && !"_+".contains(c));
        let has_state = || words().any(|word| !word.contains(char::is_lowercase) && Kind::State.accepts(word));
        let has_figures = || words().filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).count() > 2;
        if !self.takes_header(&text) && has_state() && has_figures() && !is_sentence(&text) {
            self.intake.headless.add(line.place(), "no header comes before it");
        }
    }

    fn takes_header(&mut self, text: &str) -> bool {
        let Some(layout) = header::parse(text) else { return false };
        self.settle();
        self.layout = Some(layout);
        self.intake.begin_output();
        true
    }

    fn holds_delimiter(&self, text: &str) -> bool {
        self.layout.as_ref().is_some_and(|layout| {
            matches!(&layout.separator, Separator::Delimiter(delimiter) if text.contains(delimiter))
                || text.starts_with('"')
        })
    }

    fn continues_partial(&mut self, line: Line) -> bool {
        let (Some(partial), Some(layout)) = (&mut self.partial, &self.layout) else { return false };
        let joined = [&partial.bytes, &b"\n"[..], line.bytes].concat();
        let can_grow = partial.lines < MOST_LINES
            && joined.len() < LONGEST_PIECED_ROW
            && (self.is_live
                || partial.lines < 5
                || layout.columns.iter().any(|column| column.field == Some(Field::SubmitLine)));
        match layout.split(&joined, !self.is_live) {
            Ok(fit) => {
                let place = partial.place;
                self.partial = None;
                self.accept(fit, place, line.is_ended);
            }
            // A line that begins as a row does is another damaged row, not the rest of this one.
            Err(Misfit::Short)
                if can_grow && (self.is_live || !layout.resembles_row(&String::from_utf8_lossy(line.bytes))) =>
            {
                (partial.bytes, partial.lines) = (joined, partial.lines + 1)
            }
            Err(_) => {
                self.abandon_partial();
                return false;
            }
        }
        true
    }

    fn abandon_partial(&mut self) {
        let Some(partial) = self.partial.take() else { return };
        let text = String::from_utf8_lossy(&partial.bytes);
        if self.is_live
            || self.layout.as_ref().is_some_and(|layout| layout.resembles_row(text.lines().next().unwrap_or_default()))
        {
            self.damaged(partial.place, format!("{CUT_OFF}, or has too few fields"));
        } else {
            self.prose(&text);
        }
    }

    fn prose(&mut self, text: &str) {
        self.between = self.between.take().filter(|lines| lines.len() < 4 && text.contains(char::is_alphanumeric));
        self.between.iter_mut().for_each(|lines| lines.push(text.into()));
    }

    fn damaged(&mut self, place: Place, cause: String) {
        self.release();
        self.intake.damaged(place, cause);
    }

    fn accept(&mut self, mut fit: Fit, place: Place, is_ended: bool) {
        let columns = self
            .layout
            .as_ref()
            .filter(|layout| matches!(layout.separator, Separator::Delimiter(_)))
            .map_or(&[][..], |layout| &layout.columns);
        let is_name = |column: Option<&Column>| column.is_some_and(|column| column.field == Some(Field::JobName));
        // sacct prints nothing between rows, so what stands there is the rest of a name at the edge of a row.
        let is_step = fit.row.text(Field::JobId).is_some_and(|id| id.contains('.'));
        let stray = self
            .between
            .take()
            .filter(|lines| !lines.is_empty() && (is_step || !lines.concat().contains(' ')))
            .map(|lines| lines.join("\n"));
        match (stray, &mut self.previous) {
            (Some(rest), Some((previous, _))) if is_name(columns.last()) => {
                previous.row.edit(Field::JobName, |name| format!("{name}\n{rest}"))
            }
            (Some(start), _) if is_name(columns.first()) => {
                fit.row.edit(Field::JobName, |name| format!("{start}\n{name}"))
            }
            _ => {}
        }
        let last = columns.last().copied().filter(|_| !is_ended);
        if let Some((field, value)) = last.and_then(|column| {
            Some((column.field?, fit.row.text(column.field?).filter(|value| looks_cut(column, value))?))
        }) {
            fit.unreadable =
                Some(format!("{} is {}, which looks cut off", field.name(), crate::source::damage::quoted(value)));
            fit.row.cut.insert(field);
        }
        self.release();
        (self.previous, self.between) = (Some((fit, place)), Some(Vec::new()));
    }

    fn release(&mut self) {
        self.between = None;
        if let Some((fit, place)) = self.previous.take() {
            self.intake.push(fit, place);
        }
    }

    fn settle(&mut self) {
        self.abandon_partial();
        self.release();
    }
}

/// Whether the last value of a file that has no final newline is only the start of one.
fn looks_cut(column: Column, value: &str) -> bool {
    match (column.kind, column.field) {
        (_, Some(Field::ElapsedRaw | Field::TimelimitRaw)) => false,
        // Sizes in bytes are whole pages; any other bare number has lost its unit.
        (Kind::Size, _) => decimal(value).is_some_and(|bytes| bytes % 4096.0 != 0.0),
        (Kind::Span, _) => {
            value.starts_with(|c: char| c.is_ascii_digit())
                && !value.contains('.')
                && value.split(':').nth(2).is_none_or(|seconds| seconds.len() < 2)
        }
        (Kind::Tres, _) => !value.contains("node=") && !value.contains("vmem="),
        _ => false,
    }
}
