//! How a scheduler's submit command is written, and the reading of its lines.

use std::iter::Peekable;
use std::slice::Iter;

use compact_str::format_compact;

use super::command_line::{Ambiguity, CommandLine, END_OF_OPTIONS, NEXT_COMPONENT, Setting};
use crate::text::Text;

pub struct Grammar {
    pub program: &'static str,
    /// What makes a comment in a script a directive.
    pub marker: &'static str,
    pub options: &'static [(Takes, &'static [&'static str])],
    /// Each with its name in full.
    pub short_names: &'static [(&'static str, &'static str)],
    /// Whether `-tVALUE`, `-Hv`, `--time=VALUE` and `--tim` are understood.
    pub is_like_getopt: bool,
    pub reads_options_after_script: bool,
    /// Whether directives count only before the script's first command.
    pub reads_only_the_top: bool,
    /// The directives that begin the next component of a heterogeneous job.
    pub component_markers: &'static [&'static str],
    /// The directives in a script that are written for another scheduler, and obeyed all the same.
    pub translate: fn(&str) -> Vec<Setting>,
}

/// What follows an option.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Words(usize),
    /// A value only if that is joined on, as in `--nice=5`.
    JoinedValue,
    /// One word, such as `h_rt=60,h_vmem=1G`.
    List,
    /// One word, and another if the first is one of these.
    MoreAfter(&'static [&'static str]),
    /// A shell command, which stands in for the script.
    Command,
}

type Words<'a> = Peekable<Iter<'a, &'a str>>;

impl Grammar {
    pub fn directives(&self, script: &str) -> Vec<Setting> {
        let is_at_the_top =
            |line: &&str| !self.reads_only_the_top || line.trim().is_empty() || line.trim().starts_with('#');
        let mut settings = Vec::new();
        for line in script.lines().take_while(is_at_the_top) {
            let Some(words) = line.strip_prefix(self.marker).map(directive_words) else { continue };
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            match words.first() {
                Some(first) if self.component_markers.contains(&first.to_lowercase().as_str()) => {
                    settings.push(Setting::switch(NEXT_COMPONENT));
                }
                _ => settings.extend(self.parse(&words).options),
            }
        }
        settings.extend((self.translate)(script));
        settings
    }

    /// As a line of a job script.
    pub fn directive(&self, setting: &Setting) -> String {
        format!("{} {}", self.marker, setting.words().join(" "))
    }

    pub fn parse(&self, words: &[&str]) -> CommandLine {
        let mut line = CommandLine::default();
        let mut words = words.iter().peekable();
        while let Some(&word) = words.next() {
            if word == NEXT_COMPONENT && !self.component_markers.is_empty() {
                line.options.push(Setting::switch(word));
            } else if word == END_OF_OPTIONS {
                line.options.extend(self.takes(word).map(|_| Setting::switch(word)));
                break;
            } else if word.starts_with('-') && word.len() > 1 {
                self.read_option(word, &mut words, &mut line);
            } else {
                line.operands.push(word.into());
                if !self.reads_options_after_script {
                    break;
                }
            }
        }
        line.operands.extend(words.map(Text::new));
        line
    }

    /// The option whose value is a shell command.
    pub fn command_option(&self) -> Option<&'static str> {
        let (_, names) = self.options.iter().find(|(takes, _)| *takes == Takes::Command)?;
        names.first().copied()
    }

    fn read_option(&self, word: &str, following: &mut Words, line: &mut CommandLine) {
        if !self.is_like_getopt {
            return self.read_values(word, None, following, line);
        }
        if word.starts_with("--") {
            let (name, joined) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            return self.read_values(self.unabbreviated(name), joined, following, line);
        }
        // In a cluster such as `-Hvt5`, the first letter that takes a value has all the rest.
        for (at, letter) in word.char_indices().skip(1) {
            let short = format_compact!("-{letter}");
            if self.takes(self.in_full(&short).0) != Some(Takes::Words(0)) {
                let rest = &word[at + letter.len_utf8()..];
                return self.read_values(&short, (!rest.is_empty()).then_some(rest), following, line);
            }
            self.read_values(&short, None, following, line);
        }
    }

    fn read_values(&self, written: &str, joined: Option<&str>, following: &mut Words, line: &mut CommandLine) {
        let (name, short) = self.in_full(written);
        let takes = self.takes(name);
        let count = match takes {
            Some(Takes::Words(count)) => count,
            Some(Takes::JoinedValue) => 0,
            Some(Takes::MoreAfter(firsts)) => {
                1 + usize::from(following.peek().is_some_and(|word| firsts.contains(word)))
            }
            Some(Takes::List | Takes::Command) => 1,
            // A site's plugin can add any option.
            None if joined.is_some() && name.starts_with("--") => 0,
            None => {
                line.ambiguity = Some(Ambiguity::UnknownOption(written.into()));
                usize::from(following.len() > 1 && following.peek().is_some_and(|word| !word.starts_with('-')))
            }
        };
        let separate = following.take(count.saturating_sub(joined.iter().count())).map(Text::new);
        let values: Vec<_> = joined.map(Text::new).into_iter().chain(separate).collect();
        if values.len() < count {
            line.ambiguity = Some(Ambiguity::LostQuotes);
        }
        match (takes, &values[..]) {
            (Some(Takes::List), [list]) => {
                line.options.extend(entries(list).iter().map(|entry| Setting::in_list(name, entry)))
            }
            (Some(Takes::JoinedValue), [_]) => line.options.push(Setting { values, ..Setting::switch(name) }),
            _ => line.options.push(Setting { short, values, ..Setting::switch(name) }),
        }
    }

    fn takes(&self, name: &str) -> Option<Takes> {
        self.options.iter().find(|(_, names)| names.contains(&name)).map(|(takes, _)| *takes)
    }

    /// The name in full, and the short one if that is what was written.
    fn in_full<'a>(&self, written: &'a str) -> (&'a str, Option<&'static str>) {
        let known = self.short_names.iter().find(|(short, _)| *short == written);
        known.map_or((written, None), |&(short, long)| (long, Some(short)))
    }

    /// Any start of a name will do, if no other name starts so.
    fn unabbreviated<'a>(&self, start: &'a str) -> &'a str {
        let mut fitting = self.options.iter().flat_map(|(_, names)| *names).filter(|name| name.starts_with(start));
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => only,
            _ => start,
        }
    }
}

/// What follows the marker, up to any `#` that is neither quoted nor escaped.
pub fn directive_words(line: &str) -> Vec<String> {
    let ends = line.match_indices('#').map(|(at, _)| at).chain([line.len()]);
    ends.into_iter().find_map(|end| shlex::split(&line[..end])).unwrap_or_default()
}

/// A comma also parts the jobs within one entry, as in `depend=afterok:1,afterany:2`.
fn entries(list: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for piece in list.split(',').filter(|piece| !piece.is_empty()) {
        match entries.last_mut() {
            Some(last) if piece.contains(':') && !piece.contains('=') => *last += &format!(",{piece}"),
            _ => entries.push(piece.into()),
        }
    }
    entries
}
