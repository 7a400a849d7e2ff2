//! The second pass: the jobs of some tables and of other saved output, together and in finishing order.

use std::collections::btree_map::{BTreeMap, Entry};
use std::io;

use foldhash::{HashMap, HashSet};

use super::catalogue::{Dump, Key, Passage};
use crate::error::{Error, Result};
use crate::history::merge::merge;
use crate::history::mixture::{MOST_HELD, Mixture, too_many};
use crate::input::damage::Damage;
use crate::input::lines::Lines;
use crate::input::{Context, Sink, workers};
use crate::model::{Attempt, Part};
use crate::scheduler::Schedulers;
use crate::scheduler::traits::{Output, Rows};
use crate::text::decode;

/// How many jobs a thread parses at a time.
const BATCH: usize = 256;
/// After so many jobs, their room in the catalogue is given back: whoever takes them may need it.
const STAGE: usize = 512 * BATCH;

pub fn hand_over(
    mut dumps: Vec<Dump>,
    mut outputs: Vec<Output>,
    schedulers: &Schedulers,
    cx: Context,
    sink: Sink,
) -> Result<()> {
    let (mut alone, others) = sort_out(&mut dumps)?;
    for passages in others.chunk_by(|one, other| one.dump == other.dump) {
        outputs.extend(read_in_full(&mut dumps[usize::from(passages[0].dump)], passages, schedulers, cx)?);
    }
    let mut reading = Reading { dumps: &dumps, damage: BTreeMap::new() };
    outputs.push(reading.told_elsewhere(&mut alone, &outputs)?);
    let mut held = merge(outputs);
    mark_only_attempts(&mut held);
    held.retain(|attempt| cx.query.must_fetch(attempt));

    let earliest = cx.query.earliest_match();
    alone.retain(|passage| passage.finished >= earliest);
    alone.sort_unstable_by_key(|passage| (passage.finished, passage.key));
    let mut held = held.into_iter().peekable();
    let mut in_turn = |attempt: Attempt| {
        while let Some(earlier) =
            held.next_if(|held| (held.finished_at(), &held.id) < (attempt.finished_at(), &attempt.id))
        {
            sink(earlier)?;
        }
        sink(attempt)
    };
    match cx.query.limit.filter(|_| cx.query.ids.is_none()) {
        Some(limit) => reading.last(&alone, limit, cx)?.into_iter().try_for_each(in_turn)?,
        None => reading.each(alone, cx, &mut in_turn)?,
    }
    reading.report(cx);
    held.try_for_each(sink)
}

/// The passages that stand alone, and the others in the order of their files.
fn sort_out(dumps: &mut [Dump]) -> Result<(Vec<Passage>, Vec<Passage>)> {
    let mut passages: Vec<Passage> = Vec::new();
    for (index, dump) in dumps.iter_mut().enumerate() {
        let mut own = std::mem::take(&mut dump.passages);
        let index = u16::try_from(index).map_err(|_| Error::cannot_read(&dump.name, too_many()))?;
        own.iter_mut().for_each(|passage| passage.dump = index);
        if passages.is_empty() { passages = own } else { passages.append(&mut own) }
    }
    passages.sort_unstable_by_key(|passage| passage.key);
    for of_number in passages.chunk_by_mut(|one, other| one.key.number == other.key.number) {
        // A row with no task of its own can stand for any of the others.
        let are_tasks = of_number[0].key.task.is_some();
        for of_job in of_number
            .chunk_by_mut(|one, other| !are_tasks || one.key == other.key)
            .filter(|of_job| of_job.len() > 1)
        {
            of_job.iter_mut().for_each(|passage| passage.stands_alone = false);
        }
    }
    let mut others: Vec<_> = passages.extract_if(.., |passage| !passage.stands_alone).collect();
    others.sort_unstable_by_key(Passage::place);
    Ok((passages, others))
}

fn read_in_full(dump: &mut Dump, passages: &[Passage], schedulers: &Schedulers, cx: Context) -> Result<Vec<Output>> {
    let mut mixture = Mixture::new(schedulers, cx);
    mixture.damage = std::mem::take(&mut dump.damage);
    let mut read = || -> io::Result<()> {
        let text = dump.open()?;
        for passage in passages {
            let mut lines = Lines::new(text.reader(passage)?);
            lines.count = u64::from(passage.line) - 1;
            mixture.read(lines)?;
        }
        Ok(())
    };
    read().map_err(|error| Error::cannot_read(&dump.name, error))?;
    mixture.finish(&dump.name, &[])
}

fn mark_only_attempts(attempts: &mut [Attempt]) {
    let mut counts: HashMap<Key, usize> = HashMap::default();
    attempts
        .iter()
        .flat_map(|attempt| &attempt.id)
        .for_each(|id| *counts.entry(Key::of(id)).or_default() += 1);
    for attempt in attempts {
        let is_only = attempt.id.as_ref().is_some_and(|id| {
            let is_shared = id.task().is_some() && counts.contains_key(&Key { number: id.number, task: None });
            counts[&Key::of(id)] == 1 && !is_shared
        });
        attempt.detail_mut().is_only_attempt = is_only && matches!(attempt.part(), Some(Part::Whole | Part::Task(_)));
    }
}

