//! Grid Engine's qsub: its options, its directives and its output files.

use std::path::Path;

use crate::model::submitter::{Directive, Placeholders, Resubmission, Submitter};
use crate::model::{
    ANY, CommandLine, Grammar, Launch, NewRequest, Request, RequestSyntax, Setting, Stream, TaskRange, TaskSet,
};
use crate::text::{Text, is_plain_word};
use crate::units::{Bytes, Seconds};

const SWITCHES: [&str; 10] =
    ["-clear", "-cwd", "-h", "-hard", "-noshell", "-notify", "-soft", "-terse", "-V", "-verify"];
/// What held only for the first run.
const SPENT: [&str; 6] = ["-t", "-hold_jid", "-hold_jid_ad", "-h", "-a", "-sync"];
/// The options in a record's category that a user gives.
const REQUESTS: [&str; 6] = ["-l", "-q", "-pe", "-P", "-soft", "-hard"];

pub const GRAMMAR: Grammar = Grammar {
    program: "qsub",
    marker: "#$",
    values: |option| if option == "-pe" { 2 } else { usize::from(!SWITCHES.contains(&option)) },
    joins_values: false,
    reads_only_the_top: false,
};

pub struct Qsub;

impl Submitter for Qsub {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn streams(&self, launch: &Launch, job: &Placeholders) -> [Stream; 2] {
        let options = launch.all_options(&GRAMMAR);
        let in_folder = |path: String| match options.value(&["-wd"]) {
            Some(folder) if launch.folder.is_none() => Path::new(folder).join(path).to_string_lossy().into_owned(),
            _ => path,
        };
        [("-e", 'e'), ("-o", 'o')].map(|(option, letter)| {
            let usual = format!("{}.{letter}{}", job.name.map_or(ANY.into(), String::from), job.id);
            let given = options.value(&[option]).map(|path| expand(path, job));
            // The path can be that of a folder.
            let chosen = given
                .into_iter()
                .flat_map(|path| [format!("{}/{usual}", path.trim_end_matches('/')), path]);
            Stream {
                chosen: chosen.filter(|path| !path.ends_with('/')).map(in_folder).collect(),
                by_default: Some(in_folder(usual)),
            }
        })
    }

    fn output_name(&self) -> &'static str {
        r"\.[oe](?<id>[0-9]+)(\.(?<task>[0-9]+))?$"
    }

    fn appends_output(&self) -> bool {
        true
    }

    fn array_size_variables(&self) -> &'static [&'static str] {
        &["SGE_TASK_LAST", "SGE_TASK_STEPSIZE"]
    }

    fn directives(&self, request: &NewRequest) -> Vec<Directive> {
        let syntax = &request.old.syntax;
        let environment = syntax.layout.as_deref().filter(|name| is_plain_word(name)).unwrap_or("smp");
        let memory = request.changed_memory_share().filter(|_| !syntax.is_uneven);
        let changes = [
            ("-q ".into(), request.queue.as_ref().map(Text::to_string)),
            (format!("-l {}=", time_resource(syntax)), request.changed_time().map(Seconds::as_request)),
            (format!("-l {}=", memory_resource(syntax)), memory.map(Bytes::as_request)),
            (format!("-pe {environment} "), request.changed_cores().map(|cores| cores.to_string())),
        ];
        changes
            .into_iter()
            .filter_map(|(option, value)| Some(directive(option, value?)))
            .collect()
    }

    fn avoid(&self, host: &str) -> Option<Directive> {
        Some(directive("-l h=".into(), format!("!{host}")))
    }

    fn array_arguments(&self, tasks: &TaskSet) -> Vec<String> {
        tasks.ranges().iter().map(TaskRange::to_string).collect()
    }

    fn restate(&self, launch: &Launch, _: &Request, _: Option<&str>) -> Vec<Setting> {
        let mut options = GRAMMAR
            .parse(launch.requests.iter().flat_map(|category| category.split_whitespace()))
            .options;
        options.retain(|option| REQUESTS.contains(&option.name.as_str()));
        options.insert(0, Setting { name: "-cwd".into(), values: Vec::new() });
        options
    }

    fn resubmission(&self, mut line: CommandLine, changes: &Resubmission) -> CommandLine {
        line.remove(&SPENT);
        if line.has(&["-soft"]) {
            line.options.push(Setting { name: "-hard".into(), values: Vec::new() });
        }
        for setting in changes.settings {
            match setting.values.first().and_then(|value| value.split_once('=')) {
                Some((resource, _)) => line.remove_from_lists(&setting.name, &[resource]),
                None => line.remove(&[&setting.name]),
            }
            line.options.push(setting.clone());
        }
        changes.tasks.into_iter().for_each(|tasks| line.add("-t", tasks));
        line
    }
}

pub fn memory_resource(syntax: &RequestSyntax) -> &str {
    syntax.memory_resource.as_deref().unwrap_or("h_vmem")
}

pub fn time_resource(syntax: &RequestSyntax) -> &str {
    syntax.time_resource.as_deref().unwrap_or("h_rt")
}

/// `host:logs/$JOB_NAME.$TASK_ID`.
fn expand(path: &str, job: &Placeholders) -> String {
    let variables = [
        ("$JOB_ID", Some(job.id.number.to_string())),
        ("$TASK_ID", Some(job.id.task().map_or("undefined".into(), |task| task.to_string()))),
        ("$USER", job.user.map(String::from)),
        ("$HOSTNAME", job.host.map(|host| format!("{host}{ANY}"))),
        ("$HOME", Some("~".into())),
        ("$JOB_NAME", job.name.map(String::from)),
    ];
    let path = path.split_once(':').map_or(path, |(_, path)| path);
    variables
        .into_iter()
        .fold(path.into(), |path, (variable, value)| path.replace(variable, &value.unwrap_or(ANY.into())))
}

fn directive(option: String, value: String) -> Directive {
    Directive { marker: GRAMMAR.marker, option, value }
}
