//! A job's output as a terminal would have shown it, and as a report may quote it.

use crate::input::lines::without_colour;
use crate::text::pattern;

/// Where a carriage return is followed by one of these, it ends a word of a script, not a progress bar.
const AFTER_A_WORD: [char; 5] = [':', '\'', '"', '\u{2019}', '/'];
const LONGEST_SHOWN: usize = 400;
/// So much of a long line is shown before its match.
const LEAD: usize = 100;

// MATLAB marks an error with a brace, and takes that back with a backspace.
pattern!(ERASED = r"[{}\[\]]?\x08|\x00");

/// A progress bar redraws its line after a carriage return. Of its states, only the last is kept, and any that
/// `matters`.
pub fn of(text: &str, matters: impl Fn(&str) -> bool) -> Vec<String> {
    let text = without_colour(text);
    let text = if text.contains(['\x08', '\0']) {
        ERASED.replace_all(&text, "")
    } else {
        text.as_ref().into()
    };
    let mut lines = Vec::new();
    for line in text.split('\n') {
        let mut rest = line.trim_end();
        while !rest.is_empty() {
            let mut returns = rest.match_indices('\r').map(|(at, _)| at);
            let end = returns.find(|&at| !rest[at + 1..].starts_with(AFTER_A_WORD)).unwrap_or(rest.len());
            let piece = &rest[..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            let is_redrawn = !rest.is_empty() && (piece.is_empty() || piece.contains('%'));
            if !is_redrawn || matters(piece) {
                lines.push(piece.into());
            }
        }
    }
    lines
}

/// The part of a long line that is around this byte.
pub fn cut_around(line: &str, at: usize) -> String {
    if line.len() <= LONGEST_SHOWN {
        return line.into();
    }
    let start = line.floor_char_boundary(at.saturating_sub(LEAD));
    let end = line.floor_char_boundary(start + LONGEST_SHOWN);
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    format!("{}{}{}", dots(start > 0), &line[start..end], dots(end < line.len()))
}
