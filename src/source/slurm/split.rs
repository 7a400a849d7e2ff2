//! Cutting a line of sacct into its values.

use std::borrow::Cow;
use std::ops::Range;

use super::field::{Column, Field, Kind};
use super::row::Row;
use crate::source::damage::quoted;

/// How many ways of sharing out surplus delimiters are tried.
const SEARCH_STEPS: usize = 5000;

pub struct Layout {
    pub columns: Vec<Column>,
    pub separator: Separator,
    /// How far the header is indented or quoted.
    pub margin: usize,
    /// Lines end in commas that a spreadsheet added.
    pub is_padded: bool,
}

#[derive(PartialEq, Eq)]
pub enum Separator {
    Delimiter(String),
    /// Each column's bytes.
    Fixed(Vec<Range<usize>>),
    /// Fixed-width output without its rule.
    Spaces,
}

pub enum Misfit {
    /// The row may go on in the next line, since a name can hold a newline.
    Short,
    Wrong(String),
}

pub struct Fit {
    pub row: Box<Row>,
    /// A value that could not be read, although the row could.
    pub unreadable: Option<String>,
}

impl Layout {
    /// With `strictly`, every value must be sound: for a row that was pieced together.
    pub fn split(&self, line: &[u8], strictly: bool) -> Result<Fit, Misfit> {
        let line = if self.is_padded {
            &line[..line.iter().rposition(|&byte| byte != b',').map_or(0, |last| last + 1)]
        } else {
            line
        };
        let text = String::from_utf8_lossy(line);
        let margin = text.bytes().take(self.margin).take_while(|byte| b"> ".contains(byte)).count();
        match &self.separator {
            // Quotes come from a spreadsheet: sacct writes a backtick for each one in a name.
            Separator::Delimiter(delimiter) if delimiter.len() == 1 && text.contains('"') => {
                let text = &text[margin..];
                // Only a cell that begins with a quote is quoted; a command line can have some in the middle.
                let opens_a_cell = text.starts_with('"') || text.contains(&format!("{delimiter}\""));
                let as_written = || self.split_delimited(text, delimiter, strictly);
                match self.split_quoted(text, delimiter, strictly) {
                    Err(Misfit::Short) if opens_a_cell && !text.matches('"').count().is_multiple_of(2) => {
                        Err(Misfit::Short)
                    }
                    Err(misfit) if opens_a_cell => as_written().map_err(|_| misfit),
                    quoted => quoted.or_else(|_| as_written()),
                }
            }
            Separator::Delimiter(delimiter) => self.split_delimited(&text[margin..], delimiter, strictly),
            Separator::Spaces => self.split_words(&text[margin..]),
            Separator::Fixed(ranges) => {
                // sacct pads by bytes. Text that went through an editor may be padded by characters.
                let as_characters = || {
                    let characters: Vec<_> =
                        text.trim_matches('"').chars().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect();
                    self.split_fixed(ranges, &characters, ' ', |cell| cell.iter().collect::<String>().into(), strictly)
                };
                let by_bytes = self.split_fixed(ranges, line, b' ', String::from_utf8_lossy, strictly);
                let as_words = |misfit: &Misfit| {
                    self.split_words(&text[margin..])
                        .ok()
                        .filter(|_| matches!(misfit, Misfit::Wrong(_)) || !text.contains("  "))
                };
                by_bytes.or_else(|misfit| as_characters().ok().or_else(|| as_words(&misfit)).ok_or(misfit))
            }
        }
    }

    /// Whether a line that does not fit was meant as a row, or is only prose.
    pub fn resembles_row(&self, line: &str) -> bool {
        let line = line.trim_start_matches(['>', ' ', '"']);
        let (delimiter, is_delimited) = match &self.separator {
            Separator::Delimiter(delimiter) => (delimiter.as_str(), true),
            _ => (" ", false),
        };
        let values: Vec<_> =
            line.split(delimiter).filter(|value| is_delimited || !value.is_empty()).take(500).collect();
        let begins_with_id = self.columns[0].kind == Kind::Id
            && values.first().is_some_and(|id| Kind::Id.accepts(id.trim_end_matches('+')));
        let is_prose = is_sentence(line);
        let has_state = values.iter().any(|value| Kind::State.accepts(value) && !value.contains(char::is_lowercase));
        (is_delimited && values.len() > 2.max(self.columns.len() / 2) && (delimiter != "," || !is_prose))
            || (!is_prose && (begins_with_id || (has_state && values.len() > 1)))
    }

