//! One line of sacct: a job or a step, as text, with the ways to read each kind of value.

use std::time::Duration;

use time::macros::datetime;

use super::field::{FIELD_COUNT, Field, Fields, Kind};
use super::states;
use crate::clock::Timestamp;
use crate::job::{JobId, Part, TaskSet};
use crate::source::values::{self, DateOrder, Zone, decimal, whole};
use crate::text::Text;
use crate::units::Bytes;

/// Fields that a job's row fills and a step's leaves blank.
pub const ONLY_ON_JOBS: [Field; 4] = [Field::User, Field::Partition, Field::Timelimit, Field::TimelimitRaw];
const NO_VALUE: [&str; 9] =
    ["Unknown", "None", "N/A", "UNLIMITED", "Partition_Limit", "INVALID", "NOT_SET", "0?", "(null)"];

pub struct Row {
    cells: [Text; FIELD_COUNT],
    /// The fields that the output has, blank or not.
    pub present: Fields,
    /// The fields that a narrow column cut short. They end in `+`.
    pub cut: Fields,
    pub date_order: DateOrder,
}

pub struct RowId {
    pub job: JobId,
    pub step: Option<Text>,
}

impl Default for Row {
    fn default() -> Self {
        Self {
            cells: std::array::from_fn(|_| Text::default()),
            present: Fields::default(),
            cut: Fields::default(),
            date_order: DateOrder::DayFirst,
        }
    }
}

impl Row {
    /// Of two columns for one field, the first with a value stands.
    pub fn set(&mut self, field: Field, value: &str) {
        self.present.insert(field);
        let cell = &mut self.cells[field as usize];
        if cell.is_empty() || (field == Field::Nodes && cell == "0") {
            *cell = value.into();
        }
    }

    pub fn edit(&mut self, field: Field, change: impl FnOnce(&str) -> String) {
        self.cells[field as usize] = change(&self.cells[field as usize]).into();
    }

    pub fn text(&self, field: Field) -> Option<&str> {
        Some(self.cells[field as usize].as_str()).filter(|text| !text.is_empty())
    }

    /// A value that is all there.
    pub fn whole_text(&self, field: Field) -> Option<&str> {
        self.text(field).filter(|_| !self.cut.has(field))
    }

    pub fn time(&self, field: Field) -> Option<Timestamp> {
        time(self.whole_text(field)?, self.date_order)
    }

    pub fn span(&self, field: Field) -> Option<Duration> {
        span(self.whole_text(field)?)
    }

    pub fn count(&self, field: Field) -> Option<u32> {
        count(self.whole_text(field)?).filter(|&count| count > 0)
    }

    pub fn size(&self, field: Field) -> Option<Bytes> {
        values::size(self.whole_text(field)?, Bytes::BYTE)?.nonzero()
    }

    /// The exit status and the signal.
    pub fn exit(&self, field: Field) -> Option<(i32, i32)> {
        exit(self.whole_text(field)?)
    }

    /// The entries of a list such as `cpu=4,mem=8G`, less a last one that was cut.
    pub fn tres(&self, field: Field) -> impl Iterator<Item = (&str, &str)> {
        let text = self.text(field).unwrap_or_default();
        let whole_part =
            if self.cut.has(field) { text.rsplit_once(',').map_or("", |(whole_part, _)| whole_part) } else { text };
        whole_part.split(',').filter_map(|entry| entry.split_once('='))
    }

    pub fn tres_value(&self, field: Field, name: &str) -> Option<&str> {
        self.tres(field).find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// Whether the fields that only jobs have are blank; `None` if the output has none of them.
    pub fn is_blank_like_a_step(&self) -> Option<bool> {
        self.present.has_any(&ONLY_ON_JOBS).then(|| ONLY_ON_JOBS.iter().all(|&field| self.text(field).is_none()))
    }

    /// The orders in which this row's dates can be read: none fixed, one, or both with different results.
    pub fn date_evidence(&self) -> DateEvidence<'_> {
        let mut evidence = DateEvidence::Irrelevant;
        for text in [Field::Submit, Field::Start, Field::End].into_iter().filter_map(|field| self.whole_text(field)) {
            if !text.bytes().take(3).any(|byte| byte == b'/' || byte == b'-') {
                continue;
            }
            match (time(text, DateOrder::DayFirst), time(text, DateOrder::MonthFirst)) {
                (Some(_), None) => return DateEvidence::Only(DateOrder::DayFirst),
                (None, Some(_)) => return DateEvidence::Only(DateOrder::MonthFirst),
                (one, other) if one != other => evidence = DateEvidence::Ambiguous(text),
                _ => {}
            }
        }
        evidence
    }
}

pub enum DateEvidence<'a> {
    Irrelevant,
    Only(DateOrder),
    Ambiguous(&'a str),
}

