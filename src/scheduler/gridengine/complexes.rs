//! Whether a memory resource is for each slot, which is the cell's choice and in no record.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::input::{Context, command};
use crate::sys::lock;
use crate::text::Text;

/// As Grid Engine ships them, these only choose a host that has so much free.
const USUALLY_FOR_THE_JOB: [&str; 2] = ["mem_free", "virtual_free"];
const CONSUMABLE_COLUMN: usize = 5;

#[derive(Debug, Default)]
pub struct Complexes {
    can_ask: AtomicBool,
    /// What `qconf -sc` printed.
    listed: OnceLock<String>,
    readings: Mutex<BTreeMap<Text, bool>>,
}

impl Complexes {
    pub fn allow_asking(&self) {
        self.can_ask.store(true, Ordering::Relaxed);
    }

    pub fn is_for_each_slot(&self, resource: &str, cx: Context) -> bool {
        // The limits of a queue, such as h_vmem, are always multiplied.
        if resource.starts_with("h_") || resource.starts_with("s_") {
            return true;
        }
        let read = || self.of_the_cell(resource, cx).unwrap_or_else(|| assumed(resource, cx));
        *lock(&self.readings).entry(resource.into()).or_insert_with(read)
    }

    fn of_the_cell(&self, resource: &str, cx: Context) -> Option<bool> {
        if !self.can_ask.load(Ordering::Relaxed) {
            return None;
        }
        let listed = self.listed.get_or_init(|| {
            command::output(command::command("qconf", &[], cx).arg("-sc"), cx).map_or(String::new(), |(text, _)| text)
        });
        let line = listed.lines().find(|line| line.split_whitespace().next() == Some(resource))?;
        Some(line.split_whitespace().nth(CONSUMABLE_COLUMN)? == "YES")
    }
}

fn assumed(resource: &str, cx: Context) -> bool {
    let is_for_each_slot = !USUALLY_FOR_THE_JOB.contains(&resource);
    cx.console.hint(format_args!(
        "{resource} is taken to be for {}, as is usual; if it is not at this site, set gridengine.memory_per_slot = {}",
        if is_for_each_slot { "each slot" } else { "the whole job" },
        !is_for_each_slot
    ));
    is_for_each_slot
}
