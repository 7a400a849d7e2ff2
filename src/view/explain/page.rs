//! One job on one screen.

use std::io::{self, Write};

use super::{findings, verdict};
use crate::analysis::explanation::Explanation;
use crate::analysis::findings::Finding;
use crate::model::{Attempt, Ending, Outcome, Step, Warning};
use crate::output::figures::{amount, date, duration, or_unknown, percent, size};
use crate::output::grid::shorten;
use crate::output::page::{Page, WIDTH, bar};
use crate::output::style::Tone;
use crate::text::{counted, visible};
use crate::units::Seconds;
use crate::view::columns::Column;
use crate::view::render::RenderOptions;
use crate::view::wording::{advice, endings, waiting};

const BAR: usize = 20;
const MOST_STEPS: usize = 8;
const MOST_ATTEMPTS: usize = 4;

pub fn write(report: &Explanation, render: RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let job = &report.job.last;
    let mut page = Page::new(render.palette, WIDTH);
    let tone = match job.outcome() {
        Outcome::Success if job.has(Warning::StepFailed) => Tone::Doubtful,
        Outcome::Success => Tone::Good,
        outcome if outcome.is_failure() || outcome == Outcome::Held => Tone::Bad,
        _ => Tone::Strong,
    };
    page.prose("", &verdict::sentence(report), tone);
    verdict::action(report, render.config)
        .iter()
        .for_each(|action| page.prose("", action, Tone::Plain));
    waiting::command(&[job]).iter().for_each(|command| page.verbatim(&format!("  {command}")));
    page.gap();
    facts(job, render, &mut page);
    usage(job, render, &mut page);
    if !report.findings.is_empty() {
        page.gap();
        report
            .findings
            .iter()
            .for_each(|&finding| page.prose("* ", &findings::sentence(finding, job), Tone::Plain));
    }
    steps(&job.detail().steps, &mut page);
    attempts(&report.job.earlier, &mut page);
    if let Some(log) = &report.output {
        page.gap();
        page.prose("", &format!("End of {}", log.path), Tone::Strong);
        log.lines
            .iter()
            .for_each(|line| page.line(&format!("  | {}", line.replace('\t', "    ")), Tone::Plain));
    }
    if let Some(advice) = &report.advice {
        let has_hung = report.findings.contains(&Finding::Hang);
        let heading = if has_hung {
            "Only if it really needs longer, request"
        } else {
            "Next time, request"
        };
        advice::write(heading, advice, &mut page);
    }
    if let Some(support) = &render.config.support
        && tone == Tone::Bad
    {
        page.gap();
        page.prose("For help: ", support, Tone::Plain);
    }
    page.write(out)
}

fn facts(job: &Attempt, render: RenderOptions, page: &mut Page) {
    let others = job
        .request
        .nodes
        .filter(|&nodes| nodes > 1)
        .map(|nodes| format!(" and {}", counted(u64::from(nodes) - 1, "other node")));
    let place = [
        job.user.as_ref().map(|user| format!("user {user}")),
        job.queue.as_ref().map(|queue| format!("queue {queue}")),
        job.short_host().map(|host| format!("host {host}{}", others.unwrap_or_default())),
    ];
    let wait = job.wait_until(render.now);
    let times = [
        job.submitted.map(|time| format!("submitted {}", date(time))),
        wait.map(|wait| format!("waited {}", duration(wait))),
        job.started.map(|time| format!("started {}", date(time))),
        job.ended.map(|time| format!("ended {}", date(time))),
        job.detail()
            .waiting
            .as_ref()
            .and_then(|waiting| Some(format!("expected to start {}", date(waiting.expected_start?)))),
    ];
    for facts in [&place[..], &times[..]].map(|facts| facts.iter().flatten().cloned().collect::<Vec<_>>()) {
        if !facts.is_empty() {
            page.prose("  ", &facts.join(", "), Tone::Plain);
        }
    }
}

