//! The dates of `-b` and `-e`.

use time::{Date, Duration, Month};

pub fn parse(text: &str, today: Date) -> Option<Date> {
    let number = |digits: &str| digits.parse::<u16>().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()));
    let days_ago = |days: i64| today.checked_sub(Duration::days(days));
    let date = |year: u16, month: &str, day: &str| {
        Date::from_calendar_date(
            year.into(),
            Month::try_from(u8::try_from(number(month)?).ok()?).ok()?,
            number(day)?.try_into().ok()?,
        )
        .ok()
    };
    match text.split(['/', '-']).collect::<Vec<_>>()[..] {
        ["today"] => Some(today),
        ["yesterday"] => days_ago(1),
        [count] => match count.strip_suffix('w') {
            Some(weeks) => days_ago(i64::from(number(weeks)?) * 7),
            None => days_ago(number(count.strip_suffix('d')?)?.into()),
        },
        [year, month, day] if year.len() == 4 && !text.contains('/') => date(number(year)?, month, day),
        [day, month, year] if year.len() == 2 && !text.contains('-') => date(2000 + number(year)?, month, day),
        [day, month, year] if year.len() == 4 && !text.contains('-') => date(number(year)?, month, day),
        _ => None,
    }
}
