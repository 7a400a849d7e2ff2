//! Directives that the scheduler will refuse, or take otherwise than they were meant.

use super::finding::{Fault, Finding};
use super::script::Reading;
use crate::model::directive::Directive;
use crate::model::grammar::Takes;
use crate::model::script_rules::Flaw;
use crate::model::{NEXT_COMPONENT, Setting};
use crate::text::pattern;

pattern!(VARIABLE = r"\$\{([^}]+)\}|\$(\w+)|\$\([^)]*\)?|`[^`]*`?");
pattern!(PRINTERS_DASH = r"(\s)-?[–—−]-?([A-Za-z][\w-]*)");
pattern!(SPACE_IN_A_VALUE = r"\s*([=,])\s*");
pattern!(SPACE_BEFORE_UNIT = r"(?i)([0-9])\s+([KMGT]B?)\b");

pub fn faults(reading: &Reading) -> Vec<Finding> {
    let mut findings = Vec::new();
    for directive in &reading.obeyed {
        match of_words(directive, reading) {
            // With its words astray, a line's settings are not those that were meant.
            Some(finding) => findings.push(finding),
            None => findings.extend(
                directive
                    .parsed
                    .options
                    .iter()
                    .filter_map(|setting| of_setting(setting, directive, reading)),
            ),
        }
    }
    findings.extend(conflict(reading));
    findings
}

fn of_words(directive: &Directive, reading: &Reading) -> Option<Finding> {
    let (grammar, habits) = (reading.grammar(), reading.habits());
    let Some(words) = &directive.words else {
        return habits.refuses_open_quotes.then(|| Finding::error(directive.line, Fault::OpenQuote));
    };
    if words
        .iter()
        .any(|word| word.starts_with('\u{a0}') || word.ends_with('\u{a0}') || word.contains("\u{a0}-"))
    {
        return Some(
            Finding::error(directive.line, Fault::NoBreakSpace).corrected(directive.text.replace('\u{a0}', " ")),
        );
    }
    if !reading.is_set_apart(directive) && habits.refuses_stray_words && !directive.parsed.operands.is_empty() {
        return Some(
            Finding::error(directive.line, Fault::Accidental).corrected(directive.text.replacen('#', "# ", 1)),
        );
    }
    if let Some(word) = words.first().filter(|word| word.trim_start_matches('-').starts_with(['–', '—', '−'])) {
        let finding = Finding::error(directive.line, Fault::StrayWord(word.into()));
        return Some(finding.corrected(repaired(directive, false, reading)));
    }
    let is_long = |word: &&String| word.len() > 2 && grammar.takes(&format!("-{}", name_in(word))).is_some();
    if let Some(word) = words.first().filter(|word| word.starts_with('-')).filter(is_long) {
        let corrected = directive.text.replacen(name_in(word), &format!("-{}", name_in(word)), 1);
        return Some(Finding::error(directive.line, Fault::MissingDash(name_in(word).into())).corrected(corrected));
    }
    let stray = directive.parsed.operands.first()?;
    let is_unknown = |setting: &Setting| grammar.takes(&setting.name).is_none();
    // The words of `$(date +%F)` are the variable's fault.
    let is_cut_command = directive
        .parsed
        .options
        .last()
        .is_some_and(|setting| setting.value().contains("$(") || setting.value().contains('`'));
    if directive.parsed.options.iter().any(is_unknown) || is_cut_command {
        return None;
    }
    let is_a_request = directive.parsed.operands.iter().any(|word| word.contains(['=', '$', '–', '—']));
    let is_of_a_list = directive
        .parsed
        .options
        .last()
        .is_some_and(|setting| setting.name == reading.dialect.resubmitter().vocabulary().export);
    let finding = Finding::error(directive.line, Fault::StrayWord(stray.clone()));
    Some(
        finding
            .certain_if(habits.refuses_stray_words || is_a_request || is_of_a_list)
            .corrected(repaired(directive, is_of_a_list, reading)),
    )
}

fn name_in(word: &str) -> &str {
    word.split('=').next().unwrap_or(word)
}

/// The first of the usual slips whose undoing leaves no stray word.
fn repaired(directive: &Directive, is_of_a_list: bool, reading: &Reading) -> Option<String> {
    let grammar = reading.grammar();
    let with_dashes = PRINTERS_DASH.replace_all(directive.text, |found: &regex::Captures| {
        let is_long = grammar.takes(&format!("--{}", &found[2])).is_some();
        format!("{}{}{}", &found[1], if is_long { "--" } else { "-" }, &found[2])
    });
    let joined = SPACE_IN_A_VALUE.replace_all(&with_dashes, "$1");
    let as_one_value = directive.parsed.options.split_last().and_then(|(last, others)| {
        let strays = &directive.parsed.operands;
        let value = match &strays[..] {
            _ if is_of_a_list => {
                let names = last.values.iter().chain(strays).map(|name| name.trim_matches(['$', '{', '}', ',']));
                names.collect::<Vec<_>>().join(",")
            }
            [only] if grammar.takes(&last.name) == Some(Takes::JoinedValue) && last.values.is_empty() => {
                only.to_string()
            }
            _ if last.resource.is_some() && strays.iter().all(|word| word.len() > 2 && word.contains('=')) => {
                strays.iter().fold(last.value().to_owned(), |list, word| {
                    if list.ends_with(':') { list + word } else { list + "," + word }
                })
            }
            _ => return None,
        };
        Some(grammar.directive(&[others, &[last.with_value(&value)]].concat()))
    });
    let is_sound = |text: &String| {
        grammar
            .directive_lines(text)
            .iter()
            .all(|line| line.parsed.operands.is_empty() && line.parsed.ambiguity.is_none())
    };
    let texts = [with_dashes.to_string(), joined.to_string(), SPACE_BEFORE_UNIT.replace_all(&joined, "$1$2").into()];
    as_one_value.into_iter().chain(texts).find(is_sound)
}

