//! Words in, an `Invocation` out. Nothing is read or written here.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::Arg;

use super::dates;
use super::docs::Document;
use super::flags::{self, Flag, Name};
use crate::clock::Timestamp;
use crate::error::{Error, Result};
use crate::query::Filter;
use crate::selector::{Ids, Selector};
use crate::text::Glob;
use crate::view::{ColorChoice, ColumnChoice, Format, Options, View};

const ID_FORMS: &str = "a job id such as 19, 19.3 or 19.3-7";

pub enum Invocation {
    Print(Document),
    InstallDocs(PathBuf),
    ExitCode(String, Box<Options>),
    Show(Box<Options>),
}

struct Given {
    flag: &'static Flag,
    /// As the user typed it, for messages.
    spelling: String,
    value: OsString,
}

pub fn parse(words: impl IntoIterator<Item = OsString>, now: Timestamp) -> Result<Invocation> {
    read(lexopt::Parser::from_args(words), now)
        .map_err(|message| Error::Usage(format!("{message} (see jobstats --help)")))
}

fn read(mut parser: lexopt::Parser, now: Timestamp) -> std::result::Result<Invocation, String> {
    let mut given = Vec::<Given>::new();
    let mut operands = Vec::new();
    while let Some(arg) = parser.next().map_err(|error| error.to_string())? {
        let spelling = match arg {
            Arg::Short(letter) => format!("-{letter}"),
            Arg::Long(word) => format!("--{word}"),
            Arg::Value(operand) => {
                operands.push(operand.to_string_lossy().into_owned());
                continue;
            }
        };
        let flag = flags::all()
            .find(|flag| flag.spellings().contains(&spelling))
            .ok_or(format!("unknown option {spelling}"))?;
        let value = match flag.value {
            Some((placeholder, _)) => parser
                .value()
                .ok()
                .filter(|value| !value.is_empty())
                .ok_or(format!("{spelling} needs a value: {placeholder}"))?,
            None => OsString::new(),
        };
        match flag.name {
            Name::Usage => return Ok(Invocation::Print(Document::Usage)),
            Name::Help => return Ok(Invocation::Print(Document::Help)),
            Name::Version => return Ok(Invocation::Print(Document::Version)),
            _ => given.push(Given { flag, spelling, value }),
        }
    }

    let last = |name| given.iter().rfind(|given| given.flag.name == name);
    let mut options = Options::default();
    for option in &given {
        if let Some(rival) = option.flag.rivals().find_map(|rival| last(rival.name)) {
            return Err(format!("{} and {} cannot be used together", option.spelling, rival.spelling));
        }
        apply(&mut options, option, now).map_err(|cause| format!("{}: {cause}", option.spelling))?;
    }
    if last(Name::NoColor).is_some() {
        options.color = ColorChoice::Never;
    }
    take_operands(&mut options, &operands)?;
    check(&options)?;

    Ok(
        if let Some(document) = last(Name::Generate).and_then(|kind| Document::named(kind.value.to_str()?)) {
            Invocation::Print(document)
        } else if let Some(prefix) = last(Name::InstallDocs) {
            Invocation::InstallDocs(prefix.value.clone().into())
        } else if let Some(code) = last(Name::ExitCode) {
            Invocation::ExitCode(code.value.to_string_lossy().into_owned(), Box::new(options))
        } else {
            Invocation::Show(Box::new(options))
        },
    )
}

