//! Undoing what a spreadsheet does to sacct's values.

use time::macros::{datetime, format_description};
use time::{Duration, Time};

use crate::input::dates::time_of_day;
use crate::scheduler::slurm::field::{Field, ValueKind};
use crate::scheduler::slurm::row::Row;
use crate::scheduler::slurm::value::{self, ExitCode};
use crate::units::Seconds;
use crate::values::{decimal, span};

/// A spreadsheet's count of days, from 1982 to 2119.
const DAY_COUNTS: std::ops::Range<f64> = 30_000.0..80_000.0;

/// What sacct wrote, if this value is not in sacct's form but in a spreadsheet's.
pub fn original(kind: ValueKind, value: &str) -> Option<String> {
    match kind {
        ValueKind::Time => original_time(value),
        ValueKind::Span => clock_seconds(value).map(|seconds| Seconds(seconds).as_request()),
        // It takes 0:9 for a time, and writes 00:09:00.
        ValueKind::Exit if ExitCode::parse(value).is_none() => {
            let seconds = span(value).map(|time| time.as_secs()).or_else(|| clock_seconds(value))?;
            let is_code = value.contains(':') && seconds % 60 == 0 && seconds < 256 * 3600;
            is_code.then(|| format!("{}:{}", seconds / 3600, seconds / 60 % 60))
        }
        _ => None,
    }
}

pub fn is_sound_or_restorable(kind: ValueKind, value: &str) -> bool {
    value::is_sound(kind, value) || original(kind, value).is_some()
}

fn original_time(value: &str) -> Option<String> {
    let count = decimal(value)?;
    if DAY_COUNTS.contains(&count) {
        let local = datetime!(1899-12-30 0:00) + Duration::seconds((count * 86_400.0).round() as i64);
        return local.format(format_description!("[year]-[month]-[day]T[hour]:[minute]:[second]")).ok();
    }
    // Seconds since 1970 can gain decimals. With an exponent they have lost digits.
    let (seconds, _) = value.split_once('.')?;
    (!value.contains(['e', 'E'])).then(|| seconds.into())
}

/// It may show 00:10:00 as 12:10:00 AM.
fn clock_seconds(value: &str) -> Option<u64> {
    if !value.ends_with('M') {
        return None;
    }
    (time_of_day(value)? - Time::MIDNIGHT).whole_seconds().try_into().ok()
}

/// It turns 0:125 into 02:05, which only the state tells from a real code.
pub fn restore_memory_marker(row: &mut Row) {
    if matches!(row.text(Field::ExitCode), Some("2:5" | "2:05" | "02:05")) && row.is_in_state(&["OUT_OF_MEMORY"]) {
        row.edit(Field::ExitCode, |_| "0:125".into());
    }
}
