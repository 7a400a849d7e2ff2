//! Figures as text. The `push_` forms are for tables of any length, where `format!` would take most of the time.

use crate::clock::Timestamp;
use crate::text::counted;
use crate::units::{Bytes, Joules, Seconds};

pub const UNKNOWN: &str = "-";

pub fn push_number(out: &mut String, number: u64) {
    out.push_str(itoa::Buffer::new().format(number));
}

#[inline(always)]
fn push_two_digits(out: &mut String, before: Option<char>, number: u8) {
    if let Some(separator) = before {
        out.push(separator);
    }
    out.push(char::from(b'0' + number / 10 % 10));
    out.push(char::from(b'0' + number % 10));
}

/// `1:00:01`. Hours are unbounded.
pub fn push_duration(out: &mut String, Seconds(seconds): Seconds) {
    push_number(out, seconds / 3600);
    push_two_digits(out, Some(':'), (seconds / 60 % 60) as u8);
    push_two_digits(out, Some(':'), (seconds % 60) as u8);
}

/// `01:00:00`.
pub fn push_limit(out: &mut String, limit: Seconds) {
    if limit < Seconds::HOUR.times(10) {
        out.push('0');
    }
    push_duration(out, limit);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DateStyle {
    /// `28/10/21 09:30:16`
    Table,
    /// `2021-10-28 09:30:16`
    Spreadsheet,
    /// `2021-10-28T09:30:16+01:00`
    Rfc3339,
}

pub fn push_date(out: &mut String, instant: Timestamp, style: DateStyle) {
    let local = instant.local();
    let (year, month, day) = local.to_calendar_date();
    let (hour, minute, second) = local.to_hms();
    if style == DateStyle::Table {
        push_two_digits(out, None, day);
        push_two_digits(out, Some('/'), month.into());
        push_two_digits(out, Some('/'), (year % 100) as u8);
    } else {
        push_number(out, year.unsigned_abs().into());
        push_two_digits(out, Some('-'), month.into());
        push_two_digits(out, Some('-'), day);
    }
    push_two_digits(out, Some(if style == DateStyle::Rfc3339 { 'T' } else { ' ' }), hour);
    push_two_digits(out, Some(':'), minute);
    push_two_digits(out, Some(':'), second);
    if style == DateStyle::Rfc3339 {
        let (hours, minutes, _) = local.offset().as_hms();
        push_two_digits(out, Some(if local.offset().is_negative() { '-' } else { '+' }), hours.unsigned_abs());
        push_two_digits(out, Some(':'), minutes.unsigned_abs());
    }
}

/// `8.03G`.
pub fn push_gib(out: &mut String, bytes: Bytes) {
    let hundredths = (bytes.gib() * 100.0).round() as u64;
    push_number(out, hundredths / 100);
    push_two_digits(out, Some('.'), (hundredths % 100) as u8);
    out.push('G');
}

/// `60G`, `7.5G`, `15.6G`: as many of two decimals as fit in five cells, and are needed. Never `0G`.
pub fn push_short_gib(out: &mut String, bytes: Bytes) {
    push_short(out, bytes.gib().max(0.01));
    out.push('G');
}

/// Three significant digits, or all the whole ones, with no zero at the end of a fraction.
fn push_short(out: &mut String, value: f64) {
    let rounded = |scale: f64| (value * scale).round() as u64;
    let hundredths = match (rounded(100.0), rounded(10.0)) {
        (hundredths @ ..1000, _) => hundredths,
        (_, tenths @ ..1000) => tenths * 10,
        _ => return push_number(out, rounded(1.0)),
    };
    push_number(out, hundredths / 100);
    let fraction = (hundredths % 100) as u8;
    if fraction > 0 {
        push_two_digits(out, Some('.'), fraction);
        if out.ends_with('0') {
            out.pop();
        }
    }
}

pub fn whole_percent(share: f64) -> u64 {
    (share * 100.0).round() as u64
}

fn text(push: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    push(&mut text);
    text
}

pub fn duration(seconds: Seconds) -> String {
    text(|out| push_duration(out, seconds))
}

pub fn date(instant: Timestamp) -> String {
    text(|out| push_date(out, instant, DateStyle::Table))
}

/// `28/10/21`.
pub fn day(instant: Timestamp) -> String {
    date(instant).split(' ').take(1).collect()
}

pub fn percent(share: f64) -> String {
    format!("{}%", whole_percent(share))
}

/// Three significant digits, or all the whole ones.
pub fn amount(value: f64) -> String {
    text(|out| push_short(out, value))
}

/// `205M` or `8.03G`.
pub fn size(bytes: Bytes) -> String {
    if bytes < Bytes(10 * 1024) {
        counted(bytes.0, "byte")
    } else if bytes < Bytes::GIB {
        amount(bytes.gib() * 1024.0) + "M"
    } else {
        amount(bytes.gib()) + "G"
    }
}

/// `850Wh` or `12.3kWh`.
pub fn energy(energy: Joules) -> String {
    if energy.kwh() < 1.0 {
        amount(energy.kwh() * 1000.0) + "Wh"
    } else {
        amount(energy.kwh()) + "kWh"
    }
}

/// A figure with commas among the digits that it begins with: `18,432.5`.
pub fn separated(figure: impl ToString) -> String {
    let mut text = figure.to_string();
    let digits = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    (1..digits.div_ceil(3)).for_each(|group| text.insert(digits - group * 3, ','));
    text
}

pub fn or_unknown<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or(UNKNOWN.into(), show)
}
