//! Unfinished jobs are timed against the real clock. So a capture is moved forward to now, and the dates on the
//! screen are moved back.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use time::format_description::BorrowedFormatItem;
use time::macros::format_description;
use time::{Duration, OffsetDateTime, PrimitiveDateTime};

use crate::support::Done;

type Format = &'static [BorrowedFormatItem<'static>];

const ISO: Format = format_description!("[year]-[month]-[day]T[hour]:[minute]:[second]");
const CTIME: Format =
    format_description!("[weekday repr:short] [month repr:short] [day padding:space] [hour]:[minute]:[second] [year]");
const WITH_CENTURY: Format = format_description!("[day]/[month]/[year] [hour]:[minute]:[second]");

static EPOCHS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\b17\d{8}\b").unwrap());
static ISO_DATES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9-]{10}T[0-9:]{8}").unwrap());
static CTIME_DATES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}").unwrap());
static TABLE_DATES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9/]{8} [0-9:]{8}").unwrap());

pub struct Shift(Duration);

impl Shift {
    /// Runs again if the clock's second changed meanwhile, since every waiting time would then be a second out.
    pub fn run(captured_at: i64, run: impl Fn(&Self) -> Done) -> Done {
        let now = || OffsetDateTime::now_utc().unix_timestamp();
        for _ in 0..100 {
            let started = now();
            let done = run(&Self(Duration::seconds(started - captured_at)));
            if now() == started {
                let undo = Self(Duration::seconds(captured_at - started));
                return Done { out: undo.on_screen(&done.out), ..done };
            }
        }
        panic!("no run began and ended in the same second");
    }

    pub fn forward(&self, capture: &str) -> String {
        let shift_epoch = |epoch: &str| (epoch.parse::<i64>().unwrap() + self.0.whole_seconds()).to_string();
        let text = replace(capture, &EPOCHS, shift_epoch);
        let text = replace(&text, &ISO_DATES, |date| self.date(date, ISO));
        replace(&text, &CTIME_DATES, |date| self.date(date, CTIME))
    }

    fn on_screen(&self, screen: &str) -> String {
        let text = replace(screen, &ISO_DATES, |date| self.date(date, ISO));
        let text = replace(&text, &CTIME_DATES, |date| self.date(date, CTIME));
        replace(&text, &TABLE_DATES, |date| {
            let moved = self.date(&format!("{}20{}", &date[..6], &date[6..]), WITH_CENTURY);
            format!("{}{}", &moved[..6], &moved[8..])
        })
    }

    fn date(&self, date: &str, format: Format) -> String {
        (PrimitiveDateTime::parse(date, format).unwrap() + self.0).format(format).unwrap()
    }
}

fn replace(text: &str, pattern: &Regex, change: impl Fn(&str) -> String) -> String {
    pattern.replace_all(text, |found: &Captures| change(&found[0])).into_owned()
}
