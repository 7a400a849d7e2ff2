//! The classic accounting record: 43 to 74 fields with colons between them.

use super::record::account;
use super::record::{Record, word};
use super::settings::Settings;
use crate::input::Context;
use crate::input::damage::{CUT_OFF, quoted};
use crate::input::dates::epoch;
use crate::input::fields::SplitLine;
use crate::input::log::{Entry, Misread};
use crate::units::Bytes;
use crate::values::{decimal, seconds, whole};

/// The fields before the category, which are the same in every dialect.
const LEADING: usize = 39;
/// A category holds a few raw colons at most; more means two records have run together.
const COLONS_IN_CATEGORY: usize = 16;
const MOST_FIELDS: usize = LEADING + COLONS_IN_CATEGORY + 24;

/// Univa's times are in milliseconds, and so above this.
const LATEST_IN_SECONDS: u64 = 100_000_000_000;

pub fn parse(line: &str, is_ended: bool, settings: &Settings, cx: Context) -> Result<Entry, Misread> {
    let fields = SplitLine::<MOST_FIELDS>::new(line, b':');
    let count = fields.count();
    let field = |index| fields.get(index);
    if count < LEADING + 4 {
        let is_like_a_record = count > 3 && line.matches(' ').count() < count / 2;
        return Err(if is_like_a_record {
            Misread::Damaged(format!("it has {count} fields, not 45 or more"))
        } else {
            Misread::Foreign
        });
    }

    // The fields after the category are iow, pe_taskid and maxvmem: a number, a word and a number.
    let follows_category =
        |&at: &usize| decimal(field(at)).is_some() && is_task_name(field(at + 1)) && decimal(field(at + 2)).is_some();
    let iow = (LEADING + 1..=LEADING + 1 + COLONS_IN_CATEGORY)
        .find(follows_category)
        .ok_or("its fields are out of place")?;
    let later = |offset: usize| field(iow + offset);
    if [later(3), later(4)].iter().any(|field| !field.is_empty() && decimal(field).is_none()) {
        return Err("two records have run together".into());
    }
    let wrong = |index: usize, name: &str| Misread::Damaged(format!("{name} is {}", quoted(field(index))));
    let integer = |index, name| whole::<u64>(field(index)).ok_or_else(|| wrong(index, name));
    let small = |index, name| whole::<u32>(field(index)).ok_or_else(|| wrong(index, name));
    let duration = |index, name| seconds(field(index)).ok_or_else(|| wrong(index, name));
    let size = |text: &str, unit: Bytes| decimal(text).map(|count| unit.times(count as u64));

    let times = [integer(8, "submission_time")?, integer(9, "start_time")?, integer(10, "end_time")?];
    let is_univa = times.iter().any(|&time| time > LATEST_IN_SECONDS);
    let least_after_category = if is_univa { 12 } else { 5 };
    if !is_ended && count - iow < least_after_category {
        return Err(CUT_OFF.into());
    }
    let cpu = duration(36, "cpu")?;

    let record = Record {
        number: integer(5, "job_number")?,
        task: if field(35) == "-1" { 0 } else { small(35, "task_number")? },
        name: Some(field(4).into()),
        owner: word(field(3)),
        account: account(Some(field(31)), Some(field(6))),
        queue: word(field(0)),
        host: word(field(1)),
        submitted: epoch(times[0]),
        started: epoch(times[1]),
        lacks_start: false,
        ended: epoch(times[2]),
        failed: whole(field(11)).ok_or_else(|| wrong(11, "failed"))?,
        exit_status: Some(field(12).parse().map_err(|_| wrong(12, "exit_status"))?),
        wall: Some(duration(13, "ru_wallclock")?),
        cpu: Some(if cpu.is_zero() {
            duration(14, "ru_utime")?.saturating_add(duration(15, "ru_stime")?)
        } else {
            cpu
        }),
        ru_maxrss: size(field(16), Bytes::KIB),
        maxrss: size(later(7), Bytes::BYTE),
        maxvmem: size(later(2), Bytes::BYTE),
        slots: small(34, "slots")?,
        environment: word(field(33)),
        category: Some(fields.between(LEADING, iow - 1)),
        parallel_task: word(later(1)),
        deleted_by: word(later(6)),
        records_deletions: !later(6).is_empty(),
        cwd: Some(later(10)).filter(|cwd| cwd.starts_with('/')),
        command: Some(later(11)).filter(|line| !line.is_empty()),
        command_keeps_quotes: false,
    };
    Ok(record.into_entry(settings, cx))
}

/// `NONE`, or such as `1.node7`.
fn is_task_name(name: &str) -> bool {
    let is_number_and_host = |(number, host)| whole::<u64>(number).is_some() && decimal(host).is_none();
    name == "NONE" || name.split_once('.').is_some_and(is_number_and_host)
}
