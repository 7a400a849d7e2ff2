//! Advice as lines for a job script, with what a reader must know before pasting them.

use serde_json::{Value, json};

use crate::analysis::advice::Advice;
use crate::model::MemoryPer;
use crate::output::figures::size;
use crate::output::page::Page;
use crate::output::style::Tone;

/// A line for each thing that changes.
pub fn lines(advice: &Advice) -> Vec<String> {
    advice.dialect.directives(&advice.request).iter().map(ToString::to_string).collect()
}

/// The lines start at the margin, where a scheduler needs them.
pub fn write(heading: &str, advice: &Advice, page: &mut Page) {
    page.heading(heading);
    lines(advice).iter().for_each(|line| page.verbatim(line));
    caveats(advice).iter().for_each(|caveat| page.prose("  ", caveat, Tone::Plain));
}

pub fn object(advice: Option<&Advice>) -> Value {
    let Some(advice) = advice else { return Value::Null };
    json!({
        "time_s": advice.request.time.map(|time| time.0),
        "mem_bytes": advice.request.memory.map(|memory| memory.0),
        "cores": advice.request.cores,
        "directives": lines(advice),
        "caveats": caveats(advice),
    })
}

fn caveats(advice: &Advice) -> Vec<String> {
    let new = &advice.request;
    let old = &new.old;
    let terms = advice.dialect.terms(&old.syntax);
    let mut caveats = Vec::new();
    if advice.is_lower_bound {
        caveats.push("A kill shows only that it needs more, so this is twice as much; it may need more still.".into());
    }
    if let Some(total) = new.changed_memory()
        && new.memory_shares() > 1
    {
        let share = if old.syntax.memory_per == MemoryPer::Core { terms.core } else { "node" };
        caveats.push(format!("The memory is for each {share}: {} in all.", size(total)));
    }
    if new.cuts_memory() && old.syntax.limits_virtual_memory {
        caveats.push(format!(
            "{} also caps address space, which the record may not show: a program that maps far more than it uses \
             (Java, CUDA, Go) can fail with less. Try one job first.",
            terms.memory
        ));
    }
    if new.changed_memory().is_some() && old.syntax.memory_per == MemoryPer::Node && old.nodes.is_none() {
        caveats.push("This is for one node, as the record lacks the number of nodes; divide it among several.".into());
    }
    if new.changed_memory().is_some() && !new.cuts_memory() && old.exclusive {
        caveats.push("It had whole nodes: if none is this large, it needs high-memory nodes, or more of them.".into());
    }
    if new.changed_cores().is_some() {
        caveats
            .push("The cores are sized on average use; a job that works in parallel bursts will take longer.".into());
    }
    caveats
}
