//! One output file as lines, with those marked that some rule fits.

use super::rules::{Rule, Rules, Severity};
use crate::input::lines::without_colour;
use crate::model::{Cause, OutputTail, Remedy};
use crate::text::{contains_any, pattern};
use crate::units::Bytes;
use crate::values::size;

const LAST_LINES: usize = 8;
/// Above this, a refused allocation is a bug, and no reason to ask for more.
const ABSURD: Bytes = Bytes::GIB.times(16 * 1024);
const LINES_BEFORE: usize = 2;
/// The part of a file that was not read counts as this much progress.
const UNREAD: usize = 10_000;
/// Where a carriage return is followed by one of these, it ends a word of a script, not a progress bar.
const AFTER_A_WORD: [char; 5] = [':', '\'', '"', '\u{2019}', '/'];

pattern!(NOTICE = r"(?-u:\b)(INFO|DEBUG|WARN|WARNING|[Ww]arning|[Rr]etrying)(?-u:\b)|Warning: ");
// The body of a traceback, a rule across the page, or a line of a site's epilogue.
pattern!(
    FILLER =
        r"^(\[[a-z0-9]+\]:)?(  |\t|frame #|Traceback |[^A-Za-z0-9]*$|[ +|#*]*[A-Za-z][A-Za-z ._()/%-]{1,30}(:| =) )"
);
// A row of results can be indented too.
pattern!(FIGURE = r"^[ \t]*-?[0-9]+(\.[0-9]|[ \t]+-?[0-9])");

pub struct Transcript<'a> {
    pub path: String,
    lines: Vec<String>,
    pub marks: Vec<Mark<'a>>,
    /// How many lines show the job at work, as against failing.
    pub progress: usize,
}

pub struct Mark<'a> {
    index: usize,
    pub rule: &'a Rule,
    /// The rule's own, unless the rest of the line makes it graver.
    pub kind: Severity,
    /// It shows that a program died.
    pub is_death: bool,
    /// The progress before it.
    pub at: usize,
}

/// What is known of the traceback being read.
#[derive(Clone, Copy, PartialEq)]
enum Traceback {
    Outside,
    Survived,
    /// Its first frame is the top of a Python program, so nothing caught it.
    Uncaught,
}

impl<'a> Transcript<'a> {
    pub fn new(path: String, parts: &[String], rules: &'a Rules) -> Self {
        let mut transcript = Self { path, lines: Vec::new(), marks: Vec::new(), progress: 0 };
        for (index, part) in parts.iter().enumerate() {
            transcript.progress += index * UNREAD;
            let mut traceback = Traceback::Outside;
            for line in without_colour(part).split('\n') {
                transcript.push(line, &mut traceback, rules);
            }
        }
        transcript
    }

    /// A progress bar redraws its line after a carriage return: only its last state is kept.
    fn push(&mut self, line: &str, traceback: &mut Traceback, rules: &'a Rules) {
        let mut rest = line.trim_end();
        while !rest.is_empty() {
            let mut returns = rest.match_indices('\r').map(|(at, _)| at);
            let end = returns.find(|&at| !rest[at + 1..].starts_with(AFTER_A_WORD)).unwrap_or(rest.len());
            let piece = &rest[..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            let is_marked = self.mark(piece, traceback, rules);
            if is_marked || rest.is_empty() || !(piece.is_empty() || piece.contains('%')) {
                self.lines.push(piece.into());
            }
        }
    }

    fn mark(&mut self, line: &str, traceback: &mut Traceback, rules: &'a Rules) -> bool {
        let is_first_frame = self.lines.last().is_some_and(|last| last.ends_with("Traceback (most recent call last):"));
        if is_first_frame && *traceback != Traceback::Survived {
            let follows_a_log_line = self
                .lines
                .iter()
                .nth_back(1)
                .is_some_and(|before| contains_any(before, &["WARN", "ERROR"]));
            let is_top = contains_any(line, &["in <module>", "in _run_module_as_main"]) && !follows_a_log_line;
            *traceback = if is_top { Traceback::Uncaught } else { Traceback::Outside };
        }
        let fitting = rules.fitting(line);
        let has = |kind| fitting.iter().any(|rule| rule.kind == kind);
        let Some(&rule) = fitting.first() else {
            if !FILLER.is_match(line) || FIGURE.is_match(line) {
                self.progress += 1;
                *traceback = Traceback::Outside;
            }
            return false;
        };
        let is_raised = has(Severity::Exception) || has(Severity::General);
        let context = if is_raised {
            std::mem::replace(traceback, Traceback::Outside)
        } else {
            *traceback
        };
        let kind = match rule.kind {
            Severity::Aside => {
                *traceback = Traceback::Survived;
                return false;
            }
            Severity::Kill | Severity::Stop | Severity::OfSite | Severity::Setup => rule.kind,
            Severity::Harmless => return false,
            _ if context == Traceback::Survived => return false,
            _ if !is_raised && NOTICE.is_match(line) && rule.kind != Severity::Effect => {
                self.progress += 1;
                return false;
            }
            Severity::Complaint | Severity::NotRun if is_raised => Severity::Serious,
            kind => kind,
        };
        let is_death = matches!(kind, Severity::Kill | Severity::Fatal | Severity::OfSite)
            || has(Severity::General)
            || (is_raised && context == Traceback::Uncaught);
        self.marks.push(Mark { index: self.lines.len(), rule, kind, is_death, at: self.progress });
        true
    }

    pub fn tail(&self) -> OutputTail {
        let lines = self.lines[self.lines.len().saturating_sub(LAST_LINES)..].to_vec();
        OutputTail { path: self.path.clone(), lines }
    }

    pub fn cause(&self, mark: &Mark) -> Cause {
        let Mark { index, rule, .. } = *mark;
        let line = &self.lines[index];
        let name = rule.captured("name", line).unwrap_or_default();
        let name = &name[..name.floor_char_boundary(80)];
        let refused = rule.captured("size", line).and_then(|text| size(&text.replace('i', ""), Bytes::BYTE));
        let (remedy, action) = match rule.key.as_str() {
            _ if refused > Some(ABSURD) => {
                (Remedy::FixFirst, "no node has that much, so look for a bug or a bad input")
            }
            "oom_kill" | "alloc_failed" => (Remedy::MoreMemory(refused), rule.action.as_str()),
            _ => (if rule.is_transient { Remedy::TryAgain } else { Remedy::FixFirst }, rule.action.as_str()),
        };
        Cause {
            key: rule.key.clone(),
            meaning: rule.meaning.replace("{name}", name),
            action: action.replace("{name}", name),
            remedy,
            file: self.path.clone(),
            line: line.clone(),
            lines_before: self.lines[index.saturating_sub(LINES_BEFORE)..index].to_vec(),
            lines_after: self.lines.get(index + 1).cloned().into_iter().collect(),
        }
    }
}

impl Mark<'_> {
    pub fn is_before(&self, other: &Self) -> bool {
        self.index < other.index
    }
}