struct Reading<'a> {
    dumps: &'a [Dump<'a>],
    /// By dump: the rows that were lost, and those that lost a value.
    damage: BTreeMap<u16, (Damage, Damage)>,
}

impl Reading<'_> {
    /// Takes out the jobs that other output tells of too, so that the two can be merged.
    fn told_elsewhere(&mut self, alone: &mut Vec<Passage>, outputs: &[Output]) -> Result<Output> {
        let ids = outputs.iter().flat_map(|output| &output.records).flat_map(|record| &record.id);
        let known: HashSet<_> = ids.map(Key::of).collect();
        let is_known =
            |passage: &mut Passage| known.contains(&passage.key) || known.contains(&Key { task: None, ..passage.key });
        let passages: Vec<_> = alone.extract_if(.., is_known).collect();
        if passages.len() > MOST_HELD {
            return Err(Error::cannot_read(&self.dumps[usize::from(passages[0].dump)].name, too_many()));
        }
        let mut records = Vec::new();
        self.batches(&passages, 0..batch_count(&passages), |attempts| {
            records.extend(attempts.into_iter().flatten());
            true
        })?;
        Ok(Output { records, is_in_order: false })
    }

    fn each(&mut self, mut passages: Vec<Passage>, cx: Context, sink: Sink) -> Result<()> {
        let mut written = Ok(());
        while !passages.is_empty() && written.is_ok() {
            let stage = &passages[..passages.len().min(STAGE)];
            self.batches(stage, 0..batch_count(stage), |attempts| {
                let attempts = attempts.into_iter().flatten();
                written = attempts.filter(|attempt| cx.query.must_fetch(attempt)).try_for_each(&mut *sink);
                written.is_ok()
            })?;
            passages.drain(..stage.len());
            passages.shrink_to_fit();
        }
        written
    }

    /// At least so many of the last that are wanted, oldest first.
    fn last(&mut self, passages: &[Passage], count: usize, cx: Context) -> Result<Vec<Attempt>> {
        let mut found = Vec::new();
        self.batches(passages, (0..batch_count(passages)).rev(), |attempts| {
            found.extend(attempts.into_iter().flatten().rev().filter(|attempt| cx.query.must_fetch(attempt)));
            found.len() < count
        })?;
        found.reverse();
        Ok(found)
    }

    fn batches(
        &mut self,
        passages: &[Passage],
        indexes: impl Iterator<Item = u64> + Clone + Send,
        mut visit: impl FnMut(Vec<Vec<Attempt>>) -> bool,
    ) -> Result<()> {
        let dumps = self.dumps;
        let batch = |index: u64| passages.chunks(BATCH).nth(index as usize).unwrap_or_default();
        workers::each_in_order(
            indexes,
            |index, buffer| parse(dumps, batch(index), buffer),
            |runs| {
                let mut of_runs = Vec::new();
                for (dump, Rows { attempts, damage, unreadable }) in runs {
                    let all = self.damage.entry(dump).or_default();
                    all.0.absorb(damage);
                    all.1.absorb(unreadable);
                    of_runs.push(attempts);
                }
                visit(of_runs)
            },
        )
    }

    fn report(&self, cx: Context) {
        for (&dump, (damage, unreadable)) in &self.damage {
            let name = &self.dumps[usize::from(dump)].name;
            damage.report(name, cx.console);
            unreadable.report_values(name, cx.console);
        }
    }
}

fn batch_count(passages: &[Passage]) -> u64 {
    passages.len().div_ceil(BATCH) as u64
}

/// The rows of each run of passages that are of one dump, with its index.
fn parse(dumps: &[Dump], passages: &[Passage], buffer: &mut Vec<u8>) -> Result<Vec<(u16, Rows)>> {
    let mut texts = BTreeMap::new();
    let mut runs = Vec::new();
    for run in passages.chunk_by(|one, other| one.dump == other.dump) {
        let dump = &dumps[usize::from(run[0].dump)];
        let failed = |error| Error::cannot_read(&dump.name, error);
        let text = match texts.entry(run[0].dump) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(dump.open().map_err(failed)?),
        };
        buffer.clear();
        let places = text.append(run, buffer).map_err(failed)?;
        let decoded: Vec<_> = places.into_iter().map(|place| decode(&buffer[place])).collect();
        let jobs: Vec<_> = run
            .iter()
            .zip(&decoded)
            .map(|(passage, text)| (u64::from(passage.line), &**text))
            .collect();
        let mut rows = dump.table.attempts(&jobs);
        rows.attempts.iter_mut().for_each(|attempt| attempt.detail_mut().is_only_attempt = true);
        runs.push((run[0].dump, rows));
    }
    Ok(runs)
}
