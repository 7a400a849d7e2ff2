//! `--file`: any log or saved output, recognised from its content.

mod diagnosis;
mod json;

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

pub use diagnosis::unreadable;

use super::damage::Place;
use super::gridengine::QacctReader;
use super::input::Input;
use super::lines::{self, Line, Lines};
use super::log::entry::{self, Misread};
use super::log::fold::Fragments;
use super::pbs::QstatReader;
use super::slurm::SacctReader;
use super::values::Zone;
use super::{Context, Parsed, Sink, log, pbs};
use crate::error::{Error, Result};
use crate::job::{Job, JobId, Part};
use crate::text::counted;

pub fn read(paths: &[PathBuf], cx: Context, sink: Sink) -> Result<()> {
    let is_in_one_folder =
        paths.len() > 1 && paths.iter().all(|path| path.parent() == paths[0].parent() && path.is_file());
    match (paths, log::in_order(paths)) {
        (_, Some(series)) if is_in_one_folder && is_series(&series, cx) => log::read_series(&series, cx, sink),
        ([path], _) => read_path(path, cx, sink),
        _ => merge(paths, cx, sink, |result| result),
    }
}

fn read_path(path: &Path, cx: Context, sink: Sink) -> Result<()> {
    if !path.is_dir() {
        let input = Input::open(path)?;
        return if is_log(&input.head, cx) {
            log::read(input, cx, sink)
        } else {
            read_output(input, cx)?.into_iter().try_for_each(sink)
        };
    }
    let (files, series) = (log::files_in(path)?, log::series_in(path)?);
    if is_series(&series, cx) {
        if files.len() > series.len() {
            let others = counted((files.len() - series.len()) as u64, "other file");
            cx.console.hint(format_args!("{} was read as a folder of logs, passing over {others}", path.display()));
        }
        return log::read_series(&series, cx, sink);
    }
    // A folder may hold other things beside saved output.
    let mut failures = Vec::new();
    merge(&files, cx, sink, |result| {
        failures.extend(result.err());
        Ok(())
    })?;
    let none_was_read = failures.len() == files.len();
    failures.into_iter().for_each(|error| cx.console.warn(error));
    if none_was_read {
        Err(Error::Failed(format!("{} holds no log or saved output that can be read", path.display())))
    } else {
        Ok(())
    }
}

/// Interleaves the jobs of several files by end time, keeping each file's own order.
fn merge(paths: &[PathBuf], cx: Context, sink: Sink, mut judge: impl FnMut(Result<()>) -> Result<()>) -> Result<()> {
    let mut lists = Vec::new();
    for path in paths {
        let mut jobs = Vec::new();
        judge(read_path(path, cx, &mut |job| {
            jobs.push(job);
            Ok(())
        }))?;
        lists.push(jobs);
    }
    interleave(lists).into_iter().try_for_each(sink)
}

fn interleave(mut lists: Vec<Vec<Job>>) -> Vec<Job> {
    lists.retain(|jobs| !jobs.is_empty());
    if lists.len() <= 1 {
        return lists.pop().unwrap_or_default();
    }
    let mut places: HashMap<JobId, Vec<(usize, usize)>> = HashMap::new();
    for list in 0..lists.len() {
        for job in std::mem::take(&mut lists[list]) {
            let mut unplaced = Vec::new();
            let known = job
                .id
                .clone()
                .filter(|id| id.part != Part::UnknownTasks)
                .map_or(&mut unplaced, |id| places.entry(id).or_default());
            match known.iter().find(|&&(other, index)| other != list && lists[other][index].is_retold_by(&job)) {
                Some(&(other, index)) => lists[other][index].update_from(job),
                None => {
                    known.push((list, lists[list].len()));
                    lists[list].push(job);
                }
            }
        }
    }
    let with_latest_end = |jobs: Vec<Job>| {
        jobs.into_iter().scan(None, |latest, job| {
            *latest = job.finished_at().max(*latest);
            Some((*latest, job))
        })
    };
    let mut jobs: Vec<_> = lists.into_iter().flat_map(with_latest_end).collect();
    jobs.sort_by_key(|(latest, _)| *latest);
    jobs.into_iter().map(|(_, job)| job).collect()
}

/// Saved output can be named by its date too.
fn is_series(newest_first: &[PathBuf], cx: Context) -> bool {
    let head = |path: &PathBuf| Input::open(path).ok().map(|input| input.head).filter(|head| !head.is_empty());
    newest_first.iter().find_map(head).is_some_and(|head| is_log(&head, cx))
}

