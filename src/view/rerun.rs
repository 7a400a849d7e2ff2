//! `--rerun`: the commands that resubmit what failed, as a shell script. jobstats never runs them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use super::session::Session;
use super::sweep;
use super::wording::{advice, endings};
use crate::analysis::failures::Failure;
use crate::analysis::rerun::{Gap, Original, Prospect};
use crate::analysis::suspect::Suspect;
use crate::error::{Error, Result};
use crate::output::report::{Block, Section};
use crate::query::{Phase, Query};
use crate::text::sentence;
use crate::text::{Text, counted, shell_word, visible};

const COMMENT_WIDTH: usize = 78;

pub fn show(session: &Session, out: &mut dyn Write) -> Result<()> {
    let query = Query { phase: Phase::Any, in_depth: true, needs_every_task: true, ..session.query() };
    let (mut submissions, counted_tasks) = session.submissions_in_brief(&query)?;
    session.investigate(submissions.iter_mut().flatten())?;
    let mut groups = sweep::groups(submissions, counted_tasks, session)?;
    session.size_requests(&mut groups);

    // Nothing is printed unless all of it can be.
    let mut lines = Vec::new();
    for group in &groups {
        lines.extend(script(&group.failures, group.suspect.as_ref(), session).map_err(refusal)?);
        for hidden in &group.hidden_failures {
            lines.extend(comment(&format!("{} Not rerun, since the record shows a success.", title(hidden, session))));
        }
    }
    if lines.is_empty() {
        lines.push("# Nothing has failed, so there is nothing to rerun.".into());
    }
    let held_back = groups.iter().flat_map(|group| {
        group
            .failures
            .iter()
            .filter(|failure| !Prospect::of(failure, group.suspect.as_ref()).is_ready())
    });
    if let count @ 1.. = held_back.map(|failure| failure.count).sum()
        && !session.cx.environment.stdout_is_terminal
    {
        session.cx.console.warn(format_args!(
            "{} must wait for a fix of yours; --rerun without | sh shows why, and the command to run after it",
            counted(count, "job")
        ));
    }
    lines.iter().try_for_each(|line| writeln!(out, "{line}")).map_err(Error::Output)
}

/// A report's pointer to these commands.
pub fn offer(id: impl Display, failures: &[Failure], suspect: Option<&Suspect>, session: &Session) -> Section {
    let ready = failures.iter().filter(|failure| Prospect::of(failure, suspect).is_ready()).count();
    let script = script(failures, suspect, session);
    let option = match (&session.options.given.script, &script) {
        (Some(path), _) => format!(" --script {}", shell_word(&path.to_string_lossy())),
        (None, Err(_)) => " --script YOUR_SCRIPT".into(),
        (None, Ok(_)) => String::new(),
    };
    let command = session.command(format_args!("{id} --rerun{option}"));
    let (heading, line) = match ready {
        0 => ("Once that is fixed, this prints the command to resubmit", command),
        _ if ready < failures.len() => {
            ("To rerun those that need no fix (without | sh, it prints the commands)", command + " | sh")
        }
        _ => ("To rerun (without | sh, it prints the commands)", command + " | sh"),
    };
    let mut blocks = vec![Block::Directives(vec![format!("  {line}")])];
    blocks.extend(script.ok().map(|lines| Block::OnlyOnPage(vec![Block::Code(lines)])));
    Section::new(heading, blocks)
}

fn script(failures: &[Failure], suspect: Option<&Suspect>, session: &Session) -> std::result::Result<Vec<String>, Gap> {
    let mut lines = Vec::new();
    let mut cautions = BTreeSet::new();
    for failure in failures {
        let attempt = &failure.first;
        let original = session.original(attempt)?;
        let prospect = Prospect::of(failure, suspect);
        lines.extend(comment(&format!("{} {}", title(failure, session), plan(failure, prospect, session))));
        let mark = if prospect.is_ready() { "" } else { "# " };
        for command in original.commands(failure, prospect) {
            let words = command.words();
            // A shell cannot be given such a word without a line of its own.
            if words
                .iter()
                .map(Text::as_str)
                .chain(original.folder.as_deref())
                .any(|word| word.ends_with('\n') || word.contains('\0'))
            {
                return Err(Gap::Ambiguous);
            }
            let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
            let submit = format!("{} {}", attempt.submitter().grammar().program, words.join(" "));
            lines.push(match &original.folder {
                Some(folder) => {
                    format!("{mark}(cd {} && {submit})", shell_word(&Path::new(".").join(folder).to_string_lossy()))
                }
                None => format!("{mark}{submit}"),
            });
        }
        cautions.extend(cautions_for(failure, &original));
    }
    lines.extend(cautions.into_iter().flat_map(comment));
    Ok(lines)
}

fn title(failure: &Failure, session: &Session) -> String {
    let number = failure.first.number().map_or(String::new(), |number| number.to_string());
    let meaning = endings::of(&failure.first, session.cx.config);
    match failure.count {
        _ if failure.tasks.is_empty() => format!("Job {number} {}.", meaning.what),
        1 => format!("Task {} of array {number} {}.", failure.tasks, meaning.what),
        count => format!("{count} tasks of array {number} {}.", meaning.of_several()),
    }
}

fn plan(failure: &Failure, prospect: Prospect, session: &Session) -> String {
    let then = "Then run this without its #:";
    match prospect {
        Prospect::AsItWas => "Rerun unchanged:".into(),
        Prospect::WithMore => "Rerun with more:".into(),
        Prospect::OnAnotherNode => {
            format!("All ran on {}, so rerun elsewhere:", failure.host.as_deref().unwrap_or_default())
        }
        Prospect::Hung => format!("That looks like a hang, so find what it waited on. {then}"),
        Prospect::FixFirst => format!("{} {then}", sentence(&endings::of(&failure.first, session.cx.config).action)),
        Prospect::AtCeiling => {
            format!("{} {then}", failure.advice.as_ref().and_then(advice::ceiling).unwrap_or_default())
        }
    }
}

fn cautions_for(failure: &Failure, original: &Original) -> impl Iterator<Item = &'static str> {
    let counts_tasks = failure.first.launch().script.as_ref().is_some_and(|script| script.counts_tasks);
    let cautions = [
        (
            original.is_restated,
            "The record lacks the command line, so add any arguments or options that the script does not set.",
        ),
        (
            original.line.operands.len() > 2,
            "The record drops quotes: if an argument of the script held a space, quote it again.",
        ),
        (
            counts_tasks && !failure.tasks.is_empty(),
            "The script reads the size of its array, which is smaller in a rerun.",
        ),
    ];
    let replaced = failure
        .advice
        .as_ref()
        .and_then(|advice| advice.dialect.submitter().lines_to_replace(&advice.request));
    cautions
        .into_iter()
        .filter_map(|(applies, caution)| applies.then_some(caution))
        .chain(replaced)
}

fn comment(text: &str) -> Vec<String> {
    textwrap::wrap(
        &visible(text),
        textwrap::Options::new(COMMENT_WIDTH)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
    .iter()
    .map(|line| format!("# {line}"))
    .collect()
}

fn refusal(gap: Gap) -> Error {
    let cause = match gap {
        Gap::NoScript => "the record does not name the job's script".into(),
        Gap::NoFolder => "the record does not give the job's folder".into(),
        Gap::Ambiguous => {
            "the record drops the quotes of a command line, and this one cannot be rebuilt exactly".into()
        }
        Gap::ScriptIsGone(path) => format!("its script would be {path}, which is not there"),
    };
    Error::Failed(format!("cannot write the commands: {cause}; name the script with --script PATH"))
}
