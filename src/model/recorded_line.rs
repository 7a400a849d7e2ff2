//! Getting the words back from a command line that a scheduler recorded as one text.

use super::command_line::{Ambiguity, CommandLine, Setting};
use super::grammar::Grammar;

/// Stands for a space that is known to be inside a word. No real word holds it.
const INNER_SPACE: &str = "\0";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordedLine {
    /// The program and its words, with one space between each two.
    pub text: String,
    /// A word that holds a space or a wildcard is in single quotes. Most schedulers drop all quotes.
    pub keeps_quotes: bool,
}

/// What else is on record, and shows where the quotes were.
#[derive(Clone, Copy, Default)]
pub struct Clues<'a> {
    pub job_name: Option<&'a str>,
    pub kept_script: Option<&'a str>,
}

impl RecordedLine {
    pub fn without_quotes(text: impl Into<String>) -> Self {
        Self { text: text.into(), keeps_quotes: false }
    }

    /// Without its folder.
    pub fn program(&self) -> &str {
        self.text.split(' ').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default()
    }

    pub fn parse(&self, grammar: &Grammar, clues: Clues) -> CommandLine {
        let arguments = self.text.split_once(' ').map_or("", |(_, arguments)| arguments);
        if self.keeps_quotes {
            return parse_quoted(arguments, grammar);
        }
        let arguments = match clues.job_name.filter(|name| name.contains(' ')) {
            Some(name) => arguments.replacen(name, &name.replace(' ', INNER_SPACE), 1),
            None => arguments.into(),
        };
        let words: Vec<_> = arguments.split_terminator(' ').map(|word| word.replace(INNER_SPACE, " ")).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        parse_with_command(&words, grammar, clues).unwrap_or_else(|| parse_words(&words, grammar))
    }
}

/// An empty word comes from two spaces in a row, which only quotes can have kept.
fn parse_words(words: &[&str], grammar: &Grammar) -> CommandLine {
    let filled: Vec<_> = words.iter().copied().filter(|word| !word.is_empty()).collect();
    let mut line = grammar.parse(&filled);
    if filled.len() < words.len() {
        line.ambiguity = Some(Ambiguity::LostQuotes);
    }
    line
}

/// A quote inside a word is not escaped, so one that does not enclose a whole word leaves the line in doubt.
fn parse_quoted(arguments: &str, grammar: &Grammar) -> CommandLine {
    let mut words = Vec::new();
    let mut rest = arguments;
    while !rest.is_empty() {
        let quoted = || {
            let inside = rest.strip_prefix('\'')?;
            inside.split_once("' ").or(inside.strip_suffix('\'').map(|last| (last, "")))
        };
        let (word, after) = quoted().or(rest.split_once(' ')).unwrap_or((rest, ""));
        words.push(word);
        rest = after;
    }
    let mut line = parse_words(&words, grammar);
    if words.iter().any(|word| word.contains('\'')) {
        line.ambiguity = Some(Ambiguity::LostQuotes);
    }
    line
}

/// The value of `--wrap` was one word, so all of it is there, and only its end is in doubt. In `--wrap fit -n 2`, the
/// last two words can be the program's or the scheduler's.
fn parse_with_command(words: &[&str], grammar: &Grammar, clues: Clues) -> Option<CommandLine> {
    let option = grammar.command_option()?;
    let start = words.iter().position(|word| word.split('=').next() == Some(option))?;
    let before = parse_words(&words[..start], grammar);
    if !before.operands.is_empty() {
        return None;
    }
    let reading = |end: usize| {
        let after =
            grammar.parse(words.get(end..).filter(|rest| rest.first().is_none_or(|word| word.starts_with('-')))?);
        let command = words[start..end].join(" ").get(option.len() + 1..)?.to_owned();
        (after.operands.is_empty() && after.ambiguity.is_none()).then_some((command, after.options))
    };
    let mut readings: Vec<_> = (start + 1..=words.len()).filter_map(reading).collect();
    if let Some(script) = clues.kept_script {
        readings.retain(|(command, _)| script.trim_end().ends_with(&format!("\n{}", command.trim_end())));
    }
    let (command, after) = readings.pop()?;
    let options = [before.options, after, vec![Setting::new(option, command)]].concat();
    let ambiguity = if readings.is_empty() { before.ambiguity } else { Some(Ambiguity::LostQuotes) };
    Some(CommandLine { options, operands: Vec::new(), ambiguity })
}