fn usage(job: &Attempt, render: RenderOptions, page: &mut Page) {
    let Attempt { request, usage: used, .. } = job;
    let cores = request.cores.map(|cores| counted(cores.into(), "core"));
    let gpus = request.gpus.filter(|&gpus| gpus > 0).map(|gpus| counted(gpus.into(), "GPU"));
    if used.wall.is_none() {
        let asked: Vec<_> = [request.time.map(duration), cores, request.memory.map(size), gpus]
            .into_iter()
            .flatten()
            .collect();
        return asked
            .first()
            .map_or((), |_| page.prose("  ", &format!("asked for {}", asked.join(", ")), Tone::Plain));
    }
    let against = |used: Option<String>, asked: Option<String>| match (used, asked) {
        (Some(used), Some(asked)) => format!("{used} of {asked}"),
        (Some(used), None) => format!("{used}; no request is recorded"),
        (None, Some(asked)) => format!("not recorded; asked for {asked}"),
        (None, None) => "not recorded".into(),
    };
    let cpu_time = used
        .cpu
        .map_or(String::new(), |cpu| format!(" (CPU time {})", duration(Seconds(cpu.as_secs_f64().round() as u64))));
    let cpu = match (job.busy_cores(), &cores) {
        (None, Some(cores)) if used.cpu.is_some() => format!("too brief to measure; asked for {cores}"),
        (busy, _) => against(busy.map(amount), cores) + &cpu_time,
    };
    let rows = [
        Some((
            "Time",
            job.time_efficiency(),
            against(used.wall.map(duration), request.time.map(duration)),
            Column::Duration,
        )),
        Some(("CPU", job.cpu_efficiency(), cpu, Column::Efficiency)),
        Some((
            "Memory",
            job.memory_efficiency(),
            against(used.memory.map(size), request.memory.map(size))
                + if request.exclusive { " (whole nodes)" } else { "" },
            Column::MemoryUsed,
        )),
        gpus.map(|gpus| {
            (
                "GPU",
                used.gpu,
                against(used.gpu.map(|busy| amount(busy * f64::from(request.gpus.unwrap_or(1)))), Some(gpus))
                    + if used.gpu.is_some() && used.gpu_is_peak {
                        " at the peak; the mean is not recorded"
                    } else {
                        ""
                    },
                Column::GpuEfficiency,
            )
        }),
    ];
    page.gap();
    for (label, share, figures, column) in rows.into_iter().flatten() {
        let gauge =
            format!("{} {:>5}", share.map_or(" ".repeat(BAR + 2), |share| bar(share, BAR)), or_unknown(share, percent));
        page.lines.push(format!(
            "  {label:7}{}  {figures}",
            render.palette.paint(&gauge, column.tone(job, &render.config.colors))
        ));
    }
}

fn steps(steps: &[Step], page: &mut Page) {
    let has_failed = |step: &&Step| step.ending.outcome.is_failure();
    if steps.iter().all(|step| step.is_script) {
        return;
    }
    // Of too many, those that failed come first.
    let mut room_for_others = MOST_STEPS.saturating_sub(steps.iter().filter(has_failed).count());
    let is_shown =
        |step: &&Step| has_failed(step) || room_for_others.checked_sub(1).map(|rest| room_for_others = rest).is_some();
    page.heading(&format!(
        "  {:12} {:20} {:>10} {:>10} {:>8}  ENDING",
        "STEP", "NAME", "DURATION", "CPU TIME", "MEMORY"
    ));
    for step in steps.iter().filter(is_shown).take(MOST_STEPS) {
        let name = visible(step.name.as_deref().or(step.host.as_deref()).unwrap_or("-"));
        let (wall, cpu) =
            (or_unknown(step.usage.wall, duration), or_unknown(step.usage.cpu, |cpu| duration(cpu.into())));
        let line = format!(
            "  {:12} {:20} {wall:>10} {cpu:>10} {:>8}  {}",
            shorten(&step.id, 12),
            shorten(&name, 20),
            or_unknown(step.usage.memory, size),
            ending(step.ending)
        );
        page.line(&line, if has_failed(&step) { Tone::Bad } else { Tone::Plain });
    }
    if steps.len() > MOST_STEPS {
        page.line(&format!("  and {} more; --json lists all", steps.len() - MOST_STEPS), Tone::Plain);
    }
}

fn attempts(earlier: &[Attempt], page: &mut Page) {
    if earlier.is_empty() {
        return;
    }
    page.heading(&format!("Before that, {}", counted(earlier.len() as u64, "attempt")));
    for job in &earlier[earlier.len().saturating_sub(MOST_ATTEMPTS)..] {
        let (when, after) = (
            or_unknown(job.finished_at(), date),
            job.usage.wall.map_or(String::new(), |wall| format!(" after {}", duration(wall))),
        );
        page.line(
            &format!("  ended {when} on {}{after}: {}", job.short_host().unwrap_or("-"), ending(job.ending)),
            Tone::Plain,
        );
    }
}

fn ending(ending: Ending) -> String {
    let status = ending
        .status
        .filter(|&status| status != 0)
        .map_or(String::new(), |status| format!(" ({status})"));
    format!("{}{status}", endings::label(ending.outcome))
}