impl Kind {
    pub fn accepts(self, value: &str) -> bool {
        let is_no_value = || NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(value));
        match self {
            Self::Id => parse_id(value).is_some(),
            Self::State => states::is_state(value),
            Self::Free => true,
            _ if value.is_empty() => true,
            Self::Nothing => false,
            Self::Exit => exit(value).is_some(),
            Self::Time => {
                time(value, DateOrder::DayFirst).or_else(|| time(value, DateOrder::MonthFirst)).is_some()
                    || is_no_value()
            }
            Self::Span => span(value).is_some() || is_no_value(),
            Self::Count => count(value).is_some() || is_no_value(),
            Self::Size => values::size(value.trim_end_matches(['c', 'n']), Bytes::BYTE).is_some() || is_no_value(),
            Self::Tres => {
                let mut keys = std::collections::BTreeSet::new();
                value.split(',').all(|entry| entry.split_once('=').is_some_and(|(key, _)| keys.insert(key)))
            }
            Self::Hosts => {
                !value.contains(['\n', '|', '='])
                    && !value.starts_with(',')
                    && !value.ends_with(',')
                    && value.contains('[') == value.contains(']')
            }
            Self::Word => !value.contains(['\n', '|']),
        }
    }

    /// Without these a row means nothing, so a bad one damages the row. Any other bad value is only unknown.
    pub fn is_essential(self) -> bool {
        matches!(self, Self::Id | Self::State | Self::Exit | Self::Time | Self::Nothing)
    }
}

/// `19`, `19_3`, `41+1` or `48_[1,3-9%2]`, each perhaps with a step such as `.batch`.
pub fn parse_id(text: &str) -> Option<RowId> {
    if let Some((number, tasks)) = text.split_once("_[") {
        let tasks = tasks
            .strip_suffix(']')
            .filter(|tasks| tasks.bytes().all(|byte| byte.is_ascii_hexdigit() || b",-:%.x".contains(&byte)))?;
        let part = TaskSet::parse(tasks).map_or(Part::UnknownTasks, |tasks| Part::Tasks(tasks.into()));
        return Some(RowId { job: JobId { number: whole(number)?, part }, step: None });
    }
    let (job, step) = text.split_once('.').map_or((text, None), |(job, step)| (job, Some(step)));
    let (number, part) = match (job.split_once('_'), job.split_once('+')) {
        (Some((number, task)), _) => (number, Part::Task(whole(task)?)),
        (_, Some((number, offset))) => (number, Part::Component(whole(offset)?)),
        _ => (job, Part::Whole),
    };
    // `1.2E+07` is a number that a spreadsheet has ruined, not a step.
    let is_step = |step: &str| {
        step.split('+').all(|part| {
            part.bytes().all(|byte| byte.is_ascii_digit()) || part.bytes().all(|byte| byte.is_ascii_alphabetic())
        })
    };
    step.is_none_or(is_step)
        .then_some(RowId { job: JobId { number: whole(number)?, part }, step: step.map(Text::from_str_to_lowercase) })
}

fn time(text: &str, order: DateOrder) -> Option<Timestamp> {
    match decimal(text) {
        // A spreadsheet's count of days.
        Some(days @ 30_000.0..80_000.0) => Some(Timestamp::from_local(
            datetime!(1899-12-30 0:00) + time::Duration::seconds((days * 86_400.0).round() as i64),
        )),
        Some(count) => values::epoch(count as u64).filter(|_| count >= 1e8 && !text.contains(['e', 'E'])),
        None => values::date_time(text, order, Zone::Local),
    }
}

pub fn span(text: &str) -> Option<Duration> {
    // A spreadsheet may show 00:10:00 as 12:10:00 AM.
    let as_time_of_day =
        || (values::time_of_day(text).filter(|_| text.ends_with('M'))? - time::Time::MIDNIGHT).try_into().ok();
    values::span(text).or_else(as_time_of_day)
}

/// `4`, `1K`, or the least of a range of nodes, `2-4`.
pub fn count(text: &str) -> Option<u32> {
    values::size(text.split('-').next()?, Bytes::BYTE)?.0.try_into().ok()
}

fn exit(text: &str) -> Option<(i32, i32)> {
    let (status, signal) = text.split_once(':')?;
    if let Some(signal) = whole::<u8>(signal) {
        return Some((whole::<u8>(status)?.into(), signal.into()));
    }
    // A spreadsheet takes 0:9 for a time, and writes 00:09:00.
    let seconds = span(text).map(|time| time.as_secs()).filter(|seconds| seconds % 60 == 0 && *seconds < 256 * 3600)?;
    Some(((seconds / 3600) as i32, (seconds / 60 % 60) as i32))
}
