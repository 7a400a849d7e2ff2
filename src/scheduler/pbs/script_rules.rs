//! What the qsub of Torque or OpenPBS refuses or misreads in a script.

use super::codes::Family;
use super::resources::sum_over_chunks;
use crate::model::script_rules::{Flaw, Habits, ScriptRules};
use crate::model::{CommandLine, Setting};
use crate::text::pattern;
use crate::units::Bytes;
use crate::values::whole;

const SIZES: [&str; 4] = ["mem", "pmem", "vmem", "pvmem"];
const SUFFIXES: [&str; 2] = ["gb", "mb"];

pattern!(TIME = r"^[0-9.]*(:[0-9.]*){0,3}$");
pattern!(COLON_FOR_EQUALS = r"\b(ppn|gpus|ncpus|ngpus|mpiprocs|mem):([0-9])");
pattern!(BARE_MEMORY_OF_CHUNK = r"\bmem=([0-9]+)($|[:+])");

const OPENPBS: Habits = Habits {
    needs_interpreter: false,
    // Some sites have a qsub of their own.
    refuses_stray_words: false,
    refuses_open_quotes: false,
    output_options: ["-e", "-o"],
    path_options: &[],
    stay_option: None,
    without_output: "will run, but its output will not be delivered",
    task_placeholder: Some("^array_index^"),
    placeholders: &[("PBS_ARRAY_INDEX", "^array_index^")],
    false_friends: &[],
    of_plugins: &[],
};
const TORQUE: Habits = Habits {
    task_placeholder: None,
    placeholders: &[],
    path_options: &["-d", "-w"],
    ..OPENPBS
};

impl ScriptRules for Family {
    fn habits(&self) -> &'static Habits {
        if *self == Self::Torque { &TORQUE } else { &OPENPBS }
    }

    fn suits(&self, options: &CommandLine) -> bool {
        let has_a_range = options.value("-J").is_some_and(|tasks| tasks.contains('-'));
        *self == Self::OpenPbs || (options.resource("-l", &["select"]).is_none() && !has_a_range)
    }

    fn flaw(&self, setting: &Setting) -> Option<Flaw> {
        let value = setting.value();
        if setting.is_for("-l", &["walltime"]) && !TIME.is_match(value) {
            Some(Flaw::of_time(value, "H:MM:SS"))
        } else if setting.is_for("-l", &["walltime"]) {
            Flaw::of_bare_seconds(value).or_else(|| Flaw::of_minutes_for_hours(value))
        } else if setting.is_for("-l", &SIZES) {
            Flaw::of_bare_size(value, Bytes::BYTE, SUFFIXES)
        } else if setting.is_for("-l", &["nodes", "select"]) {
            flaw_of_chunks(value)
        } else if setting.name == "-j" && matches!(value, "y" | "yes") {
            Some(Flaw::Malformed { expected: "oe, eo or n", meant: Some("oe".into()) })
        } else if setting.name == "-c" && value == "wd" {
            Some(Flaw::Malformed { expected: "left out, with cd $PBS_O_WORKDIR among the commands", meant: None })
        } else {
            None
        }
    }

    fn expands(&self, _: &str) -> bool {
        *self == Self::Torque
    }

    fn cores(&self, options: &CommandLine) -> Option<u32> {
        let resource = |names| options.resource("-l", names);
        match (resource(&["select"]), resource(&["nodes"])) {
            (Some(chunks), _) => sum_over_chunks(chunks, "ncpus", 1),
            (_, Some(nodes)) => sum_over_chunks(nodes, "ppn", 1),
            _ => resource(&["ncpus", "procs"]).map_or(Some(1), whole),
        }
    }

    fn layout<'a>(&self, options: &'a CommandLine) -> Option<&'a str> {
        options.resource("-l", &["select"])
    }
}

fn flaw_of_chunks(chunks: &str) -> Option<Flaw> {
    if COLON_FOR_EQUALS.is_match(chunks) {
        let meant = COLON_FOR_EQUALS.replace_all(chunks, "$1=$2").into_owned();
        return Some(Flaw::Malformed {
            expected: "written with = between each name and its number",
            meant: Some(meant),
        });
    }
    let bare = BARE_MEMORY_OF_CHUNK.captures(chunks)?.get(1)?;
    let Flaw::MissingUnit { read_as, meant } = Flaw::of_bare_size(bare.as_str(), Bytes::BYTE, SUFFIXES)? else {
        return None;
    };
    Some(Flaw::MissingUnit {
        read_as,
        meant: [&chunks[..bare.start()], &meant, &chunks[bare.end()..]].concat(),
    })
}
