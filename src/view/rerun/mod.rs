//! `--rerun`: the commands that resubmit what failed, as a shell script. jobstats never runs them.

mod offer;
mod script;
mod tally;

use std::io::Write;

use super::session::Session;
use crate::diagnosis::Effort;
use crate::error::{Error, Result};
use crate::query::Query;
use crate::rerun::{self, Obstacle, Resubmission};
pub use offer::offer;

pub fn show(session: &Session, out: &mut dyn Write) -> Result<()> {
    let query = Query { ended_after: session.default_period(), ..session.query() };
    let plan = rerun::plan(session.investigation(Effort::Rerun, &query))?;
    tally::lines(&plan).into_iter().for_each(|line| session.cx.console.warn(line));
    if query.ended_after.is_some() {
        session
            .cx
            .console
            .hint("only jobs that ended in the last 30 days were looked at; -b DATE sets another start");
    }
    let lines = script::lines(&plan, script::Values::Shown, session.cx.config);
    lines.iter().try_for_each(|line| writeln!(out, "{line}")).map_err(Error::Output)?;

    let lacks_script = |step: &Resubmission| {
        step.obstacles
            .iter()
            .any(|obstacle| matches!(obstacle, Obstacle::NoScript | Obstacle::ScriptIsGone(_)))
    };
    if !plan.steps.is_empty() && plan.steps.iter().all(lacks_script) && session.options.given.script.is_none() {
        return Err(Error::Failed("no command can be run until you name the script with --script PATH".into()));
    }
    Ok(())
}