    fn split_quoted(&self, text: &str, delimiter: &str, strictly: bool) -> Result<Fit, Misfit> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .delimiter(delimiter.as_bytes()[0])
            .from_reader(text.as_bytes());
        let cells = reader.records().next().and_then(Result::ok).ok_or(Misfit::Short)?;
        match cells.len() {
            // The whole line was one cell.
            1 => self.split_delimited(&cells[0], delimiter, strictly),
            count if count == self.columns.len() && text.matches('"').count().is_multiple_of(2) => {
                self.fill(cells.iter().map(|cell| (cell, false)), strictly)
            }
            _ => Err(Misfit::Short),
        }
    }

    fn split_delimited(&self, text: &str, delimiter: &str, strictly: bool) -> Result<Fit, Misfit> {
        let mut start = 0;
        let ends = memchr::memmem::find_iter(text.as_bytes(), delimiter).chain([text.len()]);
        let pieces: Vec<_> = ends.map(|end| std::mem::replace(&mut start, end + delimiter.len())..end).collect();
        if pieces.len() < self.columns.len() {
            return Err(Misfit::Short);
        }
        if pieces.len() == self.columns.len() {
            return self.fill(pieces.into_iter().map(|piece| (&text[piece], false)), strictly);
        }
        let mut search =
            Search { text, delimiter, columns: &self.columns, steps: 0, values: Vec::new(), found: Vec::new() };
        search.share_out(&pieces);
        let used = |values: &[&'_ str]| -> Vec<String> {
            self.columns
                .iter()
                .zip(values)
                .filter(|(column, _)| column.field.is_some() && column.kind != Kind::Free)
                .map(|(_, value)| (*value).into())
                .collect()
        };
        match search.found.split_first() {
            Some((first, others)) if others.iter().all(|other| used(other) == used(first)) => {
                self.fill(first.iter().map(|value| (*value, false)), true)
            }
            Some(_) => Err(Misfit::Wrong("a value holds the delimiter, and the row can be read in two ways".into())),
            None => {
                Err(Misfit::Wrong(format!("it has {} fields, but the header has {}", pieces.len(), self.columns.len())))
            }
        }
    }

    fn split_fixed<'a, T: PartialEq>(
        &self,
        ranges: &[Range<usize>],
        line: &'a [T],
        space: T,
        decode: impl Fn(&'a [T]) -> Cow<'a, str>,
        strictly: bool,
    ) -> Result<Fit, Misfit> {
        let misaligned = || Misfit::Wrong("its columns do not line up with the header".into());
        let mut cells = Vec::with_capacity(ranges.len());
        for range in ranges {
            if line.get(range.end).is_some_and(|after| *after != space) {
                return Err(misaligned());
            }
            let cell = decode(&line[range.start.min(line.len())..range.end.min(line.len())]);
            // A value that is set right ends at its column's edge, so a line that stops short of that is cut.
            if line.len() < range.end && cell.starts_with(' ') && !cell.trim().is_empty() {
                return Err(Misfit::Short);
            }
            let is_cut = line.len() >= range.end && cell.ends_with('+') && !cell.starts_with(' ');
            cells.push((cell, is_cut));
        }
        let fit = self.fill(cells.iter().map(|(cell, is_cut)| (cell.trim_matches(' '), *is_cut)), strictly);
        fit.map_err(
            |misfit| if ranges.last().is_some_and(|last| line.len() < last.start) { Misfit::Short } else { misfit },
        )
    }

    /// For a row whose spacing is lost: it can be read only if no value is blank.
    fn split_words(&self, text: &str) -> Result<Fit, Misfit> {
        let text = text.replace("CANCELLED by ", "CANCELLED\0by\0").replace("None assigned", "None\0assigned");
        let words: Vec<_> = text.split_whitespace().map(|word| word.replace('\0', " ")).collect();
        if words.len() != self.columns.len() {
            return Err(Misfit::Wrong(
                "its columns do not line up with the header; paste it unchanged, or use sacct -P".into(),
            ));
        }
        self.fill(words.iter().map(|word| (word.as_str(), word.ends_with('+'))), true)
    }

    fn fill<'a>(&self, values: impl Iterator<Item = (&'a str, bool)>, strictly: bool) -> Result<Fit, Misfit> {
        let mut fit = Fit { row: Box::default(), unreadable: None };
        for (column, (value, is_cut)) in self.columns.iter().zip(values) {
            let value = if column.kind == Kind::Free { value.trim_matches(' ') } else { value.trim() };
            let is_checked = column.field.is_some() || column.kind == Kind::Nothing || strictly;
            let is_sound = match column.kind {
                Kind::Id if is_cut => value.starts_with(|c: char| c.is_ascii_digit()),
                // A list is read entry by entry, and a bad one costs only itself.
                Kind::Tres | Kind::Hosts | Kind::Word if !strictly => true,
                kind => !is_checked || (is_cut && kind != Kind::State) || kind.accepts(value),
            };
            let fault = || format!("{} is {}", column.field.map_or("a value", Field::name), quoted(value));
            if !is_sound && (strictly || column.kind.is_essential()) {
                let remedy = if column.kind == Kind::Time {
                    ", which is no full date; run sacct with SLURM_TIME_FORMAT=standard"
                } else {
                    ""
                };
                return Err(Misfit::Wrong(fault() + remedy));
            }
            let Some(field) = column.field else { continue };
            let is_lost = is_cut
                && matches!(column.kind, Kind::Time | Kind::Span | Kind::Count | Kind::Size)
                && !value.starts_with(char::is_alphabetic);
            if !is_sound || is_lost {
                fit.unreadable.get_or_insert_with(fault);
            }
            fit.row.set(field, value);
            if is_cut {
                fit.row.cut.insert(field);
            }
        }
        Ok(fit)
    }
}

