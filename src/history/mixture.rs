//! Saved output. Every scheduler's reader sees every line and takes what is its own, so a ticket can hold any
//! mixture, with prose between.

use std::io::{self, BufRead, Read};

use crate::error::{Error, Result};
use crate::input::lines::{Line, Lines};
use crate::input::log::{Batch, Formats, Misread};
use crate::input::open::Input;
use crate::input::{Context, json, refusal};
use crate::scheduler::Schedulers;
use crate::scheduler::traits::{Output, Parsed, Reader};

pub fn read(input: Input, schedulers: &Schedulers, cx: Context) -> Result<Vec<Output>> {
    let Input { name, head, body } = input;
    cx.console.trace(format_args!("reading {name} as saved output"));
    let forms = || schedulers.iter().map(|scheduler| scheduler.saved_forms());
    let mut mixture = Mixture {
        cx,
        readers: schedulers.iter().map(|scheduler| scheduler.reader(cx)).collect(),
        json_keys: forms().flat_map(|forms| forms.json_keys).copied().collect(),
        formats: schedulers.log_formats(),
        log: Batch::default(),
    };
    let mut lines = Lines::new(body.into_reader());
    mixture.read(&mut lines).map_err(|error| Error::cannot_read(&name, error))?;
    let mut parsed = mixture.finish(&name)?;
    parsed.damage.absorb(lines.damage);
    if parsed.is_recognised {
        parsed.damage.report(&name, cx.console);
        return Ok(parsed.outputs);
    }
    if let Some(refusal) = parsed.refusal {
        return Err(Error::Failed(format!("{name} {refusal}")));
    }
    let unread: Vec<_> = forms().flat_map(|forms| forms.unread).collect();
    let commands: Vec<_> = forms().map(|forms| forms.command).collect();
    let readable = format!("jobstats reads accounting logs, and the output of {}", commands.join(", "));
    Err(refusal::unreadable(&name, &head, &parsed.damage, &unread, &readable))
}

struct Mixture<'a> {
    cx: Context<'a>,
    readers: Vec<Box<dyn Reader + 'a>>,
    json_keys: Vec<&'static str>,
    formats: Formats<'a>,
    /// The lines that are records of a log.
    log: Batch,
}

impl Mixture<'_> {
    fn read(&mut self, lines: &mut Lines<impl Read>) -> io::Result<()> {
        loop {
            if lines.reader.fill_buf().is_ok_and(|upcoming| json::begins(upcoming, &self.json_keys)) {
                json::read(lines, &self.json_keys, |event| {
                    self.readers.iter_mut().for_each(|reader| reader.json(&event))
                })?;
            } else if let Some(line) = lines.read()? {
                self.line(line);
            } else {
                return Ok(());
            }
        }
    }

    fn line(&mut self, line: Line) {
        match self.formats.parse(line.text, line.is_ended(), self.cx) {
            Ok(entry) => self.log.keep(entry, self.cx.query),
            // A row of a table can pass for a damaged record too, but it lacks such marks as `:sge:`.
            Err(Misread::Damaged(cause)) if self.formats.has_mark(line.text) => self.log.damage.add(line.place, cause),
            Err(_) => match self.readers.iter_mut().find(|reader| reader.claims(line)) {
                Some(reader) => reader.line(line),
                None => self.readers.iter_mut().for_each(|reader| reader.line(line)),
            },
        }
    }

    fn finish(self, source: &str) -> Result<Parsed> {
        let mut all = Parsed {
            damage: self.log.damage,
            is_recognised: self.log.has_records,
            ..Parsed::default()
        };
        for reader in self.readers {
            let parsed = reader.finish(source)?;
            all.outputs.extend(parsed.outputs);
            all.damage.absorb(parsed.damage);
            all.is_recognised |= parsed.is_recognised;
            all.refusal = all.refusal.or(parsed.refusal);
        }
        let mut fragments = self.formats.fragments(self.cx);
        let mut records = [self.log.attempts, fragments.learn(self.log.fragments), fragments.finish()].concat();
        records.iter_mut().for_each(|record| fragments.complete(record));
        all.outputs.push(Output { records, is_in_order: true });
        Ok(all)
    }
}
