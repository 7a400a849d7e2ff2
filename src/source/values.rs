//! Numbers, sizes, lengths of time and dates, as schedulers print them.

use std::time::Duration;

use time::{Date, Month, PrimitiveDateTime, Time, UtcOffset};

use crate::clock::Timestamp;
use crate::units::Bytes;

/// Above any real figure, and far enough below overflow to be summed.
const LARGEST: f64 = 1e18;

pub fn whole<T: TryFrom<u64>>(digits: impl AsRef<[u8]>) -> Option<T> {
    let digits = digits.as_ref();
    let push = |value: u64, &byte: &u8| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'));
    (1..20).contains(&digits.len()).then(|| digits.iter().try_fold(0, push))??.try_into().ok()
}

/// A finite number that is not negative.
pub fn decimal(text: impl AsRef<[u8]>) -> Option<f64> {
    let text = text.as_ref();
    plain_decimal(text)
        .or_else(|| str::from_utf8(text).ok()?.parse().ok().filter(|value| (0.0..LARGEST).contains(value)))
}

/// The quick way, for the `7224.140000` that logs are full of.
fn plain_decimal(text: &[u8]) -> Option<f64> {
    let (mut digits, mut divisor, mut is_fraction) = (0u64, 1u64, false);
    for &byte in Some(text).filter(|text| (1..19).contains(&text.len()) && text[0] != b'.')? {
        match byte {
            b'0'..=b'9' => {
                (digits, divisor) = (digits * 10 + u64::from(byte - b'0'), if is_fraction { divisor * 10 } else { 1 })
            }
            b'.' if !is_fraction => is_fraction = true,
            _ => return None,
        }
    }
    // Beyond 53 bits the division would round a whole number down.
    (digits < 1 << 53).then(|| digits as f64 / divisor as f64)
}

pub fn seconds(text: impl AsRef<[u8]>) -> Option<Duration> {
    Duration::try_from_secs_f64(decimal(text)?).ok()
}

/// `number` units, where a letter counts in powers of `base` and no letter means `bare`.
pub fn scaled(number: &str, letter: Option<char>, base: f64, bare: Bytes) -> Option<Bytes> {
    let unit = match letter {
        Some(letter) => base.powi("KMGTP".find(letter.to_ascii_uppercase())? as i32 + 1),
        None => bare.0 as f64,
    };
    Some(decimal(number)? * unit).filter(|&bytes| bytes < LARGEST).map(|bytes| Bytes(bytes.round() as u64))
}

/// Splits `1.5G` into `1.5` and `G`.
pub fn unit_letter(text: &str) -> (&str, Option<char>) {
    let number = text.strip_suffix(|c: char| c.is_ascii_alphabetic());
    (number.unwrap_or(text).trim_end(), number.and(text.chars().last()))
}

/// `1.50G`, `2048kb` or `207.9MB`, all in powers of 1024.
pub fn size(text: &str, bare: Bytes) -> Option<Bytes> {
    let without_b = text.strip_suffix(['b', 'B']);
    let (number, letter) = unit_letter(without_b.unwrap_or(text));
    scaled(number, letter, 1024.0, if without_b.is_some() { Bytes::BYTE } else { bare })
}

/// `[DAYS-][[HOURS:]MINUTES:]SECONDS`. The first part is unbounded, and the seconds may have a fraction.
pub fn span(text: &str) -> Option<Duration> {
    let (days, clock) = match text.split_once('-') {
        Some((days, clock)) if clock.matches(':').count() == 2 => (whole::<u32>(days)?, clock),
        Some(_) => return None,
        None => (0, text),
    };
    let mut parts = clock.rsplit(':');
    let mut total = f64::from(days) * 86_400.0 + decimal(parts.next()?)?;
    for (part, unit) in parts.by_ref().take(2).zip([60.0, 3600.0]) {
        total += f64::from(whole::<u32>(part)?) * unit;
    }
    Duration::try_from_secs_f64(total).ok().filter(|_| parts.next().is_none())
}

