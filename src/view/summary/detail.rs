//! One array, or one group of like-named jobs, on one screen.

use std::io::{self, Write};

use crate::analysis::group::{Failure, Group, Hours};
use crate::analysis::spread::Spread;
use crate::config::Config;
use crate::model::{Outcome, TaskSet};
use crate::output::figures::{amount, duration, or_unknown, percent, size};
use crate::output::grid::shorten;
use crate::output::page::{Page, WIDTH};
use crate::output::style::Tone;
use crate::text::{counted, is_plain_word, sentence, shell_word, visible};
use crate::view::render::RenderOptions;
use crate::view::wording::advice;
use crate::view::wording::endings::{self, Speaker};

const MOST_LINES: usize = 50;
const HISTOGRAM_BAR: usize = 22;
/// Fewer jobs than this make no shape worth drawing.
const ENOUGH_FOR_HISTOGRAM: u64 = 10;

/// `taken` is how many lines of the screen are used already.
pub fn write(group: &Group, taken: usize, render: RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(render.palette, WIDTH);
    let mut ending = Page::new(render.palette, WIDTH);
    outcomes(group, &mut page);
    figures(group, &mut page);
    next_steps(group, &mut ending);
    // The causes get the room that is left, less a line to say that there are more.
    let room = MOST_LINES.saturating_sub(taken + ending.lines.len() + 1);
    for (index, failure) in group.failures.iter().enumerate() {
        let before = page.lines.len();
        if index == 0 {
            page.heading("Failures");
        }
        cause(failure, group, render.config, &mut page);
        if page.lines.len() > room {
            page.lines.truncate(before);
            let rest = &group.failures[index..];
            let count = counted(rest.iter().map(|failure| failure.count).sum(), noun(group));
            page.line(
                &format!("  and {count} with {}; --json lists all", counted(rest.len() as u64, "other cause")),
                Tone::Plain,
            );
            break;
        }
    }
    page.write(out)?;
    ending.write(out)
}

fn noun(group: &Group) -> &'static str {
    if group.array.is_some() { "task" } else { "job" }
}

fn outcomes(group: &Group, page: &mut Page) {
    let name = shorten(&visible(group.name.as_deref().unwrap_or("-")), 40).into_owned();
    let subject = group.array.map_or(format!("Jobs named {name}"), |id| format!("Array {id} ({name})"));
    let owner = group.user.as_ref().map_or(String::new(), |user| format!(" of {}", shorten(user, 32)));
    let counts: Vec<_> = group
        .outcomes
        .iter()
        .map(|(outcome, count)| format!("{count} {}", endings::label(*outcome)))
        .collect();
    let tone = if !group.failures.is_empty() {
        Tone::Bad
    } else if group.count(|outcome| outcome != Outcome::Success) > 0 {
        Tone::Strong
    } else {
        Tone::Good
    };
    page.prose(
        "",
        &format!("{subject}{owner}, {}: {}.", counted(group.jobs(), noun(group)), counts.join(", ")),
        tone,
    );
    if group.has_uncounted {
        page.line(
            "More tasks are unaccounted for: their shared record does not say which, or how many.",
            Tone::Doubtful,
        );
    }
    if group.with_failed_step > 0 {
        page.line(
            &format!("A step failed in {} of the successes; --explain shows which.", group.with_failed_step),
            Tone::Doubtful,
        );
    }
}

fn figures(group: &Group, page: &mut Page) {
    let Some(durations) = &group.duration else { return };
    let reserved = |label: &str, unit: &str, hours: Hours| {
        let used = hours.used.map_or("use not recorded".into(), |used| {
            format!("{} used ({})", amount(used), or_unknown(hours.efficiency(), percent))
        });
        hours
            .reserved
            .map(|reserved| format!("  {label:9}{} {unit} reserved, {used}", amount(reserved)))
    };
    page.gap();
    [reserved("CPU", "core-hours", group.cores), reserved("Memory", "GiB-hours", group.memory)]
        .iter()
        .flatten()
        .for_each(|line| page.line(line, Tone::Plain));
    page.line(&format!("  {:9}{:>10}{:>11}{:>11}{:>11}", "", "min", "median", "p95", "max"), Tone::Strong);
    page.line(&quantiles("Duration", durations, duration), Tone::Plain);
    group
        .peak_memory
        .iter()
        .for_each(|peaks| page.line(&quantiles("Memory", peaks, size), Tone::Plain));
    if group.jobs() > 1 {
        let slowest: Vec<_> = group
            .slowest
            .iter()
            .map(|(wall, id)| {
                format!("{} ({})", id.task().map_or(id.to_string(), |task| task.to_string()), duration(*wall))
            })
            .collect();
        page.line(&format!("  {:9}{}s {}", "Slowest", noun(group), slowest.join(", ")), Tone::Plain);
    }
    if durations.histogram.iter().map(|(_, count)| count).sum::<u64>() >= ENOUGH_FOR_HISTOGRAM {
        let (left, right) = (
            histogram(durations, duration),
            group.peak_memory.as_ref().map(|peaks| histogram(peaks, size)).unwrap_or_default(),
        );
        page.heading(&format!("  {:46}{}", "Duration, from", if right.is_empty() { "" } else { "Memory, from" }));
        for row in 0..left.len().max(right.len()) {
            page.line(
                &format!(
                    "  {:46}{}",
                    left.get(row).map_or("", String::as_str),
                    right.get(row).map_or("", String::as_str)
                ),
                Tone::Plain,
            );
        }
    }
}

