//! What each column shows of a job, and in which colour.

use super::column::Column::{self, *};
use super::figures::{
    DateStyle, UNKNOWN, push_date, push_duration, push_gib, push_limit, push_number, push_short_gib, whole_percent,
};
use super::style::Tone;
use super::{Look, wording};
use crate::job::{self, Job, Part};
use crate::report::findings::{is_near_memory_limit, is_near_time_limit};
use crate::units::{Bytes, Seconds};

impl Column {
    /// Whether the cell is somebody's own words, which must be made safe for where they are going.
    pub(super) fn is_user_text(self) -> bool {
        matches!(self, User | Name | Queue | Host | Reason)
    }

    /// Returns false if the value is unknown.
    pub(super) fn write(self, job: &Job, look: Look, out: &mut String) -> bool {
        let is_known = self.write_known(job, look, out).is_some();
        out.push_str(if is_known { "" } else { UNKNOWN });
        is_known
    }

    fn write_known(self, job: &Job, look: Look, out: &mut String) -> Option<()> {
        let (request, usage) = (&job.request, &job.usage);
        let percent = |out: &mut String, mark: &str, share: f64| {
            out.push_str(mark);
            push_number(out, whole_percent(share));
            out.push('%');
        };
        match self {
            Id => {
                let id = job.id.as_ref()?;
                push_number(out, id.number);
                if let Part::Task(part) | Part::Component(part) = id.part {
                    out.push(if id.is_array() { '.' } else { '+' });
                    push_number(out, part.into());
                }
            }
            User => out.push_str(job.user.as_ref()?),
            Name => out.push_str(job.name.as_ref()?),
            Submitted => push_date(out, job.submitted?, DateStyle::Table),
            Started => push_date(out, job.started?, DateStyle::Table),
            Ended => push_date(out, job.ended?, DateStyle::Table),
            TimeRequested => push_limit(out, request.time?),
            Duration => push_duration(out, usage.wall?),
            MemoryRequested if request.exclusive => out.push_str("EXCL"),
            MemoryRequested => push_short_gib(out, request.memory?),
            MemoryUsed => push_gib(out, usage.memory?),
            Cores => {
                let cores = request.cores?;
                out.push_str(if job.spans_nodes() { "P " } else { "" });
                push_number(out, cores.into());
            }
            Gpus => push_number(out, request.gpus.filter(|&gpus| gpus > 0)?.into()),
            Queue => out.push_str(job.queue.as_ref()?),
            Host => out.push_str(job.short_host()?),
            Status => match job.ending.status {
                Some(status) => out.push_str(itoa::Buffer::new().format(status)),
                None => out.push_str(wording::endings::word(job.outcome())?),
            },
            Efficiency => percent(out, if job.has_gpus() { "~" } else { "" }, job.cpu_efficiency()?),
            Wait if job.started.is_none() && job.outcome().is_active() => {
                push_duration(out, look.now.since(job.submitted?)?)
            }
            Wait => push_duration(out, job.wait()?),
            Nodes => push_number(out, request.nodes?.into()),
            MemoryEfficiency => percent(out, "", job.memory_efficiency()?),
            TimeEfficiency => percent(out, "", job.time_efficiency()?),
            GpuEfficiency => percent(out, "", usage.gpu?),
            Outcome => out.push_str(Some(job.outcome()).filter(|&outcome| outcome != job::Outcome::Unknown)?.key()),
            Tasks => push_number(out, job.count()?),
            ExpectedStart => push_date(out, job.detail().waiting.as_ref()?.expected_start?, DateStyle::Table),
            Reason => out.push_str(&wording::waiting::sentence(job)?),
        }
        Some(())
    }

    pub(super) fn tone(self, job: &Job, look: Look) -> Tone {
        let (colors, outcome) = (&look.config.colors, job.outcome());
        let is_mostly_unused = |(used, asked): (Bytes, Bytes)| {
            !job.request.exclusive
                && used.times(100) < asked.times(colors.memory_yellow.0)
                && Bytes(asked.0.saturating_sub(used.0)) >= Bytes::GIB.times(colors.memory_unused_gib.into())
        };
        match self {
            Status | Outcome if outcome == job::Outcome::Success => Tone::Good,
            Status | Outcome if outcome.is_failure() => Tone::Bad,
            Duration if outcome == job::Outcome::Timeout || self.is_near_limit(job) => Tone::Bad,
            MemoryUsed if outcome == job::Outcome::OutOfMemory || self.is_near_limit(job) => Tone::Bad,
            MemoryUsed
                if !outcome.is_active() && job.usage.memory.zip(job.request.memory).is_some_and(is_mostly_unused) =>
            {
                Tone::Doubtful
            }
            Efficiency if !job.has_gpus() && job.usage.wall >= Some(Seconds::MINUTE) => {
                match job.cpu_efficiency().map(whole_percent) {
                    None => Tone::Plain,
                    Some(percent) if percent < colors.efficiency_red.0 => Tone::Bad,
                    Some(percent) if percent < colors.efficiency_yellow.0 => Tone::Doubtful,
                    Some(_) => Tone::Good,
                }
            }
            _ => Tone::Plain,
        }
    }

    /// Whether this figure of a running job is close to what will end it.
    pub(super) fn is_near_limit(self, job: &Job) -> bool {
        job.outcome() == job::Outcome::Running
            && (self == Duration && is_near_time_limit(job) || self == MemoryUsed && is_near_memory_limit(job))
    }
}
