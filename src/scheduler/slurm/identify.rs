//! Telling whose row a row is, when its id may be missing, cut short or rewritten.

use crate::model::{Attempt, JobId, Part};
use crate::scheduler::slurm::field::Field;
use crate::scheduler::slurm::record::SCRIPT_STEPS;
use crate::scheduler::slurm::row::Row;
use crate::scheduler::slurm::value::RowId;
use crate::text::Text;
use crate::values::whole;

pub enum Identity {
    Attempt(Option<JobId>),
    /// The id was cut short, and this is what can be made of it.
    AttemptWithCutId(Option<JobId>),
    /// With no job, it is of the attempt above.
    Step {
        job: Option<JobId>,
        name: Text,
    },
}

/// `above` is the attempt of the row before.
pub fn identify(row: &Row, above: Option<&Attempt>) -> Result<Identity, &'static str> {
    let field = if row.present.has(Field::JobId) { Field::JobId } else { Field::JobIdRaw };
    let is_cut = row.cut.has(field);
    let written = row.text(field).map(|id| if is_cut { id.trim_end_matches('+') } else { id });
    let script_name = row.text(Field::JobName).filter(|name| SCRIPT_STEPS.contains(name));
    Ok(match written.and_then(RowId::parse) {
        Some(RowId { job, step: Some(start) }) if is_cut => {
            let begun = SCRIPT_STEPS
                .into_iter()
                .find(|name| !start.is_empty() && name.starts_with(start.as_str()));
            Identity::Step { job: Some(job), name: begun.or(script_name).unwrap_or("?").into() }
        }
        Some(RowId { job, step: Some(name) }) => Identity::Step { job: Some(job), name },
        Some(RowId { job, step: None }) if !is_cut => {
            if above.is_some_and(|above| above.id.as_ref() == Some(&job) && is_step_zero(row, above)) {
                Identity::Step { job: Some(job), name: "0".into() }
            } else {
                Identity::Attempt(Some(job))
            }
        }
        _ if is_step(row, written, above)? => Identity::Step { job: None, name: script_name.unwrap_or("?").into() },
        _ => {
            let raw_id = row.whole_text(Field::JobIdRaw).and_then(whole).map(|number| JobId::new(number, None));
            match written {
                Some(start) => Identity::AttemptWithCutId(array_named_by(start).or(raw_id)),
                None => Identity::Attempt(raw_id),
            }
        }
    })
}

fn array_named_by(id_start: &str) -> Option<JobId> {
    let (number, _) = id_start.split_once('_')?;
    Some(JobId { number: whole(number)?, part: Part::UnknownTasks })
}

/// For a row with no id, or only the start of one.
fn is_step(row: &Row, id_start: Option<&str>, above: Option<&Attempt>) -> Result<bool, &'static str> {
    if let Some(is_blank) = row.is_blank_like_a_step() {
        return Ok(is_blank);
    }
    let name = row.text(Field::JobName);
    if name.is_some_and(|name| SCRIPT_STEPS.contains(&name)) || row.text(Field::MaxRss).is_some() {
        return Ok(true);
    }
    let (Some(start), Some(Attempt { id: Some(id), name: name_above, .. })) = (id_start, above) else {
        return Ok(false);
    };
    let begins_alike = id.part == Part::UnknownTasks || id.to_string().replace('.', "_").starts_with(start);
    match name {
        _ if !begins_alike => Ok(false),
        // An array's tasks share a name.
        Some(_) => Ok(name != name_above.as_deref()),
        None => Err("its JobID is cut too short to tell a job from a step; ask sacct for JobID%30"),
    }
}

/// A spreadsheet turns step 101.0 into 101, which then looks like another attempt of the job above.
fn is_step_zero(row: &Row, above: &Attempt) -> bool {
    match row.is_blank_like_a_step() {
        Some(is_blank) => is_blank && (above.user.is_some() || above.queue.is_some() || above.request.time.is_some()),
        None => {
            let has_another_name =
                row.text(Field::JobName) != above.name.as_deref() && !above.detail().steps.is_empty();
            has_another_name || (row.text(Field::MaxRss).is_some() && above.usage.memory.is_none())
        }
    }
}
