//! The text of `qstat -f`, from either family.

use std::collections::HashSet;

use super::attributes::{Attributes, parse_id};
use crate::error::Result;
use crate::job::{Job, Outcome};
use crate::source::damage::{CUT_OFF, Damage, LARGEST_RECORD, Place, TOO_LONG, quoted};
use crate::source::lines::Line;
use crate::source::selection::Repeats;
use crate::source::values::Zone;
use crate::source::{Context, Parsed, sort_by_end};

pub struct Reader<'a> {
    cx: Context<'a>,
    zone: Zone,
    /// The record being read: its id, and where it began.
    open: Option<(String, Place)>,
    attributes: Attributes<'static>,
    size: usize,
    /// Whether an indented line goes on the last value.
    continues: bool,
    jobs: Vec<Job>,
    damage: Damage,
    is_recognised: bool,
}

impl<'a> Reader<'a> {
    pub fn new(cx: Context<'a>, zone: Zone) -> Self {
        Self {
            cx,
            zone,
            open: None,
            attributes: Attributes::default(),
            size: 0,
            continues: false,
            jobs: Vec::new(),
            damage: Damage::default(),
            is_recognised: false,
        }
    }

    pub fn recognises(line: &str) -> bool {
        job_id(line).is_some_and(|id| parse_id(id).is_some())
    }

    pub fn line(&mut self, line: Line) {
        let text = String::from_utf8_lossy(line.bytes);
        let text = text.strip_prefix("> ").unwrap_or(&text);
        if let Some(id) = job_id(text) {
            self.end_record();
            self.open = Some((id.into(), line.place()));
            return;
        }
        let is_key = |key: &str| key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
        let pair = text.trim_start().split_once(" = ").filter(|(key, _)| is_key(key));
        let is_wrapped =
            self.continues && (text.starts_with('\t') || (text.starts_with(char::is_whitespace) && pair.is_none()));
        self.size += text.len();
        match pair {
            _ if self.open.is_some() && self.size > LARGEST_RECORD => {}
            _ if is_wrapped => self
                .attributes
                .0
                .last_mut()
                .into_iter()
                .for_each(|(_, value)| value.to_mut().push_str(text.trim_start())),
            // What follows a cut-off start.
            Some(("job_state" | "Exit_status" | "exit_status", _)) if self.open.is_none() => {
                self.open = Some((String::new(), line.place()))
            }
            Some((key, value)) if self.open.is_some() => {
                // Part of an exit status is another exit status.
                let may_be_cut = !line.is_ended && key.eq_ignore_ascii_case("exit_status") && value != "0";
                self.attributes.0.push((key.to_owned().into(), if may_be_cut { "" } else { value }.to_owned().into()));
                self.continues = !text.starts_with('\t');
            }
            _ => self.continues = false,
        }
    }

    /// Takes a record that was read from another form.
    pub fn record(&mut self, id: &str, attributes: &Attributes, place: Place) {
        match self.job(id, attributes) {
            Ok(job) => {
                self.is_recognised = true;
                // A job that was moved has its record on another server.
                self.jobs.extend(
                    Some(job).filter(|job| self.cx.query.concerns(job) && attributes.get("job_state") != Some("M")),
                );
            }
            Err(cause) => self.damage.add(place, cause),
        }
    }

    pub fn finish(mut self, source: &str) -> Result<Parsed> {
        self.end_record();
        if self.is_recognised {
            self.cx.require_no_cluster(source)?;
        }
        // Of several outputs, the last knows best.
        let (mut finished, mut seen, mut repeats) = (HashSet::new(), HashSet::new(), Repeats::default());
        finished.extend(self.jobs.iter().filter(|job| !job.outcome().is_active()).map(|job| job.id.clone()));
        self.jobs.reverse();
        self.jobs.retain(|job| {
            if job.outcome().is_active() {
                !finished.contains(&job.id) && seen.insert(job.id.clone())
            } else {
                repeats.is_new(job)
            }
        });

        // An array's parent is no job, but it is all there is of tasks that were not listed.
        let listed: HashSet<_> = self.jobs.iter().filter(|job| job.task().is_some()).map(Job::number).collect();
        self.jobs.retain(|job| {
            let is_parent = job.is_array() && job.task().is_none();
            if is_parent && !listed.contains(&job.number()) {
                self.cx.console.hint(format_args!("{source} has an array without its tasks; qstat lists them with -t"));
                return job.outcome().is_active();
            }
            !is_parent
        });
        sort_by_end(&mut self.jobs);
        Ok(Parsed { jobs: self.jobs, damage: self.damage, is_recognised: self.is_recognised })
    }

    fn end_record(&mut self) {
        let (attributes, size) = (std::mem::take(&mut self.attributes), std::mem::take(&mut self.size));
        self.continues = false;
        match self.open.take() {
            Some((_, place)) if size > LARGEST_RECORD && !attributes.0.is_empty() => self.damage.add(place, TOO_LONG),
            // Other tools, and people, write "Job ID: 123" too.
            Some((id, place)) if !attributes.0.is_empty() => self.record(&id, &attributes, place),
            _ => {}
        }
    }

    fn job(&self, id: &str, attributes: &Attributes) -> std::result::Result<Job, String> {
        let id = parse_id(id)
            .ok_or_else(|| if id.is_empty() { CUT_OFF.into() } else { format!("the job id is {}", quoted(id)) })?;
        attributes.get("job_state").filter(|state| state.len() == 1).ok_or(format!("{CUT_OFF}, or lacks job_state"))?;
        let job = attributes.to_job(id, self.zone, self.cx.config);
        let has_run = attributes.first(&["exec_host", "resources_used.walltime"]).is_some();
        let lacks_status = job.outcome().is_failure()
            && job.outcome() != Outcome::Cancelled
            && has_run
            && attributes.exit_status().is_none();
        if lacks_status && (job.task().is_some() || !job.is_array()) {
            Err(format!("{CUT_OFF}, or lacks its exit status"))
        } else {
            Ok(job)
        }
    }
}

fn job_id(line: &str) -> Option<&str> {
    let (label, id) = line.trim_start().split_at_checked(7)?;
    label.eq_ignore_ascii_case("Job Id:").then(|| id.trim())
}
