//! Grid Engine: SGE 6, Son of Grid Engine, Univa, Altair and Open Cluster Scheduler.

mod capacity;
mod colon;
mod jsonl;
mod qacct;
mod qstat;
mod record;
mod requests;

pub use colon::parse as colon_record;
pub use jsonl::parse as json_record;
pub use qacct::Reader as QacctReader;
pub use qstat::active;

use super::{Context, Sink, lines};
use crate::config::Program;
use crate::error::{Error, Result};

/// For when the accounting file cannot be read.
pub fn ask_qacct(cx: Context, sink: Sink) -> Result<()> {
    let mut command = cx.command(Program::Qacct);
    if let Some(user) = &cx.query.user {
        command.args(["-o", user]);
    }
    // qacct's own -b would drop the jobs that never started.
    command.arg("-j").args(cx.query.id.map(|id| id.number.to_string()));
    let (mut qacct, mut reader) = (cx.start(&mut command)?, QacctReader::new(cx));
    let mut damage = lines::each(&mut qacct, |line| _ = reader.line(line)).map_err(|error| qacct.failure(&error))?;
    match qacct.finish() {
        Err(Error::Failed(message)) if cx.query.id.is_some() && message.ends_with("not found") => return Ok(()),
        Ok(complaint) if !complaint.is_empty() => {
            cx.console.warn(format_args!("qacct said: {}", complaint.lines().next().unwrap_or_default()))
        }
        other => drop(other?),
    }
    let parsed = reader.finish("the output of qacct")?;
    damage.absorb(parsed.damage);
    damage.report("the output of qacct", cx.console);
    parsed.jobs.into_iter().try_for_each(sink)
}
