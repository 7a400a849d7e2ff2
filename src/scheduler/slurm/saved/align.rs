//! Sharing out the pieces of a line among the columns, by their order and their shape.
//!
//! sacct escapes nothing and people edit its output, so a value can be several pieces, or none. Every way to share
//! them out is weighed, and the lightest stands.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

/// A line that needs more tries than this is no row.
const MOST_TRIES: usize = 200_000;

pub enum AlignError {
    NoWay,
    TwoWays { weight: u32 },
}

/// One column taking some pieces.
struct Choice {
    pieces: Range<usize>,
    /// That of the lightest way to fill the columns up to and with this one.
    total: u32,
}

pub struct Alignment {
    /// Those of each column.
    pub pieces: Vec<Range<usize>>,
    pub weight: u32,
}

/// Finds the lightest way.
///
/// `sizes` says how many pieces a column can take, and `weigh` how unlike its values they are, if they can be one
/// at all. Two ways that are as light as each other must agree wherever `differ` says that it matters.
pub fn align(
    columns: usize,
    pieces: usize,
    sizes: impl Fn(usize) -> RangeInclusive<usize>,
    weigh: impl Fn(usize, Range<usize>) -> Option<u32>,
    differ: impl Fn(usize, Range<usize>, Range<usize>) -> bool,
) -> Result<Alignment, AlignError> {
    let mut needed_later: usize = (0..columns).map(|column| *sizes(column).start()).sum();
    let mut lightest = BTreeMap::from([(0, 0)]);
    let mut choices: Vec<Vec<Choice>> = Vec::with_capacity(columns);
    let mut tries = 0;
    for column in 0..columns {
        let (least, most) = sizes(column).into_inner();
        needed_later -= least;
        let mut own = Vec::new();
        for (&start, &before) in &lightest {
            for end in start + least..=start.saturating_add(most).min(pieces.saturating_sub(needed_later)) {
                tries += 1;
                if tries > MOST_TRIES {
                    return Err(AlignError::NoWay);
                }
                own.extend(
                    weigh(column, start..end).map(|weight| Choice { pieces: start..end, total: before + weight }),
                );
            }
        }
        lightest.clear();
        for choice in &own {
            let total = lightest.entry(choice.pieces.end).or_insert(choice.total);
            *total = choice.total.min(*total);
        }
        own.retain(|choice| lightest[&choice.pieces.end] == choice.total);
        choices.push(own);
    }
    let &weight = lightest.get(&pieces).ok_or(AlignError::NoWay)?;
    let pieces = trace_back(choices, pieces, differ).ok_or(AlignError::TwoWays { weight })?;
    Ok(Alignment { pieces, weight })
}

/// Of equal ways, the one in which the earlier columns take more. `None` if they differ.
fn trace_back(
    choices: Vec<Vec<Choice>>,
    pieces: usize,
    differ: impl Fn(usize, Range<usize>, Range<usize>) -> bool,
) -> Option<Vec<Range<usize>>> {
    let mut ends = BTreeSet::from([pieces]);
    let mut chosen: Vec<Range<usize>> = Vec::new();
    for (column, own) in choices.into_iter().enumerate().rev() {
        let open: Vec<_> = own
            .into_iter()
            .map(|choice| choice.pieces)
            .filter(|range| ends.contains(&range.end))
            .collect();
        let end = chosen.last().map_or(pieces, |next| next.start);
        let best = open.iter().rfind(|range| range.end == end)?;
        if open.iter().any(|other| differ(column, best.clone(), other.clone())) {
            return None;
        }
        chosen.push(best.clone());
        ends = open.iter().map(|range| range.start).collect();
    }
    chosen.reverse();
    Some(chosen)
}
