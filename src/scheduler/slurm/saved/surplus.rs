//! sacct escapes nothing, so a row can have too many delimiters. What every other column must look like shows
//! which values hold them.

use std::ops::Range;

use super::spreadsheet::is_sound_or_restorable;
use crate::scheduler::slurm::field::{Column, Field, Kind};

/// How many ways of sharing out the delimiters are tried.
const MOST_STEPS: usize = 5000;

/// The values of a row that has more `pieces` than columns.
pub fn share_out<'a>(
    text: &'a str,
    delimiter: &str,
    pieces: &[Range<usize>],
    columns: &[Column],
) -> Result<Vec<&'a str>, String> {
    let mut search = Search { text, delimiter, columns, steps: 0, values: Vec::new(), readings: Vec::new() };
    search.place(pieces);
    let Some((first, others)) = search.readings.split_first() else {
        return Err(format!("it has {} fields, but the header has {}", pieces.len(), columns.len()));
    };
    let matters = |&index: &usize| columns[index].field.is_some() && columns[index].kind != Kind::Free;
    if (0..columns.len())
        .filter(matters)
        .any(|index| others.iter().any(|other| other[index] != first[index]))
    {
        return Err("a value holds the delimiter, and the row can be read in two ways".into());
    }
    Ok(first.clone())
}

struct Search<'a, 'b> {
    text: &'a str,
    delimiter: &'b str,
    columns: &'b [Column],
    steps: usize,
    /// For the columns filled so far.
    values: Vec<&'a str>,
    readings: Vec<Vec<&'a str>>,
}

impl Search<'_, '_> {
    fn place(&mut self, pieces: &[Range<usize>]) {
        let Some(&column) = self.columns.get(self.values.len()) else {
            if pieces.is_empty() {
                self.readings.push(self.values.clone());
            }
            return;
        };
        let surplus = pieces.len() - (self.columns.len() - self.values.len());
        // The first text takes as much as it can: a name holds a delimiter more often than a comment does.
        for extra in (0..=surplus.min(self.room_in(column))).rev() {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return;
            }
            let value = &self.text[pieces[0].start..pieces[extra].end];
            let is_bad_list = column.kind == Kind::Hosts && extra > 0 && !is_host_list(value);
            if is_sound_or_restorable(column.kind, value.trim()) && !is_bad_list {
                self.values.push(value);
                self.place(&pieces[extra + 1..]);
                self.values.pop();
            }
        }
    }

    /// How many delimiters a value of this column can hold.
    fn room_in(&self, column: Column) -> usize {
        match column.kind {
            // A name that holds a whole row is two rows run together.
            Kind::Free if column.field == Some(Field::JobName) => self.columns.len().saturating_sub(2).max(3),
            Kind::Free => usize::MAX,
            Kind::Id | Kind::Tres | Kind::Hosts if self.delimiter == "," => usize::MAX,
            _ => 0,
        }
    }
}

fn is_host_list(value: &str) -> bool {
    value.contains('[') || value.split(',').all(|name| name.starts_with(char::is_alphabetic))
}
