//! Recognising sacct's header, and working out from it how the rows are laid out.

use super::field::{Column, Field};
use super::split::{Layout, Separator};

const LONGEST_DELIMITER: usize = 16;

pub fn parse(line: &str) -> Option<Layout> {
    // Mail quotes lines with `>`, and a spreadsheet pads them with commas and may put quotes around any cell.
    let margin = line.len() - line.trim_start_matches(['>', ' ', '\u{a0}']).len();
    let unquoted = line[margin..].replace('"', "").replace('\u{a0}', " ");
    let text = unquoted.trim_end_matches(' ');
    let first_end = text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len());
    let is_padded = text.ends_with(',') && !text[first_end..].starts_with(',');
    let text = if is_padded { text.trim_end_matches(',') } else { text };
    if !text.starts_with(|c: char| c.is_ascii_alphabetic())
        || !["job", "state"].iter().any(|word| text.to_lowercase().contains(word))
    {
        return None;
    }

    let rest = text[first_end..].trim_start_matches(' ');
    let delimited = |delimiter: &str| {
        let (names, is_trailing) = text.strip_suffix(delimiter).map_or((text, false), |names| (names, true));
        let mut columns = columns(names.split(delimiter).map(str::trim), Column::named)?;
        columns.extend(is_trailing.then_some(Column::TRAILING));
        Some(Layout { columns, separator: Separator::Delimiter(delimiter.into()), margin, is_padded })
    };
    let guesses = (1..=LONGEST_DELIMITER)
        .filter_map(|length| rest.get(..length))
        .filter(|guess| !guess.starts_with(char::is_alphabetic));
    let spaced = || {
        let columns = columns(text.split_whitespace(), |name| {
            Column::named(name).or_else(|| Column::abbreviated(name).filter(|_| name.len() > 3))
        })?;
        Some(Layout { columns, separator: Separator::Spaces, margin, is_padded })
    };
    let known = |layout: &Layout| layout.columns.iter().filter(|column| column.field.is_some()).count();
    guesses.chain([",", ";", "\t", "|"]).filter_map(delimited).chain(spaced()).rev().max_by_key(known)
}

/// A newer Slurm has fields that jobstats does not know, but a line of mostly such words is prose.
fn columns<'a>(names: impl Iterator<Item = &'a str>, lookup: impl Fn(&str) -> Option<Column>) -> Option<Vec<Column>> {
    let is_a_name =
        |name: &str| name.len() < 40 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_ ".contains(&byte));
    let columns: Vec<Option<Column>> =
        names.map(|name| is_a_name(name).then(|| lookup(name))).collect::<Option<_>>()?;
    let has = |field| columns.iter().flatten().any(|column| column.field == Some(field));
    let is_of_jobs =
        has(Field::JobId) || has(Field::JobIdRaw) || (columns.len() > 1 && (has(Field::State) || has(Field::JobName)));
    (is_of_jobs && columns.iter().flatten().count() * 4 >= columns.len() * 3)
        .then(|| columns.iter().map(|column| column.unwrap_or(Column::UNKNOWN)).collect())
}

/// Takes the columns' places from the rule under a fixed-width header.
pub fn apply_rule(layout: &mut Layout, line: &str) -> bool {
    let line = line.replace('\u{a0}', " ");
    let is_rule = line.contains("--") && line.bytes().all(|byte| b"- >\t,\"".contains(&byte));
    if is_rule && layout.separator == Separator::Spaces {
        let starts = line.match_indices('-').map(|(at, _)| at).filter(|&at| !line[..at].ends_with('-'));
        let ranges: Vec<_> = starts
            .map(|start| start..line[start..].find(|c| c != '-').map_or(line.len(), |width| start + width))
            .collect();
        if ranges.len() == layout.columns.len() {
            layout.separator = Separator::Fixed(ranges);
        }
    }
    is_rule
}