fn quantiles<T: Copy>(label: &str, spread: &Spread<T>, show: fn(T) -> String) -> String {
    format!(
        "  {label:9}{:>10}{:>11}{:>11}{:>11}",
        show(spread.min),
        show(spread.median),
        show(spread.p95),
        show(spread.max)
    )
}

fn histogram<T: Copy>(spread: &Spread<T>, show: fn(T) -> String) -> Vec<String> {
    let most = spread.histogram.iter().map(|(_, count)| *count).max().unwrap_or(1).max(1);
    let bar = |count: u64| "#".repeat((count * HISTOGRAM_BAR as u64).div_ceil(most) as usize);
    spread
        .histogram
        .iter()
        .map(|&(edge, count)| format!("{:>9} |{} {count}", show(edge), bar(count)))
        .collect()
}

fn cause(failure: &Failure, group: &Group, config: &Config, page: &mut Page) {
    let meaning = endings::meaning(failure.ending, &Speaker::new(group.dialect, &failure.syntax), config);
    let which = match group.array {
        Some(_) => format!("tasks {}", task_list(&failure.tasks)),
        None => {
            format!("latest: {}", failure.examples.iter().rev().map(ToString::to_string).collect::<Vec<_>>().join(", "))
        }
    };
    page.prose(
        "  ",
        &format!("{} x {}: {}", failure.count, endings::status(failure.ending), meaning.story()),
        Tone::Bad,
    );
    page.line(&format!("    {which}"), Tone::Plain);
    match failure.advice.as_ref().map(advice::lines) {
        Some(lines) if !meaning.is_from_site => {
            page.line(&format!("    For these, request at least:  {}", lines.join("  ")), Tone::Plain)
        }
        _ => page.prose("    ", &sentence(&meaning.action), Tone::Plain),
    }
}

/// Cut between ranges, never inside a number.
fn task_list(tasks: &TaskSet) -> String {
    let list = tasks.to_string();
    match list.get(..72).and_then(|start| start.rfind(',')) {
        Some(end) if list.len() > 84 => format!("{},... ({} in all)", &list[..end], tasks.count()),
        _ => list,
    }
}

fn next_steps(group: &Group, page: &mut Page) {
    if let Some(suspect) = &group.suspect {
        let (here, all) = (suspect.here, suspect.everywhere);
        let finding = format!(
            "Node {} may be faulty: it ran {} of the {}s, but had {} of the {} failures.",
            shorten(&suspect.host, 32),
            percent(here.all as f64 / all.all as f64),
            noun(group),
            here.failed,
            all.failed,
        );
        page.gap();
        page.prose("", &finding, Tone::Doubtful);
        match group.dialect.avoid(&suspect.host) {
            Some(directive) if is_plain_word(&suspect.host) => {
                page.line(&format!("Tell support, and meanwhile avoid it:  {directive}"), Tone::Plain);
            }
            _ => page.line("Tell support.", Tone::Plain),
        }
    }
    if let Some(id) = group.array
        && !group.failed_tasks().is_empty()
    {
        page.heading("To rerun the failed tasks");
        let cluster = group.other_cluster.as_deref();
        let option = cluster.map_or(String::new(), |name| format!(" --cluster {}", shell_word(name)));
        page.verbatim(&format!(
            "  {}",
            group.dialect.rerun(&format!("jobstats -j {id}{option} --failed-tasks"), cluster)
        ));
    }
    if let Some(advice) = &group.advice {
        advice::write(&format!("For the usual {}, request", noun(group)), advice, page);
    }
}
