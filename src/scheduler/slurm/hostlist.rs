//! Lists of nodes, such as `ddy[08-09],smf1`.

use std::collections::BTreeSet;

use crate::model::{TaskRange, TaskSet};
use crate::text::Text;

const MOST_NAMES: usize = 200_000;

/// `None` if the list was cut short before the first name ended.
pub fn first(hosts: &str, is_cut: bool) -> Option<Text> {
    let mut name = Text::default();
    let mut rest = hosts;
    while let Some((before, inside)) = rest.split_once(['[']).filter(|(before, _)| !before.contains(',')) {
        name.push_str(before);
        name.push_str(&inside[..inside.find([',', '-', ']'])?]);
        let Some((_, after)) = inside.split_once([']']) else { return Some(name) };
        rest = after;
    }
    match rest.split_once([',']) {
        Some((end, _)) => Some(name + end),
        None if is_cut => None,
        None => Some(name + rest),
    }
}

pub fn count(hosts: &str) -> Option<u32> {
    let mut total = 0u64;
    // `r[1-2]n[1-4]` is eight names.
    let mut in_this_name = 1u64;
    let mut rest = hosts;
    while let Some(at) = rest.find(['[', ',']) {
        if let Some(inside) = rest[at..].strip_prefix('[') {
            let (ranges, after) = inside.split_once([']'])?;
            in_this_name = in_this_name.checked_mul(TaskSet::parse(ranges)?.count())?;
            rest = after;
        } else {
            total = total.checked_add(in_this_name)?;
            in_this_name = 1;
            rest = &rest[at + 1..];
        }
    }
    total.checked_add(in_this_name)?.try_into().ok()
}

/// Every name, up to a number that no cluster reaches.
pub fn names(hosts: &str) -> Vec<Text> {
    let mut all = Vec::new();
    let mut begun = vec![Text::default()];
    let mut rest = hosts;
    loop {
        let (plain, after) = rest.split_at(rest.find(['[', ',']).unwrap_or(rest.len()));
        begun.iter_mut().for_each(|name| name.push_str(plain));
        if let Some((ranges, after)) = after.strip_prefix('[').and_then(|inside| inside.split_once([']'])) {
            let longer = begun.iter().flat_map(|name| numbers(ranges).map(move |number| name.clone() + &number));
            begun = longer.take(MOST_NAMES).collect();
            rest = after;
            continue;
        }
        all.append(&mut begun);
        match after.strip_prefix(',') {
            Some(after) if all.len() < MOST_NAMES => (begun, rest) = (vec![Text::default()], after),
            _ => return all,
        }
    }
}

/// `08`, `09` and `10` for `08-10`.
fn numbers(ranges: &str) -> impl Iterator<Item = String> {
    ranges.split([',']).flat_map(|range| {
        let width = range.find(['-']).unwrap_or(range.len()).min(20);
        let numbers = TaskRange::parse(range).into_iter().flat_map(|range| range.first..=range.last);
        numbers.map(move |number| format!("{number:0width$}"))
    })
}

pub fn overlap(one: &str, other: &str) -> bool {
    let one = BTreeSet::from_iter(names(one));
    names(other).iter().any(|name| one.contains(name))
}
