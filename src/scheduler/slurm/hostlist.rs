//! Lists of nodes, such as `ddy[08-09],smf1`.

use crate::model::TaskSet;
use crate::text::Text;

/// `None` if the list was cut short before the first name ended.
pub fn first(hosts: &str, is_cut: bool) -> Option<Text> {
    let mut name = Text::default();
    let mut rest = hosts;
    while let Some((before, inside)) = rest.split_once('[').filter(|(before, _)| !before.contains(',')) {
        name.push_str(before);
        name.push_str(&inside[..inside.find([',', '-', ']'])?]);
        let Some((_, after)) = inside.split_once(']') else { return Some(name) };
        rest = after;
    }
    match rest.split_once(',') {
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
            let (ranges, after) = inside.split_once(']')?;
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
