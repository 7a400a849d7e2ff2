//! The dates of `-b` and `-e`.

use time::{Date, Duration, Month};

use crate::clock::Timestamp;
use crate::units::Seconds;
use crate::values::whole;

pub const FORMS: &str = "DD/MM/YY, YYYY-MM-DD, YYYY-MM, today, yesterday, 24h, 7d or 2w";

/// The first and the last second of what is named.
pub fn parse(text: &str, now: Timestamp) -> Option<(Timestamp, Timestamp)> {
    if let Some(hours) = text.strip_suffix('h') {
        let instant = now.minus(Seconds::HOUR.times(whole(hours)?));
        return Some((instant, instant));
    }
    let (first, last) = match text.split('-').collect::<Vec<_>>()[..] {
        [year, month] if year.len() == 4 => {
            let first = calendar(whole(year)?, month, "1")?;
            (first, first.replace_day(first.month().length(first.year())).ok()?)
        }
        _ => day(text, now.local().date()).map(|day| (day, day))?,
    };
    Some((Timestamp::start_of(first), Timestamp::end_of(last)))
}

fn day(text: &str, today: Date) -> Option<Date> {
    let days_ago = |count: &str, days: i64| today.checked_sub(Duration::days(i64::from(whole::<u16>(count)?) * days));
    match text.split(['/', '-']).collect::<Vec<_>>()[..] {
        ["today"] => Some(today),
        ["yesterday"] => today.previous_day(),
        [count] => match count.strip_suffix('w') {
            Some(weeks) => days_ago(weeks, 7),
            None => days_ago(count.strip_suffix('d')?, 1),
        },
        [year, month, day] if year.len() == 4 && !text.contains('/') => calendar(whole(year)?, month, day),
        [day, month, year] if year.len() == 2 && !text.contains('-') => {
            calendar(2000 + whole::<i32>(year)?, month, day)
        }
        [day, month, year] if year.len() == 4 && !text.contains('-') => calendar(whole(year)?, month, day),
        _ => None,
    }
}

fn calendar(year: i32, month: &str, day: &str) -> Option<Date> {
    Date::from_calendar_date(year, Month::try_from(whole::<u8>(month)?).ok()?, whole(day)?).ok()
}
