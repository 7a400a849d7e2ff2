//! Instants, and the local time zone.

use std::cell::Cell;
use std::num::NonZeroU64;

use time::{Date, OffsetDateTime, PrimitiveDateTime, UtcOffset};

use crate::units::Seconds;

/// Whole seconds since 1970, always within the years that can be printed.
///
/// It is stored plus one, so that an `Option` of it takes no more room: a summary holds a great many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(NonZeroU64);

/// The start of the year 9999, which leaves room for any offset.
const LAST: i64 = 253_370_764_800;
const DAY: i64 = Seconds::DAY.0 as i64;

impl Timestamp {
    pub fn now() -> Self {
        Self::from_unix(OffsetDateTime::now_utc().unix_timestamp())
    }

    pub fn from_unix(seconds: i64) -> Self {
        Self(NonZeroU64::MIN.saturating_add(seconds.clamp(0, LAST) as u64))
    }

    /// A local time that happens twice, when the clocks go back, means the first.
    pub fn from_local(local: PrimitiveDateTime) -> Self {
        let as_if_utc = Self::from_unix(local.assume_utc().unix_timestamp());
        let before = as_if_utc.minus(Seconds::DAY).offset();
        let after = as_if_utc.plus(Seconds::DAY).offset();
        let read_with = |offset: UtcOffset| Self::from_unix(as_if_utc.unix() - i64::from(offset.whole_seconds()));
        let holds = |offset| read_with(offset).offset() == offset;
        if before == after || holds(before) || !holds(after) {
            read_with(before)
        } else {
            read_with(after)
        }
    }

    pub fn start_of(day: Date) -> Self {
        Self::from_local(day.midnight())
    }

    pub fn end_of(day: Date) -> Self {
        day.next_day()
            .map_or(Self::from_unix(LAST), |next| Self::start_of(next).minus(Seconds(1)))
    }

    pub fn unix(self) -> i64 {
        self.0.get() as i64 - 1
    }

    /// The wall-clock time, with the offset in force at this instant.
    pub fn local(self) -> OffsetDateTime {
        utc(self.unix()).to_offset(self.offset())
    }

    pub fn plus(self, seconds: Seconds) -> Self {
        Self::from_unix(self.unix().saturating_add_unsigned(seconds.0))
    }

    pub fn minus(self, seconds: Seconds) -> Self {
        Self::from_unix(self.unix().saturating_sub_unsigned(seconds.0))
    }

    /// `None` when `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Option<Seconds> {
        u64::try_from(self.unix() - earlier.unix()).ok().map(Seconds)
    }

    /// The later instant at which the clocks read the same, if they are about to go back.
    pub fn repeated(self) -> Option<Self> {
        let set_back = self.offset().whole_seconds() - self.plus(Seconds::DAY).offset().whole_seconds();
        let later = self.plus(Seconds(set_back.try_into().ok().filter(|&seconds| seconds > 0)?));
        (later.offset() != self.offset()).then_some(later)
    }

    /// A long export asks about the same few days over and over, so days without a change are remembered.
    fn offset(self) -> UtcOffset {
        thread_local! {
            static STEADY_DAYS: [Cell<(i64, UtcOffset)>; 32] = const { [const { Cell::new((-1, UtcOffset::UTC)) }; 32] };
        }
        let ask = |seconds| UtcOffset::local_offset_at(utc(seconds)).unwrap_or(UtcOffset::UTC);
        let day = self.unix() / DAY;
        STEADY_DAYS.with(|days| {
            let slot = &days[day as usize % days.len()];
            let (known_day, known_offset) = slot.get();
            if known_day == day {
                return known_offset;
            }
            let at_midnight = ask(day * DAY);
            if at_midnight != ask((day + 1) * DAY) {
                return ask(self.unix());
            }
            slot.set((day, at_midnight));
            at_midnight
        })
    }
}

fn utc(seconds: i64) -> OffsetDateTime {
    OffsetDateTime::from_unix_timestamp(seconds).unwrap_or(OffsetDateTime::UNIX_EPOCH)
}

/// Corrects a start and an end that were read from local times, where one lies in the hour that is repeated when
/// the clocks go back. A run that starts at 01:55 and lasts 25 minutes ends at the second 01:20.
pub fn settle_repeated_hour(
    submitted: Option<Timestamp>,
    started: &mut Option<Timestamp>,
    ended: &mut Option<Timestamp>,
    wall: Option<Seconds>,
) {
    let (Some(start), Some(end)) = (*started, *ended) else { return };
    if start.repeated().is_none() && end.repeated().is_none() {
        return;
    }
    let readings = |first: Timestamp| [Some(first), first.repeated()].into_iter().flatten();
    let misfit = |&(start, end): &(Timestamp, Timestamp)| {
        let is_impossible = end < start || submitted.is_some_and(|submitted| start < submitted);
        let error = wall.zip(end.since(start)).map(|(wall, between)| wall.0.abs_diff(between.0));
        (is_impossible, error)
    };
    let pairs = readings(start).flat_map(|start| readings(end).map(move |end| (start, end)));
    (*started, *ended) = pairs.min_by_key(misfit).unzip();
}