/// Several plain words with single spaces between them, which no row of sacct has outside a name.
pub fn is_sentence(line: &str) -> bool {
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    !line.trim().contains("   ") && line.split(' ').filter(is_word).count() > 2
}

/// Finds which values hold the delimiter, from what every other column must look like.
struct Search<'a> {
    text: &'a str,
    delimiter: &'a str,
    columns: &'a [Column],
    steps: usize,
    values: Vec<&'a str>,
    found: Vec<Vec<&'a str>>,
}

impl Search<'_> {
    fn share_out(&mut self, pieces: &[Range<usize>]) {
        let Some(column) = self.columns.get(self.values.len()) else {
            return self.found.extend(pieces.is_empty().then(|| self.values.clone()));
        };
        let surplus = pieces.len() - (self.columns.len() - self.values.len());
        let room = match column.kind {
            // A name that holds a whole row is two rows run together.
            Kind::Free if column.field == Some(Field::JobName) => self.columns.len().saturating_sub(2).max(3),
            Kind::Free => surplus,
            Kind::Id | Kind::Tres | Kind::Hosts if self.delimiter == "," => surplus,
            _ => 0,
        };
        // The first text takes as much as it can: a name holds a delimiter more often than a comment does.
        for extra in (0..=surplus.min(room)).rev() {
            self.steps += 1;
            if self.steps > SEARCH_STEPS {
                return;
            }
            let value = &self.text[pieces[0].start..pieces[extra].end];
            let is_host_list = || {
                extra == 0
                    || column.kind != Kind::Hosts
                    || value.contains('[')
                    || value.split(',').all(|name| name.starts_with(char::is_alphabetic))
            };
            if column.kind.accepts(value.trim()) && is_host_list() {
                self.values.push(value);
                self.share_out(&pieces[extra + 1..]);
                self.values.pop();
            }
        }
    }
}
