//! The commands that resubmit what failed.

use std::ffi::OsStr;
use std::path::Path;

use super::advice::Advice;
use super::failures::Failure;
use super::findings::Sign;
use super::limits::Limit;
use super::suspect::Suspect;
use crate::model::submitter::{Directive, Resubmission};
use crate::model::{Attempt, CommandLine, Remedy};
use crate::text::Text;

/// Room in an array option for a throttle.
const THROTTLE: usize = 16;

/// What can be done about the jobs of one failure.
#[derive(Clone, Copy, PartialEq)]
pub enum Prospect {
    AsItWas,
    WithMore,
    OnAnotherNode,
    /// The same command would fail in the same way.
    FixFirst,
    Hung,
    /// Its queue gives no more.
    AtCeiling,
}

impl Prospect {
    pub fn of(failure: &Failure, suspect: Option<&Suspect>) -> Self {
        let attempt = &failure.first;
        let can_avoid = |host: &Text| {
            suspect.is_some_and(|suspect| suspect.host == *host) && attempt.submitter().avoid(host).is_some()
        };
        match &failure.advice {
            _ if Sign::of(attempt) == Some(Sign::Hung) => Self::Hung,
            Some(advice) if advice.ceiling.is_some_and(|ceiling| ceiling.is_reached) => Self::AtCeiling,
            Some(advice) if !advice.directives().is_empty() => Self::WithMore,
            _ if failure.host.as_ref().is_some_and(can_avoid) => Self::OnAnotherNode,
            _ if Limit::wanted_by(attempt).is_some() || attempt.ending.nuance.is_some() => Self::FixFirst,
            _ if attempt.cause().is_some_and(|cause| cause.remedy == Remedy::FixFirst) => Self::FixFirst,
            _ => Self::AsItWas,
        }
    }

    pub fn is_ready(self) -> bool {
        matches!(self, Self::AsItWas | Self::WithMore | Self::OnAnotherNode)
    }
}

/// How a job was submitted, as far as that can be rebuilt.
pub struct Original {
    pub folder: Option<String>,
    pub line: CommandLine,
    /// The record has no command line, so the options are only those that it lists.
    pub is_restated: bool,
}

#[derive(Debug)]
pub enum Gap {
    NoScript,
    NoFolder,
    /// The record loses quotes, and this line had some.
    Ambiguous,
    ScriptIsGone(String),
}

impl Original {
    /// `has_file` looks at the disk that the job saw, if that is to be had.
    pub fn of(attempt: &Attempt, script: Option<&Path>, has_file: Option<&dyn Fn(&Path) -> bool>) -> Result<Self, Gap> {
        let launch = attempt.launch();
        let folder = launch.folder.clone();
        match (recorded_line(attempt, has_file), script) {
            (Ok(line), None) => {
                check_script(&line, attempt, has_file).map(|()| Self { folder, line, is_restated: false })
            }
            (Err(gap), None) => Err(gap),
            (recorded, Some(script)) => {
                let is_sound = |line: &CommandLine| {
                    let named = line.operands.first().map(|word| Path::new(word).file_name());
                    named.is_none_or(|name| name == script.file_name())
                        || check_script(line, attempt, has_file).is_ok()
                        || line.operands.len() == 1
                };
                let recorded = recorded.ok().filter(is_sound);
                let is_restated = recorded.is_none();
                let mut line = recorded.unwrap_or_else(|| CommandLine {
                    options: attempt.submitter().restate(launch, &attempt.request, attempt.queue.as_deref()),
                    operands: Vec::new(),
                });
                line.operands.splice(..line.operands.len().min(1), [script.to_string_lossy().into()]);
                let folder = folder.or_else(|| Some(script.parent()?.to_string_lossy().into_owned()));
                Ok(Self { folder, line, is_restated })
            }
        }
    }

