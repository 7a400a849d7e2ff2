//! `-h` and `--help`.

use crate::cli::flags::{self, Flag, Offer, SECTIONS};
use crate::view::Column;

const SYNOPSIS: &str = r#"USAGE: jobstats [ -a ] [ -b BEGIN_DATE ] [ -c ] [ -e END_DATE ] [ -f | -s ] [ -g | -m | -p "NODE PATTERN" ]
                [ -h ] [ -i csv|tsv|ssv ] [ -j JOB_NUMBER[.TID[-TID] ] | -u USER ] [ -l ] [ -n JOBS ]
"#;

const INTRODUCTION: &str = "\
Shows what your cluster jobs asked for, what they used and how they ended.

Usage:
  jobstats [OPTIONS]         your last 25 finished jobs
  jobstats [OPTIONS] ID      one job explained, or one array summed up
  jobstats --check SCRIPT    the faults in a job script, before it is submitted
  jobstats --wait ID         the report on a job, as soon as it has ended

ID can be several ids, the name of a job's output file, or `last`.
";

const EXAMPLES: &str = "
Examples:
  jobstats -f -n 50                 the last 50 that failed
  jobstats -a -b 7d -i csv          a week's jobs, for a spreadsheet
  jobstats --file ticket.txt        the scheduler's output, as somebody saved it
  jobstats 19 --rerun | sh          resubmit the failed tasks of an array

`man jobstats` is the full reference.
";

pub fn usage() -> String {
    let line = |flag: &Flag| {
        let rivals: Vec<_> = flag.rivals().filter_map(|rival| Some(format!("-{}", rival.short?))).collect();
        let conflict = if rivals.is_empty() {
            String::new()
        } else {
            format!("; not with {}", rivals.join(" or "))
        };
        Some(format!(" -{} {}{conflict}\n", flag.short?, flag.help))
    };
    let options: String = flags::all().filter_map(line).collect();
    format!(
        "{SYNOPSIS}\nOPTIONS:\n{options}\nFor reports on why a job failed, and every other option: jobstats --help\n"
    )
}

pub fn full() -> String {
    let mut text = INTRODUCTION.to_owned();
    for section in SECTIONS {
        text += &format!("\n{}:\n", section.title);
        for flag in section.flags {
            let short = flag.short.map_or(String::new(), |letter| format!("-{letter},"));
            let long = format!("--{} {}", flag.long, flag.value.map_or("", |(placeholder, _)| placeholder));
            let values = match flag.value {
                Some((_, offer)) if let Some(choices) = offer.choices() => format!(": {}", choices.join(", ")),
                Some((_, Offer::Columns)) => format!(": {}", Column::keys().join(", ")),
                _ => String::new(),
            };
            let lead = format!("  {short:3} {long:22} ");
            let hanging = " ".repeat(29);
            let wrapping = textwrap::Options::new(100).initial_indent(&lead).subsequent_indent(&hanging);
            text += &textwrap::fill(&format!("{}{values}", flag.help), wrapping);
            text.push('\n');
        }
    }
    text + EXAMPLES
}
