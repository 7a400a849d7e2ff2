//! Advice as lines for a job script, with what a reader must know before pasting them.

use serde_json::Value;
use serde_json::json;

use crate::analysis::advice::{Advice, Ceiling};
use crate::analysis::limits::Limit;
use crate::model::{MemoryPer, Setting};
use crate::output::figures::size;
use crate::output::report::{Block, Section};
use crate::text::counted;

/// A line for each thing that changes.
pub fn lines(advice: &Advice) -> Vec<String> {
    let grammar = advice.dialect.submitter().grammar();
    advice.settings().iter().map(|setting| grammar.directive(setting)).collect()
}

/// The same as options of a command line.
pub fn options(advice: &Advice) -> String {
    advice.settings().iter().flat_map(Setting::words).collect::<Vec<_>>().join(" ")
}

/// As `options`, with the total where the memory is for each share.
pub fn options_with_total(advice: &Advice) -> String {
    let total = advice.request.changed_memory().filter(|_| advice.request.memory_shares() > 1);
    options(advice) + &total.map_or(String::new(), |total| format!(" ({} in all)", size(total)))
}

pub fn section(heading: &str, advice: &Advice) -> Section {
    let lines = lines(advice);
    let notes = Block::Bullets(caveats(advice));
    if lines.is_empty() {
        return Section::plain(vec![notes]);
    }
    Section::new(
        format!("{heading} (based on {})", counted(advice.runs, "run")),
        vec![Block::Directives(lines), notes],
    )
}

pub fn object(advice: Option<&Advice>) -> Value {
    let Some(advice) = advice else { return Value::Null };
    json!({
        "time_s": advice.request.time.map(|time| time.0),
        "mem_bytes": advice.request.memory.map(|memory| memory.0),
        "cores": advice.request.cores,
        "directives": lines(advice),
        "caveats": caveats(advice),
        "runs": advice.runs,
    })
}

/// What to do where the queue gives less than is needed.
pub fn ceiling(advice: &Advice) -> Option<String> {
    let Ceiling { limit, is_reached } = advice.ceiling?;
    let queue = advice.queue.as_deref()?;
    let (what, remedy) = match limit {
        Limit::Time => ("time", "Have the program checkpoint and restart, or split the work."),
        Limit::Memory => ("memory", "Split the work, or spread it over more nodes."),
    };
    Some(match &advice.request.queue {
        Some(other) => format!("Queue {queue} allows no more {what}. Queue {other} does, if you may use it."),
        None if is_reached => {
            format!("Queue {queue} allows no more {what}, and no other queue is known to allow enough. {remedy}")
        }
        None => format!("This is the most {what} that queue {queue} allows."),
    })
}

fn caveats(advice: &Advice) -> Vec<String> {
    let new = &advice.request;
    let old = &new.old;
    let terms = advice.dialect.terms(&old.syntax);
    let mut caveats = Vec::from_iter(ceiling(advice));
    if advice.is_lifted {
        caveats.push("An earlier run of the same work needed more, so this allows for that run.".into());
    } else if advice.is_lower_bound && advice.ceiling.is_none() {
        caveats.push("The job stopped before it showed how much it needs, so it may need more still.".into());
    }
    if let Some(total) = new.changed_memory().filter(|_| new.memory_shares() > 1) {
        let share = match old.syntax.memory_per {
            MemoryPer::Core => terms.core,
            MemoryPer::Gpu => "GPU",
            MemoryPer::Node | MemoryPer::Job => "node",
        };
        caveats.push(format!("The memory is for each {share}: {} in all.", size(total)));
    }
    caveats.extend(advice.dialect.submitter().lines_to_replace(new).map(String::from));
    if new.cuts_memory() && old.syntax.limits_virtual_memory {
        caveats.push(format!(
            "Try one job first: {} also limits address space, and Java, CUDA and Go reserve far more than they use.",
            terms.memory
        ));
    }
    if new.changed_memory().is_some() && old.syntax.memory_per == MemoryPer::Node && old.nodes.is_none() {
        caveats
            .push("The record lacks the number of nodes. If there were several, divide the memory among them.".into());
    }
    if new.changed_memory().is_some() && !new.cuts_memory() && old.exclusive {
        caveats.push("It had whole nodes: if none is this large, it needs high-memory nodes, or more of them.".into());
    }
    if new.changed_cores().is_some() {
        caveats.push("The cores follow its average use. A job that works in parallel bursts will take longer.".into());
    }
    caveats
}