fn of_setting(setting: &Setting, directive: &Directive, reading: &Reading) -> Option<Finding> {
    let line = directive.line;
    let rewritten = |value: &str| reading.rewritten(directive, &[setting.with_value(value)]);
    match reading.grammar().takes(&setting.name) {
        _ if setting.name == NEXT_COMPONENT => return None,
        None => return unknown_option(setting, directive, reading),
        Some(Takes::Command) => return None,
        Some(Takes::Words(count)) if setting.values.len() < count => {
            return Some(Finding::error(line, Fault::MissingValue(setting.words()[0].clone())));
        }
        Some(_) => {}
    }
    if setting.values.iter().any(|value| VARIABLE.is_match(value)) {
        return variable(setting, directive, reading);
    }
    Some(match reading.dialect.script_rules().flaw(setting)? {
        Flaw::Malformed { expected, meant } => {
            Finding::error(line, Fault::Malformed { setting: setting.clone(), expected })
                .corrected(meant.as_deref().map(rewritten))
        }
        Flaw::MissingUnit { read_as, meant } => {
            Finding::warning(line, Fault::MissingUnit { setting: setting.clone(), read_as })
                .corrected(rewritten(&meant))
        }
    })
}

fn unknown_option(setting: &Setting, directive: &Directive, reading: &Reading) -> Option<Finding> {
    let (habits, written) = (reading.habits(), setting.name.as_str());
    if habits.of_plugins.iter().any(|start| written.starts_with(start)) {
        return None;
    }
    let distance = |known: &&str| strsim::damerau_levenshtein(&known.to_lowercase(), &written.to_lowercase());
    let is_near = |known: &&str| {
        distance(known) <= (written.len() / 3).min(2) || (written.len() > 2 && known.starts_with(written))
    };
    let false_friend = habits.false_friends.iter().find(|(name, _)| *name == written);
    let nearest = match false_friend {
        Some((_, meant)) => *meant,
        None => reading.grammar().option_names().filter(is_near).min_by_key(distance),
    };
    // A site can add long options, and only those.
    let is_certain = nearest.is_some() || false_friend.is_some() || !written.starts_with("--");
    let finding = Finding::error(directive.line, Fault::UnknownOption { written: written.into(), nearest });
    Some(
        finding
            .certain_if(is_certain)
            .corrected(nearest.map(|meant| directive.text.replacen(written, meant, 1))),
    )
}

fn variable(setting: &Setting, directive: &Directive, reading: &Reading) -> Option<Finding> {
    let habits = reading.habits();
    let is_a_path = habits
        .output_options
        .iter()
        .chain(habits.path_options)
        .any(|option| setting.name == *option);
    let name =
        |found: &regex::Captures| found.get(1).or(found.get(2)).map_or(String::new(), |name| name.as_str().into());
    let is_filled_in = |found: &regex::Captures| is_a_path && reading.dialect.script_rules().expands(&name(found));
    let found = setting
        .values
        .iter()
        .flat_map(|value| VARIABLE.captures_iter(value))
        .find(|found| !is_filled_in(found))?;

    // A command that has spaces in it has been cut into several words.
    let variable = VARIABLE
        .find_iter(directive.text)
        .map(|whole| whole.as_str())
        .find(|whole| whole.starts_with(&found[0]));

    let mut can_be_replaced = is_a_path;
    let replaced = VARIABLE.replace_all(setting.value(), |found: &regex::Captures| {
        let placeholder = habits.placeholders.iter().find(|(variable, _)| *variable == name(found));
        can_be_replaced &= placeholder.is_some() || is_filled_in(found);
        placeholder.map_or(found[0].to_owned(), |(_, placeholder)| (*placeholder).into())
    });
    let finding = Finding::warning(
        directive.line,
        Fault::Variable { setting: setting.clone(), variable: variable.unwrap_or(&found[0]).into() },
    );
    Some(finding.corrected(can_be_replaced.then(|| reading.rewritten(directive, &[setting.with_value(&replaced)]))))
}

fn conflict(reading: &Reading) -> Option<Finding> {
    let pair = reading.dialect.resubmitter().conflict(&reading.options)?;
    let mut places =
        pair.map(|setting| (reading.find(|own| own == setting).map(|(directive, _)| directive.line), setting));
    places.sort_by_key(|(line, _)| *line);
    let [(earlier_line, earlier), (line, later)] = places;
    Some(Finding::error(line?, Fault::Conflict(later.clone(), earlier.clone(), earlier_line?)))
}
