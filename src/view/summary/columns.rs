//! What can be shown of a group: in the table, in an export, and as plain values.

use self::Figure::{Count, Hours, Name, Share, Size, Time};
use crate::analysis::group::Group;
use crate::analysis::summary::{Key, gives_requests};
use crate::model::Outcome;
use crate::output::figures::size;
use crate::output::figures::{amount, duration, percent};
use crate::output::value::Value;
use crate::text::Text;
use crate::units::{Bytes, Seconds};
use crate::view::sort::{SortValue, is_same_name};
use crate::view::wording::advice;

pub struct GroupColumn {
    pub title: &'static str,
    /// Its name for `--raw`.
    pub key: &'static str,
    /// The lowest is dropped first when the line is too wide.
    pub priority: u8,
    read: fn(&Group) -> Option<Figure>,
}

enum Figure {
    Name(String),
    Count(u64),
    Hours(f64),
    Share(f64),
    Size(Bytes),
    Time(Seconds),
}

const fn column(
    title: &'static str,
    key: &'static str,
    priority: u8,
    read: fn(&Group) -> Option<Figure>,
) -> GroupColumn {
    GroupColumn { title, key, priority, read }
}

fn name(text: Option<&Text>) -> Option<Figure> {
    text.map(|text| Name(text.to_string()))
}

static OF_WORK: [GroupColumn; 3] = [
    column("ARRAY", "id", 19, |group| group.array.map(Count)),
    column("USER", "user", 18, |group| name(group.user.as_ref())),
    column("NAME", "name", 20, |group| name(group.name.as_ref())),
];

/// In the order of `Key`.
static KEYS: [GroupColumn; 6] = [
    column("USER", "key", 20, |group| name(group.key.as_ref())),
    column("ACCOUNT", "key", 20, |group| name(group.key.as_ref())),
    column("QUEUE", "key", 20, |group| name(group.key.as_ref())),
    column("HOST", "key", 20, |group| name(group.key.as_ref())),
    column("MONTH", "key", 20, |group| name(group.key.as_ref())),
    column("NAME", "key", 20, |group| name(group.name.as_ref())),
];

/// New ones go last, where a script that counts columns will not meet them.
static FIGURES: [GroupColumn; 10] = [
    column("JOBS", "jobs", 17, |group| Some(Count(group.jobs()))),
    column("FAILED", "failed", 16, |group| Some(Count(group.count(Outcome::is_failure)))),
    column("CORE-H", "core_hours", 14, |group| group.cores.reserved.map(Hours)),
    column("WASTED", "wasted_core_hours", 13, |group| group.wasted_core_hours().map(Hours)),
    column("EFF", "cpu_efficiency", 12, |group| group.cores.efficiency().map(Share)),
    column("MEM R", "mem_requested_bytes", 3, |group| group.memory_requested.map(Size)),
    column("MEM U", "mem_used_bytes", 3, |group| group.peak_memory.as_ref().map(|peaks| Size(peaks.max()))),
    column("LONGEST", "longest_s", 2, |group| group.duration.as_ref().map(|durations| Time(durations.max()))),
    column("GPU-H", "gpu_hours", 1, |group| group.gpu_hours.map(Hours)),
    column("FAIL RATE", "failure_rate", 15, |group| group.failure_rate().map(Share)),
];

static NEXT_REQUEST: GroupColumn =
    column("NEXT REQUEST", "", 0, |group| group.advice.as_ref().map(|advice| Name(advice::options(advice))));

static REQUEST_NOTE: GroupColumn =
    column("REQUEST NOTE", "request_note", 0, |group| Some(Name(advice::note_on(group))));

static ONLY_RAW: [GroupColumn; 5] = [
    column("", "cpu_hours", 0, |group| group.cores.used.map(Hours)),
    column("", "mem_efficiency", 0, |group| group.memory.efficiency().map(Share)),
    column("", "next_time_s", 0, |group| group.advice.as_ref()?.request.time.map(Time)),
    column("", "next_mem_bytes", 0, |group| group.advice.as_ref()?.request.memory.map(Size)),
    column("", "next_cores", 0, |group| Some(Count(group.advice.as_ref()?.request.cores?.into()))),
];

pub fn for_table(key: Option<Key>, has_user: bool, total: &Group) -> Vec<&'static GroupColumn> {
    let is_shown = |column: &&GroupColumn| match column.key {
        "gpu_hours" => key.is_some() && total.gpu_hours > Some(0.0),
        "failure_rate" => key == Some(Key::Host),
        "mem_requested_bytes" | "mem_used_bytes" | "longest_s" => matches!(key, None | Some(Key::User | Key::Name)),
        _ => true,
    };
    naming(key, has_user).into_iter().chain(FIGURES.iter().filter(is_shown)).collect()
}

pub fn for_export(key: Option<Key>, has_user: bool, is_raw: bool) -> Vec<&'static GroupColumn> {
    let mut columns = naming(key, has_user || is_raw);
    columns.extend(&FIGURES);
    if is_raw {
        columns.extend(&ONLY_RAW);
    } else if gives_requests(key) {
        columns.push(&NEXT_REQUEST);
    }
    if gives_requests(key) {
        columns.push(&REQUEST_NOTE);
    }
    columns
}

fn naming(key: Option<Key>, has_user: bool) -> Vec<&'static GroupColumn> {
    match key {
        Some(key) => vec![&KEYS[key as usize]],
        None => OF_WORK.iter().filter(|column| has_user || column.key != "user").collect(),
    }
}

pub fn named(name: &str) -> Option<&'static GroupColumn> {
    let mut all = OF_WORK.iter().chain(&KEYS).chain(&FIGURES);
    all.find(|column| is_same_name(column.title, name) || is_same_name(column.key, name))
}

pub fn is_column(name: &str) -> bool {
    named(name).is_some()
}

impl GroupColumn {
    pub fn is_name(&self) -> bool {
        matches!(self.key, "id" | "user" | "name" | "key")
    }

    pub fn cell(&self, group: &Group) -> Option<String> {
        Some(match (self.read)(group)? {
            Name(text) => text,
            Count(count) => count.to_string(),
            Hours(hours) => amount(hours),
            Share(share) => percent(share),
            Size(bytes) => size(bytes),
            Time(seconds) => duration(seconds),
        })
    }

    pub fn order(&self, group: &Group) -> Option<SortValue> {
        Some(match (self.read)(group)? {
            Name(text) => SortValue::Text(text),
            Count(number) | Size(Bytes(number)) | Time(Seconds(number)) => SortValue::Number(number as f64),
            Hours(number) | Share(number) => SortValue::Number(number),
        })
    }

    pub fn raw(&self, group: &Group) -> Value {
        match (self.read)(group) {
            None => Value::Unknown,
            Some(Name(text)) => Value::text(text),
            Some(Count(number) | Size(Bytes(number)) | Time(Seconds(number))) => Value::integer(number),
            Some(Hours(number) | Share(number)) => Value::fraction(number),
        }
    }
}
