//! Instants, and the local time zone.

use std::cell::Cell;

use time::{Date, OffsetDateTime, PrimitiveDateTime, UtcOffset};

use crate::units::Seconds;

/// Whole seconds since 1970, always within the years that can be printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

/// The start of the year 9999, which leaves room for any offset.
const LAST: i64 = 253_370_764_800;

impl Timestamp {
    pub fn now() -> Self {
        Self::from_unix(OffsetDateTime::now_utc().unix_timestamp())
    }

    pub fn from_unix(seconds: i64) -> Self {
        Self(seconds.clamp(0, LAST))
    }

    /// A local time that happens twice, when the clocks go back, means the first.
    pub fn from_local(local: PrimitiveDateTime) -> Self {
        let as_if_utc = Self::from_unix(local.assume_utc().unix_timestamp());
        let read_with = |offset| Self::from_unix(local.assume_offset(offset).unix_timestamp());
        let (before, after) = (as_if_utc.minus(Seconds::DAY).offset(), as_if_utc.plus(Seconds::DAY).offset());
        let holds = |offset| read_with(offset).offset() == offset;
        read_with(if before == after || holds(before) || !holds(after) { before } else { after })
    }

    pub fn start_of(day: Date) -> Self {
        Self::from_local(day.midnight())
    }

    pub fn end_of(day: Date) -> Self {
        day.next_day().map_or(Self(LAST), |next| Self::start_of(next).minus(Seconds(1)))
    }

    pub fn unix(self) -> i64 {
        self.0
    }

    /// The wall-clock time, with the offset in force at this instant.
    pub fn local(self) -> OffsetDateTime {
        self.utc().to_offset(self.offset())
    }

    pub fn plus(self, seconds: Seconds) -> Self {
        Self::from_unix(self.0.saturating_add_unsigned(seconds.0))
    }

    pub fn minus(self, seconds: Seconds) -> Self {
        Self::from_unix(self.0.saturating_sub_unsigned(seconds.0))
    }

    /// `None` when `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Option<Seconds> {
        u64::try_from(self.0 - earlier.0).ok().map(Seconds)
    }

    fn utc(self) -> OffsetDateTime {
        OffsetDateTime::from_unix_timestamp(self.0).unwrap_or(OffsetDateTime::UNIX_EPOCH)
    }

    /// A long export asks about the same few days over and over, so days without a change are remembered.
    fn offset(self) -> UtcOffset {
        const DAY: i64 = Seconds::DAY.0 as i64;
        thread_local!(static STEADY_DAYS: [Cell<(i64, UtcOffset)>; 32] = const { [const { Cell::new((-1, UtcOffset::UTC)) }; 32] });
        let ask = |seconds| UtcOffset::local_offset_at(Self(seconds).utc()).unwrap_or(UtcOffset::UTC);
        let day = self.0 / DAY;
        STEADY_DAYS.with(|days| {
            let slot = &days[day as usize % days.len()];
            if slot.get().0 != day {
                let at_midnight = ask(day * DAY);
                if at_midnight != ask((day + 1) * DAY) {
                    return ask(self.0);
                }
                slot.set((day, at_midnight));
            }
            slot.get().1
        })
    }
}
