//! Taking in rows, and telling the user what they lacked.

use super::assemble::Assembler;
use super::field::Field::{self, *};
use super::field::Fields;
use super::row::{DateEvidence, ONLY_ON_JOBS};
use super::split::Fit;
use crate::error::{Error, Result};
use crate::query::Fact;
use crate::source::damage::{Damage, Place, quoted};
use crate::source::values::DateOrder;
use crate::source::{Context, Parsed, sort_by_end};
use crate::text::counted;

const FULL_COMMAND: &str = "sacct -P -D -j JOBID -o JobID,User,Partition,State,ExitCode,Submit,Start,End,Elapsed,Timelimit,\
                            AllocCPUS,NNodes,NTasks,ReqMem,AllocTRES,TotalCPU,MaxRSS,TRESUsageInTot,NodeList,JobName";

/// For each thing that the table shows, the fields that can give it; the first is the one to ask for.
const WANTED: [(Option<Fact>, &[Field]); 17] = [
    (Some(Fact::Id), &[JobId, JobIdRaw]),
    (Some(Fact::Name), &[JobName]),
    (Some(Fact::User), &[User]),
    (None, &[Submit]),
    (Some(Fact::Start), &[Start]),
    (None, &[End]),
    (None, &[Timelimit, TimelimitRaw]),
    (None, &[Elapsed, ElapsedRaw]),
    (None, &[ReqMem, AllocTres, ReqTres]),
    (None, &[MaxRss, AveRss, TresUsage]),
    (None, &[AllocCpus, ReqCpus, AllocTres, ReqTres]),
    (Some(Fact::Gpus), &[AllocTres, ReqTres, Gres]),
    (Some(Fact::Queue), &[Partition]),
    (Some(Fact::Host), &[NodeList]),
    (Some(Fact::State), &[State]),
    (None, &[ExitCode]),
    (None, &[TotalCpu, UserCpu, AveCpu, TresUsage]),
];

pub struct Intake<'a> {
    cx: Context<'a>,
    assembler: Assembler<'a>,
    /// The fields of each output that had rows.
    outputs: Vec<Fields>,
    /// The fields that a narrow column cut short in some job's row.
    cut: Fields,
    is_new_output: bool,
    has_header: bool,
    date_order: Option<DateOrder>,
    /// Rows that wait for a date that shows whether days or months come first.
    undated: Vec<(Fit, Place)>,
    damage: Damage,
    /// What look like rows, before any header.
    pub headless: Damage,
    unreadable: Damage,
}

