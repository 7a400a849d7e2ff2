//! Asking a PBS server through qstat.

use super::QstatReader;
use crate::config::Program;
use crate::error::{Error, Result};
use crate::job::{Job, Scheduler};
use crate::source::values::Zone;
use crate::source::{Context, Sink, lines};

const IDS_A_CALL: usize = 1000;
const USE_THE_LOGS: &str =
    "read the server's accounting logs with --file FOLDER, or name them as pbs.logs in the configuration";

/// Grid Engine and Slurm each have a qstat too, so only a positive answer counts.
pub fn flavour(cx: Context) -> Result<Scheduler> {
    let (stdout, stderr) = cx.output(cx.command(Program::Qstat).arg("--version"))?;
    let answer = format!("{stdout}\n{stderr}").to_lowercase();
    if answer.contains("pbs_version") {
        Ok(Scheduler::OpenPbs)
    } else if answer.lines().any(|line| line.starts_with("version:")) {
        Ok(Scheduler::Torque)
    } else {
        Err(Error::Failed("this qstat is not that of Torque or PBS: `qstat --version` names neither".into()))
    }
}

pub fn history(cx: Context, sink: Sink) -> Result<()> {
    let flavour = flavour(cx)?;
    if flavour == Scheduler::Torque {
        cx.console.hint(format_args!("Torque's qstat keeps no history beyond keep_completed, often 5 minutes or none; for older jobs, {USE_THE_LOGS}"));
    }
    // To Torque, -x means XML.
    list(flavour, if flavour == Scheduler::OpenPbs { &["-x"] } else { &[] }, cx)?.into_iter().try_for_each(sink)
}

pub fn active(cx: Context) -> Result<Vec<Job>> {
    // The logs can be read where there is no qstat.
    if cx.query.id.is_some() && cx.locate(Program::Qstat).is_none() {
        return Ok(Vec::new());
    }
    Ok(list(flavour(cx)?, &[], cx)?.into_iter().filter(|job| job.outcome().is_active()).collect())
}

fn list(flavour: Scheduler, history: &[&str], cx: Context) -> Result<Vec<Job>> {
    let full = |rest: &[&str]| ask(&[history, &["-f"], rest].concat(), cx);
    if let Some(id) = cx.query.id {
        let jobs = full(&["-t", &id.number.to_string()])?.unwrap_or_default();
        return if jobs.is_empty() {
            Ok(full(&["-t", &format!("{}[]", id.number)])?.unwrap_or_default())
        } else {
            Ok(jobs)
        };
    }
    if let Some(user) = cx.query.user.as_deref() {
        // Without -w, OpenPBS answers -u with its short table. Old servers of both families do so anyway, or refuse.
        match if flavour == Scheduler::OpenPbs { full(&["-w", "-t", "-u", user]) } else { full(&["-t", "-u", user]) } {
            Ok(Some(jobs)) => return Ok(jobs),
            Err(Error::Failed(message)) if !message.contains("failed (") => return Err(Error::Failed(message)),
            _ => {}
        }
        if !history.is_empty() && cx.locate(Program::Qselect).is_some() {
            let (ids, complaint) = cx.output(cx.command(Program::Qselect).args(["-x", "-u", user]))?;
            check_history(&complaint)?;
            let mut jobs = Vec::new();
            for batch in ids.split_whitespace().collect::<Vec<_>>().chunks(IDS_A_CALL) {
                jobs.extend(full(&[&["-t"], batch].concat())?.ok_or_else(not_understood)?);
            }
            crate::source::sort_by_end(&mut jobs);
            return Ok(jobs);
        }
    }
    full(&["-t"])?.ok_or_else(not_understood)
}

/// `None` when qstat printed something other than full records.
fn ask(arguments: &[&str], cx: Context) -> Result<Option<Vec<Job>>> {
    // qstat's dates name no zone, and local ones are ambiguous when the clocks go back.
    let mut qstat = cx.start(cx.command(Program::Qstat).args(arguments).env("TZ", "UTC"))?;
    let (mut reader, mut has_output) = (QstatReader::new(cx, Zone::Utc), false);
    let read = lines::each(&mut qstat, |line| {
        has_output |= !line.bytes.trim_ascii().is_empty();
        reader.line(line);
    });
    let mut damage = read.map_err(|error| qstat.failure(&error))?;
    match qstat.finish() {
        Ok(complaint) => check_history(&complaint)?,
        Err(Error::Failed(message))
            if ["Unknown Job Id", "Job has finished"].iter().any(|words| message.contains(words)) => {}
        Err(error) => return check_history(&error.to_string()).and(Err(error)),
    }
    let parsed = reader.finish("the output of qstat")?;
    damage.absorb(parsed.damage);
    damage.report("the output of qstat", cx.console);
    Ok((parsed.is_recognised || !has_output).then_some(parsed.jobs))
}

/// The server says this, and then exits with 0.
fn check_history(complaint: &str) -> Result<()> {
    if complaint.contains("not configured to maintain job history") {
        return Err(Error::Failed(format!(
            "this PBS server keeps no job history (job_history_enable is off); {USE_THE_LOGS}"
        )));
    }
    Ok(())
}

fn not_understood() -> Error {
    Error::Failed("qstat -f printed no job record that can be read; --verbose shows the command to try".into())
}
