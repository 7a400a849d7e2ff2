//! Text that users wrote: how it is held, matched and made safe to print.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Deserialize;

/// A string that needs no allocation when short, as most names are.
pub type Text = compact_str::CompactString;

/// A character that a terminal would obey, or that would reorder the text around it.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with each hidden character spelled out, as `\n` or `\x1b`.
pub fn visible(text: &str) -> Cow<'_, str> {
    visible_except(text, &[])
}

pub fn visible_except<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let needs_escape = |c| is_hidden(c) && !kept.contains(&c);
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for c in text.chars() {
        let _ = match c {
            _ if !needs_escape(c) => shown.write_char(c),
            '\n' | '\r' | '\t' => write!(shown, "{}", c.escape_default()),
            ..='\u{ff}' => write!(shown, "\\x{:02x}", u32::from(c)),
            _ => write!(shown, "{}", c.escape_unicode()),
        };
    }
    Cow::Owned(shown)
}

/// A word as it must be typed in a shell.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=,.:/@%".contains(c)) {
        Cow::Borrowed(word)
    } else {
        Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
    }
}

/// `1 job`, `2 jobs`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A shell pattern, matched against the whole of a name.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Glob(glob::Pattern);

impl Glob {
    pub fn matches(&self, text: &str) -> bool {
        self.0.matches(text)
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        // The crate gives `**` a meaning for paths, and spells a negated class only with `!`.
        let mut plain = pattern.replace("[^", "[!");
        while plain.contains("**") {
            plain = plain.replace("**", "*");
        }
        glob::Pattern::new(&plain).map(Self).map_err(|error| format!("'{pattern}' is not a pattern: {}", error.msg))
    }
}