/// Seconds, milliseconds or microseconds since 1970, told apart by size. 0 means never.
pub fn epoch(count: u64) -> Option<Timestamp> {
    let seconds = match count {
        0 => return None,
        1..100_000_000_000 => count,
        100_000_000_000..100_000_000_000_000 => count / 1000,
        _ => count / 1_000_000,
    };
    Some(Timestamp::from_unix(seconds.try_into().ok()?))
}

/// The zone of a date that does not name one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Local,
    Utc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// `2025-03-05T14:14:41`, `Wed Mar  5 14:14:41 2025`, `5 Mar 2025 14:14` or `03/05/2025 14:14:41`. Only the last needs `order`.
pub fn date_time(text: &str, order: DateOrder, zone: Zone) -> Option<Timestamp> {
    let (date, rest) = if text.starts_with(char::is_alphabetic) {
        let [_, month, day, clock, year] = text.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        (calendar(year, month_named(month)?, day).filter(|_| year.len() == 4)?, clock)
    } else {
        let (date, rest) = text.split_at(text[..text.find(':')?].rfind(['T', ' '])?);
        (numeric_date(date.trim_end(), order)?, &rest[1..])
    };
    let (clock, offset) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
    let written = PrimitiveDateTime::new(date, time_of_day(clock.trim_end())?);
    let offset = match (offset, zone) {
        ("", Zone::Local) => return Some(Timestamp::from_local(written)),
        ("" | "Z", _) => UtcOffset::UTC,
        _ => {
            let hhmm: i16 = offset.replace(':', "").parse().ok().filter(|_| offset.len() >= 5)?;
            UtcOffset::from_hms((hhmm / 100).try_into().ok()?, (hhmm % 100) as i8, 0).ok()?
        }
    };
    Some(Timestamp::from_unix(written.assume_offset(offset).unix_timestamp()))
}

fn numeric_date(text: &str, order: DateOrder) -> Option<Date> {
    let mut parts = text.split(['-', '/', '.', ' ']);
    let (first, second, third) = (parts.next()?, parts.next()?, parts.next()?);
    match order {
        _ if parts.next().is_some() => None,
        _ if first.len() == 4 => calendar(first, whole(second)?, third),
        _ if let Some(month) = month_named(second) => calendar(third, month, first),
        // No country puts the month first with dots.
        DateOrder::MonthFirst if !text.contains('.') => calendar(third, whole(first)?, second),
        _ => calendar(third, whole(second)?, first),
    }
}

fn month_named(name: &str) -> Option<u8> {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    (1..).zip(MONTHS).find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(number, _)| number)
}

fn calendar(year: &str, month: u8, day: &str) -> Option<Date> {
    let year = match year.len() {
        2 => 2000 + whole::<i32>(year)?,
        4 => whole(year)?,
        _ => return None,
    };
    Date::from_calendar_date(year, Month::try_from(month).ok()?, whole(day)?).ok()
}

/// `14:14:41.25`, or as a spreadsheet writes it: `14:14` or `2:14:41 PM`.
pub fn time_of_day(text: &str) -> Option<Time> {
    let (clock, half) = text.split_once(' ').unwrap_or((text, ""));
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let mut parts = clock.split(':');
    let two_digits = |part: &str| whole(part).filter(|_| part.len() == 2);
    let (hour, minute, second) =
        (whole::<u8>(parts.next()?)?, two_digits(parts.next()?)?, two_digits(parts.next().unwrap_or("00"))?);
    let hour = match half {
        "" => hour,
        "AM" | "am" => hour % 12,
        "PM" | "pm" => hour % 12 + 12,
        _ => return None,
    };
    Time::from_hms(hour, minute, second).ok().filter(|_| parts.next().is_none() && whole::<u64>(fraction).is_some())
}