fn apply(options: &mut Options, option: &Given, now: Timestamp) -> std::result::Result<(), String> {
    let text = &*option.value.to_string_lossy();
    let is_not = |expected: &str| format!("'{text}' is not {expected}");
    let date = || {
        dates::parse(text, now.local().date())
            .ok_or(is_not("a date; use DD/MM/YY, YYYY-MM-DD, today, yesterday, 7d or 2w"))
    };
    let glob = || Glob::try_from(text.to_owned());
    if let Some(choices) = option.flag.value.and_then(|(_, offer)| offer.choices())
        && !choices.contains(&text)
    {
        return Err(is_not(&format!("one of {}", choices.join(", "))));
    }
    match option.flag.name {
        Name::All => options.all = true,
        Name::Begin => options.add_filter(Filter::StartedFrom(Timestamp::start_of(date()?))),
        Name::End => options.add_filter(Filter::StartedUntil(Timestamp::end_of(date()?))),
        Name::Failed => options.add_filter(Filter::Failed),
        Name::Successful => options.add_filter(Filter::Succeeded),
        Name::Gpu => options.add_filter(Filter::Gpu),
        Name::Highmem => options.add_filter(Filter::Highmem),
        Name::Host => options.add_filter(Filter::Host(glob()?)),
        Name::Named => options.add_filter(Filter::Name(glob()?)),
        Name::Queue => options.add_filter(Filter::Queue(glob()?)),
        Name::Cluster => options.cluster = Some(text.into()),
        Name::Job => options.ids = Ids::new(id_list(text).ok_or(is_not(ID_FORMS))?),
        Name::Last => {
            options.last = Some(text.parse().ok().filter(|&count| count > 0).ok_or(is_not("a whole number from 1 up"))?)
        }
        // Schedulers read a comma as a list, a star as everyone, and a leading dash as an option.
        Name::User if text.contains([',', '*']) || text.starts_with('-') => {
            return Err(is_not("one user's name; --all-users shows everyone"));
        }
        Name::User => options.user = Some(text.into()),
        Name::AllUsers => options.all_users = true,
        Name::Explain => options.view = View::Explain,
        Name::Summary => options.view = View::Summary,
        Name::FailedTasks => options.view = View::FailedTasks,
        Name::Active => options.active = true,
        Name::Export => {
            options.format = Format::Delimited(match text {
                "csv" => b',',
                "tsv" => b'\t',
                _ => b';',
            });
        }
        Name::Json => options.format = Format::Json,
        Name::Raw => options.raw = true,
        Name::Compact => options.compact = true,
        Name::Columns => options.columns = Some(ColumnChoice::parse(text)?),
        Name::Fit => options.fit = true,
        Name::Color => {
            options.color = match text {
                "always" => ColorChoice::Always,
                "never" => ColorChoice::Never,
                _ => ColorChoice::Auto,
            };
        }
        Name::Quiet => options.quiet = true,
        Name::Verbose => options.verbose = true,
        Name::File => options.files.push(option.value.clone().into()),
        Name::Demo => options.demo = true,
        Name::Scheduler => options.scheduler = Some(text.into()),
        // These are settled by the caller, once every flag is known.
        Name::NoColor
        | Name::Usage
        | Name::Help
        | Name::Version
        | Name::Generate
        | Name::InstallDocs
        | Name::ExitCode => {}
    }
    Ok(())
}

fn take_operands(options: &mut Options, operands: &[String]) -> std::result::Result<(), String> {
    let mut ids: Vec<_> = options.ids.iter().flat_map(Ids::iter).collect();
    for operand in operands {
        ids.extend(
            id_list(operand).ok_or(format!("'{operand}' is not {ID_FORMS}; each file needs a --file of its own"))?,
        );
        if options.user.is_some() {
            return Err("a job id and -u cannot be used together".into());
        }
    }
    options.ids = Ids::new(ids);
    let wants_rows = matches!(options.format, Format::Delimited(_)) || options.columns.is_some();
    match options.view {
        View::List if options.active => options.view = View::Active,
        View::List if !operands.is_empty() && !wants_rows => options.view = View::Report,
        _ => {}
    }
    Ok(())
}

fn check(options: &Options) -> std::result::Result<(), &'static str> {
    let (first, last) = Filter::start_bounds(&options.filters);
    if first.zip(last).is_some_and(|(first, last)| first > last) {
        Err("the date of -b is after the date of -e; dates are day first, DD/MM/YY")
    } else if options.raw && options.format == Format::Text {
        Err("--raw needs -i csv, -i tsv or -i ssv")
    } else if options.view == View::FailedTasks && options.ids.is_none() {
        Err("--failed-tasks needs the array's id: -j ID")
    } else {
        Ok(())
    }
}

/// `76,77`.
fn id_list(text: &str) -> Option<Vec<Selector>> {
    text.split(',').map(Selector::parse).collect()
}
