//! sbatch's options and directives.

use super::file_name;
use crate::model::submitter::{Directive, Placeholders, Resubmission, Submitter};
use crate::model::{CommandLine, Grammar, Launch, MemoryPer, NewRequest, Request, Setting, Stream, TaskSet, Workers};
use crate::text::Text;
use crate::units::{Bytes, Seconds};
use crate::values::whole;

/// The options that take no value, or only one that is joined on.
const SWITCHES: &str = "--consolidate-segments --contiguous --exclusive --get-user-env -H --hold --ignore-pbs --nice \
    -k --no-kill --no-requeue --oom-kill-step -O --overcommit -s --oversubscribe --parsable --propagate --pty -Q \
    --quiet --reboot --requeue --resv-ports --spread-job --spread-segments --stepmgr --use-min-nodes -v --verbose \
    -W --wait";
const MEMORY_OPTIONS: [(&str, MemoryPer); 3] =
    [("--mem", MemoryPer::Node), ("--mem-per-gpu", MemoryPer::Gpu), ("--mem-per-cpu", MemoryPer::Core)];
const TASKS_ON_EACH_NODE: [&str; 2] = ["--ntasks-per-node", "--tasks-per-node"];
const ARRAY: [&str; 2] = ["-a", "--array"];
/// What held only for the first run. The command is run in the job's folder.
const SPENT: [&str; 10] = ["-d", "--dependency", "-H", "--hold", "-b", "--begin", "-D", "--chdir", "-W", "--wait"];
const SHORT_NAMES: [(&str, &str); 4] =
    [("--time", "-t"), ("--partition", "-p"), ("--cpus-per-task", "-c"), ("--clusters", "-M")];
const LONGEST_ARRAY: usize = 4096;

pub const GRAMMAR: Grammar = Grammar {
    program: "sbatch",
    marker: "#SBATCH",
    values: |option| match option {
        // Its quotes are lost, so it may reach to the end of the line.
        "--wrap" => usize::MAX,
        _ => usize::from(!SWITCHES.split(' ').any(|switch| switch == option)),
    },
    joins_values: true,
    reads_only_the_top: true,
};

pub struct Sbatch;

impl Submitter for Sbatch {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn streams(&self, launch: &Launch, job: &Placeholders) -> [Stream; 2] {
        let options = launch.all_options(&GRAMMAR);
        let chosen = |recorded: &Option<String>, names| {
            recorded
                .as_deref()
                .into_iter()
                .chain(options.value(names))
                .map(|pattern| file_name::expand(pattern, job))
                .collect()
        };
        let default = if job.id.is_array() { "slurm-%A_%a.out" } else { "slurm-%j.out" };
        [
            Stream { chosen: chosen(&launch.stderr, &["-e", "--error"]), by_default: None },
            Stream {
                chosen: chosen(&launch.stdout, &["-o", "--output"]),
                by_default: Some(file_name::expand(default, job)),
            },
        ]
    }

    fn output_name(&self) -> &'static str {
        r"(^|[-_.])(?<id>[0-9]+)(_(?<task>[0-9]+))?\.(out|err)$"
    }

    fn array_size_variables(&self) -> &'static [&'static str] {
        &["SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_MAX"]
    }

    fn refine(&self, request: &mut Request, launch: &Launch) {
        refine(request, &launch.all_options(&GRAMMAR));
        request.syntax.is_memory_per_known |= launch.script.is_some();
    }

    fn directives(&self, request: &NewRequest) -> Vec<Directive> {
        let memory = memory_option(request.old.syntax.memory_per);
        let changes = [
            ("--partition", request.queue.as_ref().map(Text::to_string)),
            ("--time", request.changed_time().map(Seconds::as_request)),
            (memory, request.changed_memory_share().map(Bytes::as_request)),
            ("--cpus-per-task", request.changed_cores().map(|cores| cores.to_string())),
        ];
        changes
            .into_iter()
            .filter_map(|(option, value)| Some(directive(option, value?)))
            .collect()
    }

    fn lines_to_replace(&self, request: &NewRequest) -> Option<&'static str> {
        (request.changed_memory().is_some() && !request.old.syntax.is_memory_per_known)
            .then_some("Remove any --mem-per-cpu or --mem-per-gpu line: sbatch refuses it beside --mem.")
    }

    fn avoid(&self, host: &str) -> Option<Directive> {
        Some(directive("--exclude", host.into()))
    }

    fn array_arguments(&self, tasks: &TaskSet) -> Vec<String> {
        vec![tasks.to_string()]
    }

    fn longest_array_argument(&self) -> usize {
        LONGEST_ARRAY
    }

    fn restate(&self, _: &Launch, request: &Request, queue: Option<&str>) -> Vec<Setting> {
        let mut line = CommandLine::default();
        queue.into_iter().for_each(|queue| line.add("--partition", queue));
        request.time.into_iter().for_each(|time| line.add("--time", time.as_request()));
        line.options
    }

    fn resubmission(&self, mut line: CommandLine, changes: &Resubmission) -> CommandLine {
        let before = changes.launch.all_options(&GRAMMAR);
        line.remove(&SPENT);
        line.remove(&ARRAY);
        changes.cluster.into_iter().for_each(|cluster| set(&mut line, "--clusters", cluster));
        for Setting { name, values } in changes.settings {
            match before.value(&["-x", "--exclude"]) {
                Some(hosts) if name == "--exclude" => set(&mut line, name, &format!("{hosts},{}", values.concat())),
                _ => set(&mut line, name, &values.concat()),
            }
        }
        if let Some(tasks) = changes.tasks {
            let throttle = before.value(&ARRAY).and_then(|list| Some(&list[list.find('%')?..]));
            line.add("--array", format!("{tasks}{}", throttle.unwrap_or_default()));
        }
        line
    }
}

pub fn memory_option(per: MemoryPer) -> &'static str {
    MEMORY_OPTIONS
        .into_iter()
        .find(|(_, kind)| *kind == per)
        .map_or("--mem", |(option, _)| option)
}

pub fn refine(request: &mut Request, options: &CommandLine) {
    let count = |names: &[&str]| options.value(names).and_then(whole::<u32>);
    let syntax = &mut request.syntax;
    let is_countable = |per| match per {
        MemoryPer::Core => request.cores.is_some(),
        MemoryPer::Gpu => request.gpus > Some(0),
        _ => true,
    };
    if let Some((_, per)) = MEMORY_OPTIONS
        .into_iter()
        .find(|&(option, per)| options.has(&[option]) && is_countable(per))
    {
        syntax.memory_per = per;
        syntax.is_memory_per_known = true;
    }
    syntax.is_spread_evenly |= options.has(&TASKS_ON_EACH_NODE);
    let threads = count(&["-c", "--cpus-per-task"]);
    if count(&["-n", "--ntasks"]).max(count(&TASKS_ON_EACH_NODE)) > Some(1) {
        syntax.workers = Some(Workers::Ranks);
    } else if threads.is_some() && threads == request.cores_asked() {
        request.syntax.workers.get_or_insert(Workers::Threads);
    }
}

fn set(line: &mut CommandLine, name: &str, value: &str) {
    let short = SHORT_NAMES.into_iter().find(|(long, _)| *long == name).map_or(name, |(_, short)| short);
    line.remove(&[name, short]);
    line.add(name, value);
}

fn directive(option: &str, value: String) -> Directive {
    Directive { marker: GRAMMAR.marker, option: format!("{option}="), value }
}