/// A pure log can be read from its end; anything else is read line by line.
fn is_log(head: &[u8], cx: Context) -> bool {
    let is_output =
        |line: &str| SacctReader::recognises(line) || QacctReader::recognises(line) || QstatReader::recognises(line);
    // Passing over the records, which are full of colons, keeps this quick.
    let mut others = head.split(|&byte| byte == b'\n').filter(|line| memchr::memchr_iter(b':', line).nth(1).is_none());
    log::recognises(head, cx) && !others.any(|line| is_output(String::from_utf8_lossy(lines::trim(line)).as_ref()))
}

/// Every reader sees every line and takes what is its own, so a ticket can hold any mixture, with prose between.
struct Readers<'a> {
    cx: Context<'a>,
    sacct: SacctReader<'a>,
    qacct: QacctReader<'a>,
    qstat: QstatReader<'a>,
    log: log::Batch,
    is_pbs_json: bool,
    json_error: Option<String>,
}

fn read_output(input: Input, cx: Context) -> Result<Vec<Job>> {
    let Input { name, head, body } = input;
    cx.console.trace(format_args!("reading {name} as saved output"));
    let (sacct, qacct, qstat) = (SacctReader::new(cx), QacctReader::new(cx), QstatReader::new(cx, Zone::Local));
    let mut readers =
        Readers { cx, sacct, qacct, qstat, log: log::Batch::default(), is_pbs_json: false, json_error: None };
    let mut lines = Lines::new(body.into_reader());
    readers.read(&mut lines).map_err(|error| Error::cannot_read(&name, error))?;

    let Readers { sacct, qacct, qstat, mut log, is_pbs_json, json_error, .. } = readers;
    let lacks_header = sacct.lacks_header();
    let mut fragments = Fragments::default();
    fragments.learn(log.fragments);
    log.jobs.iter_mut().for_each(|job| fragments.complete(job));
    let of_log = Parsed { jobs: log.jobs, damage: log.damage, is_recognised: log.has_records };
    let (mut lists, mut damage, mut is_recognised) = (Vec::new(), lines.damage, false);
    for parsed in [sacct.finish(&name)?, qacct.finish(&name)?, qstat.finish(&name)?, of_log] {
        is_recognised |= parsed.is_recognised;
        damage.absorb(parsed.damage);
        lists.push(parsed.jobs);
    }
    let mut jobs = interleave(lists);
    match json_error {
        Some(message) if jobs.is_empty() => {
            return Err(Error::Failed(format!("{name} holds a failed query: {message}")));
        }
        // qstat leaves the list out of its JSON when there are no jobs.
        _ if is_recognised || (is_pbs_json && damage.count == 0) => damage.report(&name, cx.console),
        _ if lacks_header => return Err(diagnosis::no_header(&name)),
        _ => return Err(unreadable(&name, &head, &damage)),
    }
    jobs.retain(|job| cx.query.concerns(job));
    Ok(jobs)
}

impl Readers<'_> {
    fn read(&mut self, lines: &mut Lines<impl Read>) -> std::io::Result<()> {
        loop {
            if lines.reader.fill_buf().is_ok_and(json::begins) {
                json::read(lines, |item, place| self.json(item, place))?;
            } else if let Some(line) = lines.read()? {
                self.line(line);
            } else {
                return Ok(());
            }
        }
    }

    fn line(&mut self, line: Line) {
        match entry::parse(line.bytes, line.is_ended, self.cx.config) {
            Ok(entry) => {
                self.log.has_records = true;
                return self.log.keep(entry, self.cx);
            }
            // Other output has colons too, but not these.
            Err(Misread::Damaged(cause))
                if [&b":sge:"[..], b";E;", b"{\"job_n"]
                    .iter()
                    .any(|mark| memchr::memmem::find(line.bytes, mark).is_some()) =>
            {
                return self.log.damage.add(line.place(), cause);
            }
            Err(_) => {}
        }
        // `jobname exclusive` would also pass for a header of sacct.
        if !self.qacct.line(line) {
            self.sacct.line(line);
            self.qstat.line(line);
        }
    }

    fn json(&mut self, item: json::Item, place: Place) {
        match item {
            json::Item::SlurmBegins => self.sacct.begin_json(),
            json::Item::PbsBegins => self.is_pbs_json = true,
            json::Item::SlurmJob(object) => self.sacct.json(object, place),
            json::Item::PbsJob(id, object) => match pbs::json_attributes(object) {
                Ok(attributes) => self.qstat.record(id, &attributes, place),
                Err(cause) => self.log.damage.add(place, cause),
            },
            json::Item::Error(object) => {
                self.json_error = Some(object.split_whitespace().take(40).collect::<Vec<_>>().join(" "))
            }
        }
    }
}
