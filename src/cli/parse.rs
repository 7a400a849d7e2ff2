//! Words in, an `Invocation` out. Nothing is read or written here.

use std::ffi::OsString;

use lexopt::Arg;
use time::Date;

use super::docs::Document;
use super::flags::{self, Flag, Name, Offer};
use super::{Args, ColorChoice, Format, Invocation, View, dates};
use crate::config::Family;
use crate::error::{Error, Result};
use crate::query::Selector;
use crate::render::ColumnChoice;
use crate::text::Glob;

const ID_FORMS: &str = "a job id such as 19, 19.3 or 19.3-7";

struct Given {
    flag: &'static Flag,
    /// As the user typed it, for messages.
    spelling: String,
    value: OsString,
}

pub fn parse(words: impl IntoIterator<Item = OsString>, today: Date) -> Result<Invocation> {
    read(lexopt::Parser::from_args(words), today)
        .map_err(|message| Error::Usage(format!("{message} (see jobstats --help)")))
}

fn read(mut parser: lexopt::Parser, today: Date) -> std::result::Result<Invocation, String> {
    let (mut given, mut operands) = (Vec::<Given>::new(), Vec::new());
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
    let mut args = Args::default();
    for option in &given {
        if let Some(rival) = option.flag.rivals().find_map(|rival| last(rival.name)) {
            return Err(format!("{} and {} cannot be used together", option.spelling, rival.spelling));
        }
        apply(&mut args, option, today).map_err(|cause| format!("{}: {cause}", option.spelling))?;
    }
    if last(Name::NoColor).is_some() {
        args.color = ColorChoice::Never;
    }
    take_operands(&mut args, &operands)?;
    check(&args)?;

    Ok(if let Some(document) = last(Name::Generate).and_then(|kind| Document::named(kind.value.to_str()?)) {
        Invocation::Print(document)
    } else if let Some(prefix) = last(Name::InstallDocs) {
        Invocation::InstallDocs(prefix.value.clone().into())
    } else if let Some(code) = last(Name::ExitCode) {
        Invocation::ExitCode(code.value.to_string_lossy().into_owned(), Box::new(args))
    } else {
        Invocation::Show(Box::new(args))
    })
}

fn apply(args: &mut Args, option: &Given, today: Date) -> std::result::Result<(), String> {
    let text = &*option.value.to_string_lossy();
    let is_not = |expected: &str| format!("'{text}' is not {expected}");
    let date =
        || dates::parse(text, today).ok_or(is_not("a date; use DD/MM/YY, YYYY-MM-DD, today, yesterday, 7d or 2w"));
    let glob = || Glob::try_from(text.to_owned()).map(Some);
    if let Some((_, Offer::Choices(choices))) = option.flag.value
        && !choices.contains(&text)
    {
        return Err(is_not(&format!("one of {}", choices.join(", "))));
    }
    match option.flag.name {
        Name::All => args.all = true,
        Name::Begin => args.begin = Some(date()?),
        Name::End => args.end = Some(date()?),
        Name::Failed => args.succeeded = Some(false),
        Name::Successful => args.succeeded = Some(true),
        Name::Gpu => args.gpu = true,
        Name::Highmem => args.highmem = true,
        Name::Host => args.host = glob()?,
        Name::Named => args.name = glob()?,
        Name::Queue => args.queue = glob()?,
        Name::Cluster => args.cluster = Some(text.into()),
        Name::Job => args.id = Some(Selector::parse(text).ok_or(is_not(ID_FORMS))?),
        Name::Last => {
            args.last = Some(text.parse().ok().filter(|&count| count > 0).ok_or(is_not("a whole number from 1 up"))?)
        }
        // Schedulers read a comma as a list, a star as everyone, and a leading dash as an option.
        Name::User if text.contains([',', '*']) || text.starts_with('-') => {
            return Err(is_not("one user's name; --all-users shows everyone"));
        }
        Name::User => args.user = Some(text.into()),
        Name::AllUsers => args.all_users = true,
        Name::Explain => args.view = View::Explain,
        Name::Summary => args.view = View::Summary,
        Name::FailedTasks => args.view = View::FailedTasks,
        Name::Active => args.active = true,
        Name::Export => {
            args.format = Format::Delimited(match text {
                "csv" => b',',
                "tsv" => b'\t',
                _ => b';',
            });
        }
        Name::Json => args.format = Format::Json,
        Name::Raw => args.raw = true,
        Name::Compact => args.compact = true,
        Name::Columns => args.columns = Some(ColumnChoice::parse(text)?),
        Name::Fit => args.fit = true,
        Name::Color => {
            args.color = match text {
                "always" => ColorChoice::Always,
                "never" => ColorChoice::Never,
                _ => ColorChoice::Auto,
            };
        }
        Name::Quiet => args.quiet = true,
        Name::Verbose => args.verbose = true,
        Name::File => args.files.push(option.value.clone().into()),
        Name::Demo => args.demo = true,
        Name::Scheduler => {
            args.scheduler = Some(match text {
                "slurm" => Family::Slurm,
                "gridengine" => Family::GridEngine,
                _ => Family::Pbs,
            });
        }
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

fn take_operands(args: &mut Args, operands: &[String]) -> std::result::Result<(), String> {
    for operand in operands {
        let id = Selector::parse(operand)
            .ok_or(format!("'{operand}' is not {ID_FORMS}; each file needs a --file of its own"))?;
        if args.id.replace(id).is_some() {
            return Err("give one job id at a time".into());
        }
        if args.user.is_some() {
            return Err("a job id and -u cannot be used together".into());
        }
    }
    let wants_rows = matches!(args.format, Format::Delimited(_)) || args.columns.is_some();
    match args.view {
        View::List if args.active => args.view = View::Active,
        View::List if !operands.is_empty() && !wants_rows => args.view = View::Report,
        _ => {}
    }
    Ok(())
}

fn check(args: &Args) -> std::result::Result<(), &'static str> {
    if args.begin.zip(args.end).is_some_and(|(begin, end)| begin > end) {
        Err("the date of -b is after the date of -e; dates are day first, DD/MM/YY")
    } else if args.raw && args.format == Format::Text {
        Err("--raw needs -i csv, -i tsv or -i ssv")
    } else if args.view == View::FailedTasks && args.id.is_none() {
        Err("--failed-tasks needs the array's id: -j ID")
    } else {
        Ok(())
    }
}
