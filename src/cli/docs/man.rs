//! The man page: `manual.roff`, with its lists filled in from the tables that the program itself uses.

use crate::cli::flags::{Flag, SECTIONS};
use crate::scheduler::Schedulers;
use crate::view::exit_code;

pub fn page() -> String {
    include_str!("manual.roff")
        .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
        .replace("@OPTIONS@\n", &options())
        .replace("@EXIT_CODES@\n", &exit_codes())
}

fn options() -> String {
    SECTIONS
        .iter()
        .map(|section| format!(".SS {}\n{}", section.title, section.flags.iter().map(option).collect::<String>()))
        .collect()
}

fn option(flag: &Flag) -> String {
    let spellings: Vec<_> = flag.spellings().iter().map(|spelling| format!("\\fB{}\\fR", escape(spelling))).collect();
    let value = match flag.value {
        Some((_, offer)) if let Some(choices) = offer.choices() => format!(" \\fB{}\\fR", choices.join("\\fR|\\fB")),
        Some((placeholder, _)) => format!(" \\fI{placeholder}\\fR"),
        None => String::new(),
    };
    let rivals: Vec<_> = flag.rivals().filter_map(|rival| rival.spellings().into_iter().next()).collect();
    let conflict = if rivals.is_empty() {
        String::new()
    } else {
        format!("Not with {}.", rivals.join(", "))
    };
    format!(
        ".TP\n{}{value}\n{}",
        spellings.join(", "),
        prose(&format!("{}. {} {conflict}", flag.help, flag.more))
    )
}

fn exit_codes() -> String {
    let mut text = String::new();
    for (title, entries) in exit_code::tables(&Schedulers::all()) {
        text += &format!(".SS {title}\n");
        for entry in entries {
            text += &format!(".TP\n\\fB{}\\fR\n{}", escape(&entry.code), prose(&entry.sentences()));
        }
    }
    text
}

/// One sentence a line, as roff likes it.
fn prose(text: &str) -> String {
    text.split_inclusive(". ")
        .map(str::trim)
        .filter(|sentence| !sentence.is_empty())
        .map(|sentence| format!("\\&{}\n", escape(sentence)))
        .collect()
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace('~', "\\(ti")
}