    /// One for each argument that the array option needs.
    pub fn commands(&self, failure: &Failure, prospect: Prospect) -> Vec<CommandLine> {
        let attempt = &failure.first;
        let submitter = attempt.submitter();
        let mut directives = failure
            .advice
            .as_ref()
            .filter(|_| prospect != Prospect::Hung)
            .map(Advice::directives)
            .unwrap_or_default();
        directives.extend(
            failure
                .host
                .as_ref()
                .filter(|_| prospect == Prospect::OnAnotherNode)
                .and_then(|host| submitter.avoid(host)),
        );
        let setting = |directive: &Directive| {
            let words = directive.option.split(' ').map(String::from).collect::<Vec<_>>();
            let (last, first) = words.split_last()?;
            let joined = format!("{last}{}", directive.value);
            submitter
                .grammar()
                .parse(first.iter().map(String::as_str).chain([joined.as_str()]))
                .options
                .pop()
        };
        let settings: Vec<_> = directives.iter().filter_map(setting).collect();
        let command = |tasks: Option<&str>| {
            let changes = Resubmission {
                tasks,
                settings: &settings,
                cluster: attempt.other_cluster(),
                launch: attempt.launch(),
            };
            submitter.resubmission(self.line.clone(), &changes)
        };
        if failure.tasks.is_empty() {
            return vec![command(None)];
        }
        let pieces = failure.tasks.in_pieces(submitter.longest_array_argument() - THROTTLE);
        pieces
            .iter()
            .flat_map(|piece| submitter.array_arguments(piece))
            .map(|tasks| command(Some(&tasks)))
            .collect()
    }
}

/// The words of the recorded command, if there is only one way to read them.
fn recorded_line(attempt: &Attempt, has_file: Option<&dyn Fn(&Path) -> bool>) -> Result<CommandLine, Gap> {
    let grammar = attempt.submitter().grammar();
    let launch = attempt.launch();
    let text = launch.command.as_deref().ok_or(Gap::NoScript)?;
    if text.split(' ').next().and_then(|program| program.rsplit('/').next()) != Some(grammar.program) {
        return Err(Gap::NoScript);
    }
    // The name is on record whole, so its spaces can be put back.
    let name = attempt.name.as_deref().filter(|name| name.contains(char::is_whitespace)).unwrap_or("\0");
    let text = text.replacen(name, "\0", 1);
    if text.split(' ').any(|word| word.is_empty() || word.contains(char::is_whitespace)) {
        return Err(Gap::Ambiguous);
    }
    let words: Vec<_> = text.split(' ').skip(1).map(|word| word.replace('\0', name)).collect();
    let mut line = grammar.parse(words.iter().map(String::as_str));
    line.options.retain(|option| (grammar.values)(&option.name) != usize::MAX);

    let folder = Path::new(launch.folder.as_deref().unwrap_or_default());
    let is_one_path = |words: &[Text]| has_file.is_some_and(|has_file| has_file(&folder.join(words.join(" "))));
    if (2..=line.operands.len().min(4)).any(|count| line.operands.windows(count).any(is_one_path)) {
        return Err(Gap::Ambiguous);
    }
    Ok(line)
}

/// An option's value that held a space shifts every word after it, and the script is then none.
fn check_script(line: &CommandLine, attempt: &Attempt, has_file: Option<&dyn Fn(&Path) -> bool>) -> Result<(), Gap> {
    let script = line.operands.first().ok_or(Gap::NoScript)?;
    let Some(folder) = attempt.launch().folder.as_deref() else { return Err(Gap::NoFolder) };
    let path = Path::new(folder).join(script);
    let is_like_a_script = line.operands.len() == 1
        || script.contains(['.', '/'])
        || path.file_name() == attempt.name.as_deref().map(OsStr::new);
    match has_file {
        Some(has_file) if !has_file(&path) => Err(Gap::ScriptIsGone(path.to_string_lossy().into_owned())),
        None if !is_like_a_script => Err(Gap::Ambiguous),
        _ => Ok(()),
    }
}
