//! The sample configuration: the shared settings, and each scheduler's own.

use std::collections::BTreeSet;

use crate::config::SAMPLE;
use crate::scheduler::Schedulers;

pub fn text() -> String {
    let schedulers = Schedulers::all();
    let names = Schedulers::names();
    let programs: BTreeSet<_> = schedulers.iter().flat_map(|scheduler| scheduler.programs()).collect();
    let commands: String = programs.iter().map(|program| format!("#{program} = \"{program}\"\n")).collect();
    let sections: Vec<_> = schedulers.iter().filter_map(|scheduler| scheduler.sample_settings()).collect();
    SAMPLE
        .replace("@NAMES@", &names.join(", "))
        .replace("@FIRST_NAME@", names[0])
        .replace("@COMMANDS@", &commands)
        .replace("@SECTIONS@", &sections.join("\n"))
}
