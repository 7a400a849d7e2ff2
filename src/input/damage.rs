//! Counting what could not be read, to report it once.

use std::{fmt, io};

use crate::console::{Console, Topic};
use crate::text::{counted, visible};

/// No real record is this long.
pub const LARGEST_RECORD: usize = 4 << 20;
pub const TOO_LONG: &str = "it is over 4 MiB long";
pub const CUT_OFF: &str = "it is cut off";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Line(u64),
    Byte(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Damage {
    pub count: u64,
    /// The place and the cause of the earliest.
    pub first: Option<(Place, String)>,
}

impl Damage {
    pub fn add(&mut self, place: Place, cause: impl Into<String>) {
        self.absorb(Self { count: 1, first: Some((place, cause.into())) });
    }

    /// For records met in order, where finding the place takes work that only the first is worth.
    pub fn add_lazily(&mut self, fault: impl FnOnce() -> (Place, String)) {
        self.count += 1;
        self.first.get_or_insert_with(fault);
    }

    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.first = [self.first.take(), other.first].into_iter().flatten().min();
    }

    /// Damaged compression loses the rest of a file, but not what came before. Any other error is fatal.
    pub fn survive(&mut self, place: Place, error: io::Error) -> io::Result<()> {
        if error.kind() != io::ErrorKind::InvalidData {
            return Err(error);
        }
        self.add(place, error.to_string());
        Ok(())
    }

    /// `at line 7: it is cut off`.
    pub fn describe(&self) -> Option<String> {
        let (place, cause) = self.first.as_ref()?;
        Some(format!("{} {place}: {cause}", if self.count == 1 { "at" } else { "the first at" }))
    }

    pub fn report(&self, source: &str, console: &Console) {
        if let Some(first) = self.describe() {
            console.warn_of_gap(
                Topic::DamagedRecords
                    .note(format_args!("skipped {} in {source}, {first}", counted(self.count, "damaged record"))),
            );
        }
    }

    /// Where the records were kept, and only some of their values lost.
    pub fn report_values(&self, source: &str, console: &Console) {
        if let Some(first) = self.describe() {
            let rows = counted(self.count, "row");
            console.warn(
                Topic::UnreadableValues.note(format_args!(
                    "{rows} in {source} had a value that cannot be read and is left unknown, {first}"
                )),
            );
        }
    }
}

/// A value from a damaged record, short enough for a message.
pub fn quoted(value: &str) -> String {
    let start: String = value.chars().take(40).collect();
    format!("\"{}{}\"", visible(&start), if start.len() < value.len() { "..." } else { "" })
}