impl<'a> Intake<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self {
            cx,
            assembler: Assembler::new(cx.config),
            outputs: Vec::new(),
            cut: Fields::default(),
            is_new_output: true,
            has_header: false,
            date_order: None,
            undated: Vec::new(),
            damage: Damage::default(),
            headless: Damage::default(),
            unreadable: Damage::default(),
        }
    }

    pub fn begin_output(&mut self) {
        (self.is_new_output, self.has_header) = (true, true);
        self.assembler.begin_output();
    }

    pub fn damaged(&mut self, place: Place, cause: String) {
        self.damage.add(place, cause);
        self.assembler.lose_track();
    }

    pub fn push(&mut self, fit: Fit, place: Place) {
        if std::mem::take(&mut self.is_new_output) {
            self.outputs.push(fit.row.present);
        }
        if !fit.row.text(JobId).is_some_and(|id| id.contains('.')) {
            self.cut.extend(fit.row.cut);
        }
        match (fit.row.date_evidence(), self.date_order) {
            (DateEvidence::Only(order), Some(known)) if order != known => {
                return self.damaged(place, "its dates are in another order than those before".into());
            }
            (DateEvidence::Only(order), None) => self.date_order = Some(order),
            (DateEvidence::Ambiguous(_), None) => return self.undated.push((fit, place)),
            (DateEvidence::Irrelevant, None) if !self.undated.is_empty() => return self.undated.push((fit, place)),
            _ => {}
        }
        for (mut fit, place) in std::mem::take(&mut self.undated).into_iter().chain([(fit, place)]) {
            fit.row.date_order = self.date_order.unwrap_or(DateOrder::DayFirst);
            match self.assembler.push(&fit.row) {
                Ok(()) => fit.unreadable.into_iter().for_each(|fault| self.unreadable.add(place, fault)),
                Err(cause) => self.damaged(place, cause.into()),
            }
        }
    }

    pub fn finish(mut self, source: &str, is_live: bool) -> Result<Parsed> {
        self.refuse_ambiguity(source)?;
        let console = self.cx.console;
        if !is_live && !self.outputs.is_empty() {
            self.check_fields(source)?;
        }
        if let Some(first) = self.unreadable.describe() {
            console.warn(format_args!(
                "{} in {source} had a value that cannot be read and is left unknown, {first}",
                counted(self.unreadable.count, "row")
            ));
        }
        if self.assembler.has_cut_ids {
            console.warn(format_args!(
                "{source} cuts some job ids short, so their task numbers are unknown; use sacct -P, or JobID%30"
            ));
        }
        let (mut jobs, stray_steps) = self.assembler.finish();
        if stray_steps > 0 && !is_live {
            console.warn(format_args!(
                "no row for {} in {source}: the line of the job itself is not there",
                counted(stray_steps as u64, "step")
            ));
        }
        sort_by_end(&mut jobs);
        let is_recognised = !self.outputs.is_empty() || (self.has_header && self.damage.count == 0);
        if self.has_header {
            self.damage.absorb(self.headless);
        }
        Ok(Parsed { jobs, damage: self.damage, is_recognised })
    }

    fn refuse_ambiguity(&self, source: &str) -> Result<()> {
        let refuse =
            |cause: String| Err(Error::Failed(format!("{source} {cause}; save it again with: {FULL_COMMAND}")));
        if let Some((fit, place)) = self.undated.first()
            && let DateEvidence::Ambiguous(date) = fit.row.date_evidence()
        {
            return refuse(format!(
                "has ambiguous dates: {} at {place} could be day first or month first",
                quoted(date)
            ));
        }
        if self.outputs.iter().any(|fields| !fields.has_any(&[JobId, JobIdRaw]) && !fields.has_any(&ONLY_ON_JOBS)) {
            return refuse("has no JobID field, so its jobs cannot be told from their steps".into());
        }
        Ok(())
    }

    /// Of several outputs, a filter needs its field in each, but any can fill a column.
    fn check_fields(&self, source: &str) -> Result<()> {
        self.cx.require(source, |fact| {
            let fields = match fact {
                Fact::Cluster => &[Cluster],
                Fact::Highmem if !self.cx.config.highmem.hosts.is_empty() => &[Partition, Constraints, NodeList][..],
                Fact::Highmem => &[Partition, Constraints],
                fact => WANTED.iter().find(|(given, _)| *given == Some(fact))?.1,
            };
            if let Some(cut) = fields
                .iter()
                .find(|&&field| self.cut.has(field))
                .filter(|_| !matches!(fact, Fact::Id | Fact::User | Fact::State))
            {
                self.cx.console.warn(format_args!(
                    "{source} cuts {} short, so the filter may miss jobs; use sacct -P",
                    cut.name()
                ));
            }
            let extra = if fact == Fact::Cluster { ",Cluster" } else { "" };
            self.outputs
                .iter()
                .any(|output| !output.has_any(fields))
                .then(|| format!("the {} field; save it again with: {FULL_COMMAND}{extra}", fields[0].name()))
        })?;
        let is_lacking = |fields: &[Field]| self.outputs.iter().all(|output| !output.has_any(fields));
        let mut lacking: Vec<_> =
            WANTED.iter().filter(|(_, fields)| is_lacking(fields)).map(|(_, fields)| fields[0].name()).collect();
        if !self.assembler.has_steps && self.assembler.has_jobs_without_usage() {
            lacking.push("the steps, which hold the usage (leave out -X)");
        }
        if !lacking.is_empty() {
            self.cx
                .console
                .hint(format_args!("{source} lacks {}; to fill every column, use: {FULL_COMMAND}", lacking.join(", ")));
        }
        Ok(())
    }
}
