//! Running, waiting and blocked jobs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Look;
use super::column::Column::{self, *};
use super::page::Page;
use super::style::Tone;
use super::table::{Table, whose};
use super::wording::waiting;
use crate::job::{self, Job};
use crate::query::Query;

const WIDTH: usize = 120;
const MOST_REASONS: usize = 12;
const MOST_IDS: usize = 8;

const RUNNING: &[Column] =
    &[Id, Name, Tasks, TimeRequested, Duration, MemoryRequested, MemoryUsed, Cores, Gpus, Host, Efficiency];
const WAITING: &[Column] = &[Id, Name, Tasks, Wait, TimeRequested, Cores, ExpectedStart, Reason];
const BLOCKED: &[Column] = &[Id, Name, Tasks, Wait, TimeRequested, MemoryRequested, Cores, Queue, Reason];
const EXPORTED: &[Column] = &[
    Id,
    Name,
    Outcome,
    Tasks,
    Submitted,
    Started,
    TimeRequested,
    Duration,
    MemoryRequested,
    MemoryUsed,
    Cores,
    Gpus,
    Queue,
    Host,
    Efficiency,
    ExpectedStart,
    Reason,
];

pub fn exported_columns(has_user: bool, is_compact: bool) -> Vec<Column> {
    Column::with_user(EXPORTED, has_user)
        .into_iter()
        .filter(|column| !is_compact || !matches!(column, Submitted | Started))
        .collect()
}

pub fn write(rows: &[Job], query: &Query, fit: Option<usize>, look: Look, out: &mut dyn Write) -> io::Result<()> {
    let width = fit.map_or(WIDTH, |width| width.clamp(20, WIDTH));
    let groups = [
        (job::Outcome::Running, "RUNNING", RUNNING),
        (job::Outcome::Pending, "WAITING", WAITING),
        (job::Outcome::Held, "BLOCKED", BLOCKED),
    ];
    for (outcome, title, columns) in groups {
        let jobs: Vec<_> = rows.iter().filter(|job| job.outcome() == outcome).collect();
        // With no jobs at all, one empty box says so.
        if jobs.is_empty() && !(rows.is_empty() && outcome == job::Outcome::Running) {
            continue;
        }
        let mut table = Table::new(Column::with_user(columns, query.user.is_none() && query.id.is_none()), look);
        jobs.iter().for_each(|job| table.push(job));
        table.grid.fit(width);
        let title =
            query.id.map_or_else(|| format!("{title} JOBS FOR {}", whose(query)), |id| format!("{title}: JOB {id}"));
        writeln!(out, "\n{}", look.paint(&title, Tone::Strong))?;
        table.grid.write(look, out)?;
        let mut page = Page::new(look, width);
        notes(&jobs, &mut page);
        page.write(out)?;
    }
    Ok(())
}

fn notes(jobs: &[&Job], page: &mut Page) {
    for (column, limit) in [(Duration, "time"), (MemoryUsed, "memory")] {
        let near: Vec<_> = jobs.iter().copied().filter(|job| column.is_near_limit(job)).collect();
        if !near.is_empty() {
            page.prose(
                "! ",
                &format!("{}: near the {limit} limit, and will be killed on reaching it.", ids(&near)),
                Tone::Bad,
            );
        }
    }
    let mut by_reason: BTreeMap<_, Vec<&Job>> = BTreeMap::new();
    for (job, sentence) in jobs.iter().filter_map(|job| Some((job, waiting::sentence(job)?))) {
        by_reason.entry(sentence).or_default().push(job);
    }
    let mut reasons: Vec<_> = by_reason.into_iter().collect();
    reasons.sort_by_key(|(_, jobs)| jobs[0].number());
    for (sentence, jobs) in reasons.iter().take(MOST_REASONS) {
        page.prose(
            "* ",
            &format!("{}: {sentence}. {}", ids(jobs), waiting::action(jobs[0]).unwrap_or_default()),
            Tone::Plain,
        );
        waiting::command(jobs).iter().for_each(|command| page.verbatim(&format!("    {command}")));
    }
    if reasons.len() > MOST_REASONS {
        page.prose(
            "* ",
            &format!("and {} more reasons; `jobstats ID` explains any job.", reasons.len() - MOST_REASONS),
            Tone::Plain,
        );
    }
}

fn ids(jobs: &[&Job]) -> String {
    let named: Vec<_> =
        jobs.iter().take(MOST_IDS).map(|job| job.id.as_ref().map_or("-".into(), ToString::to_string)).collect();
    named.join(", ")
        + &if jobs.len() > MOST_IDS { format!(" and {} more", jobs.len() - MOST_IDS) } else { String::new() }
}
