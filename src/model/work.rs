//! Which jobs are runs of the same work.

use compact_str::format_compact;

use super::attempt::Attempt;
use crate::text::Text;

const UUID_PARTS: [usize; 5] = [8, 4, 4, 4, 12];
const UUID_LENGTH: usize = 36;

/// What the names of such runs have in common, such as `sample_*_R*`.
pub fn pattern_of(attempt: &Attempt) -> Option<Text> {
    if let Some(rule) = &attempt.detail().rule {
        return Some(format_compact!("rule {rule}"));
    }
    let name = attempt.name.as_deref()?;
    // Nextflow names a job after its process, and puts the sample in brackets.
    if name.starts_with("nf-")
        && let Some((process, _)) = name.split_once('(')
    {
        return Some(process.trim_end_matches(['_', ' ']).into());
    }
    let mut pattern = Text::default();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let is_uuid = begins_with_uuid(rest);
        if !is_uuid && !first.is_ascii_digit() {
            pattern.push(first);
        } else if !pattern.ends_with('*') {
            pattern.push('*');
        }
        rest = &rest[if is_uuid { UUID_LENGTH } else { first.len_utf8() }..];
    }
    Some(pattern)
}

/// Snakemake names every job of a workflow with one uuid, so without its rule a job could be any part of it.
pub fn is_unknown(attempt: &Attempt) -> bool {
    let is_uuid = |name: &str| name.len() == UUID_LENGTH && begins_with_uuid(name);
    attempt.detail().rule.is_none() && attempt.name.as_deref().is_some_and(is_uuid)
}

/// From Snakemake's `rule_NAME_wildcards_...`.
pub fn rule_in(comment: &str) -> Option<Text> {
    comment.strip_prefix("rule_")?.split("_wildcards").next().map(Text::new)
}

fn begins_with_uuid(text: &str) -> bool {
    let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.get(..UUID_LENGTH)
        .is_some_and(|start| start.split('-').map(str::len).eq(UUID_PARTS) && start.split('-').all(is_hex))
}
