//! Numbers, sizes and lengths of time, as schedulers print them.

use std::time::Duration;

use crate::units::Bytes;

/// Above any real figure, and far enough below overflow to be summed.
const LARGEST: f64 = 1e18;

pub fn whole<T: TryFrom<u64>>(digits: impl AsRef<[u8]>) -> Option<T> {
    let digits = digits.as_ref();
    // Fewer than 20 digits cannot overflow.
    if !(1..20).contains(&digits.len()) {
        return None;
    }
    let push = |value: u64, &byte: &u8| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'));
    digits.iter().try_fold(0, push)?.try_into().ok()
}

/// A finite number that is not negative.
pub fn decimal(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value| (0.0..LARGEST).contains(value))
}

pub fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(decimal(text)?).ok()
}

/// `number` units, where a letter counts in powers of `base` and no letter means `bare`.
pub fn scaled(number: &str, letter: Option<char>, base: f64, bare: Bytes) -> Option<Bytes> {
    let unit = match letter {
        Some(letter) => base.powi("KMGTP".find([letter.to_ascii_uppercase()])? as i32 + 1),
        None => bare.0 as f64,
    };
    Some(decimal(number)? * unit)
        .filter(|&bytes| bytes < LARGEST)
        .map(|bytes| Bytes(bytes.round() as u64))
}

/// Splits `1.5G` into `1.5` and `G`.
pub fn unit_letter(text: &str) -> (&str, Option<char>) {
    match text.strip_suffix(|c: char| c.is_ascii_alphabetic()) {
        Some(number) => (number.trim_end(), text.chars().last()),
        None => (text.trim_end(), None),
    }
}

/// `1.50G`, `2048kb` or `207.9MB`, all in powers of 1024.
pub fn size(text: &str, bare: Bytes) -> Option<Bytes> {
    let without_b = text.strip_suffix(['b', 'B']);
    let (number, letter) = unit_letter(without_b.unwrap_or(text));
    scaled(number, letter, 1024.0, if without_b.is_some() { Bytes::BYTE } else { bare })
}

/// `[DAYS-][[HOURS:]MINUTES:]SECONDS`. The first part is unbounded, and the seconds may have a fraction.
pub fn span(text: &str) -> Option<Duration> {
    // The quick way, for nearly all of a long table.
    if let [h, hh, b':', m, mm, b':', s, ss] = *text.as_bytes() {
        let [hours, minutes, seconds] = [[h, hh], [m, mm], [s, ss]].map(whole::<u64>);
        if let (Some(hours), Some(minutes), Some(seconds)) = (hours, minutes, seconds) {
            return Some(Duration::from_secs(hours * 3600 + minutes * 60 + seconds));
        }
    }
    let (days, clock) = match text.split_once(['-']) {
        Some((days, clock)) if clock.matches([':']).count() == 2 => (whole::<u32>(days)?, clock),
        Some(_) => return None,
        None => (0, text),
    };
    let mut parts = clock.rsplit([':']);
    let mut total = f64::from(days) * 86_400.0 + decimal(parts.next()?)?;
    for (part, unit) in parts.by_ref().take(2).zip([60.0, 3600.0]) {
        total += f64::from(whole::<u32>(part)?) * unit;
    }
    if parts.next().is_some() {
        None
    } else {
        Duration::try_from_secs_f64(total).ok()
    }
}
