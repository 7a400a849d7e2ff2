//! The lines of a job script that are addressed to its scheduler.

use super::command_line::{CommandLine, NEXT_COMPONENT, Setting};
use super::grammar::Grammar;
use crate::text::Text;

pub struct Directive<'a> {
    /// Counted from 1.
    pub line: usize,
    pub text: &'a str,
    /// What follows the marker. `None` if a quote is left open.
    pub words: Option<Vec<String>>,
    pub parsed: CommandLine,
    /// The line of the command above it, if that keeps the scheduler from reading it.
    pub hidden_by: Option<usize>,
}

impl Grammar {
    /// What the scheduler takes from a script.
    pub fn directives(&self, script: &str) -> Vec<Setting> {
        let obeyed = self.directive_lines(script).into_iter().filter(|directive| directive.hidden_by.is_none());
        obeyed
            .flat_map(|directive| directive.parsed.options)
            .chain((self.translate)(script))
            .collect()
    }

    /// Every line that has the marker, obeyed or not.
    pub fn directive_lines<'a>(&self, script: &'a str) -> Vec<Directive<'a>> {
        let mut directives = Vec::new();
        let mut hidden_by = None;
        let mut lines = script.lines().zip(1..);
        while let Some((text, line)) = lines.next() {
            let start = if self.has_loose_lines { text.trim_start() } else { text };
            let Some(mut rest) = start.strip_prefix(self.marker).map(String::from) else {
                if self.reads_only_the_top && is_command(text, line) {
                    hidden_by.get_or_insert(line);
                }
                continue;
            };
            while self.has_loose_lines && rest.ends_with('\\') {
                rest.pop();
                rest.extend(lines.next().map(|(more, _)| more));
            }
            let words = directive_words(&rest);
            let parsed = self.parse_directive(words.as_deref().unwrap_or_default());
            directives.push(Directive { line, text, words, parsed, hidden_by });
        }
        directives
    }

    /// As a line of a job script.
    pub fn directive(&self, settings: &[Setting]) -> String {
        let quoted = |word: &str| {
            if word.contains([' ', '#', '\'']) {
                format!(" \"{word}\"")
            } else {
                format!(" {word}")
            }
        };
        let lists = settings.chunk_by(|one, next| one.name == next.name && one.resource.is_some());
        let words = lists.flat_map(|list| match list {
            [only] => only.words(),
            entries => {
                let entries: Vec<_> = entries.iter().flat_map(|entry| &entry.values).map(Text::as_str).collect();
                vec![list[0].name.clone(), entries.join(",").into()]
            }
        });
        words.fold(self.marker.into(), |line, word| line + &quoted(&word))
    }

    pub fn parse_directive(&self, words: &[String]) -> CommandLine {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match words.first() {
            Some(first) if self.component_markers.contains(&first.to_lowercase().as_str()) => {
                CommandLine { options: vec![Setting::switch(NEXT_COMPONENT)], ..CommandLine::default() }
            }
            _ => self.parse(&words),
        }
    }
}

/// The oldest scripts begin with a colon, in place of `#!`.
fn is_command(text: &str, line: usize) -> bool {
    let is_remark = text.trim_start().starts_with('#') || (line == 1 && text.starts_with(':'));
    !is_remark && !text.trim().is_empty()
}

/// What follows the marker, up to any `#` that is neither quoted nor escaped.
pub fn directive_words(line: &str) -> Option<Vec<String>> {
    let line = line.trim_ascii_end().trim_end_matches('\\');
    let ends = line.match_indices('#').map(|(at, _)| at).chain([line.len()]);
    ends.into_iter().find_map(|end| shlex::split(&line[..end]))
}
