//! Shortening a list of names so that they can still be told apart.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use tabled::grid::records::vec_records::Cell;

use super::grid::shorten;

const GAP: &str = "...";

/// What a long name shares with another goes first. Names that would then be the same are left whole.
pub fn shortened(names: &[String], width: usize) -> Vec<String> {
    let distinct: BTreeSet<&str> = names.iter().map(String::as_str).collect();
    let shorten_one = |name: &str| {
        let neighbours = [
            distinct.range::<str, _>((Unbounded, Excluded(name))).next_back(),
            distinct.range::<str, _>((Excluded(name), Unbounded)).next(),
        ];
        let shared = neighbours
            .into_iter()
            .flatten()
            .map(|other| shared_length(name, other))
            .max()
            .unwrap_or(0);
        if name.width() <= width || shared <= 2 * GAP.len() {
            return shorten(name, width).into_owned();
        }
        let room = width - GAP.len();
        // From the word in which it first differs, or from further back if the rest then fits.
        let word = name[..shared]
            .rfind(['_', '-', '.', ' ', ':'])
            .map(|end| end + 1)
            .filter(|word| shared - word < room / 2);
        let start = word.unwrap_or(shared).min(name.ceil_char_boundary(name.len().saturating_sub(room)));
        format!("{GAP}{}", shorten(&name[start..], room))
    };
    let short: BTreeMap<_, _> = distinct.iter().map(|&name| (name, shorten_one(name))).collect();
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    short.values().for_each(|name| *uses.entry(name).or_default() += 1);
    let choose =
        |name: &String| short.get(name.as_str()).filter(|short| uses[short.as_str()] == 1).unwrap_or(name).clone();
    names.iter().map(choose).collect()
}

fn shared_length(one: &str, other: &str) -> usize {
    one.chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .map(|(c, _)| c.len_utf8())
        .sum()
}
