//! Sets of array tasks, held as ranges: `1-4000000000` takes no more room than `1`.

use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskRange {
    pub first: u32,
    /// Always a member of the range.
    pub last: u32,
    pub step: u32,
}

impl TaskRange {
    pub fn new(first: u32, last: u32, step: u32) -> Option<Self> {
        let last = last - last.checked_sub(first)?.checked_rem(step)?;
        Some(Self { first, last, step: if first == last { 1 } else { step } })
    }

    /// `7`, `1-9` or `1-9:2`.
    pub fn parse(text: &str) -> Option<Self> {
        let (range, step) = text.split_once(':').unwrap_or((text, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Self::new(first.parse().ok()?, last.parse().ok()?, step.parse().ok()?)
    }

    pub fn count(self) -> u64 {
        u64::from((self.last - self.first) / self.step) + 1
    }

    pub fn contains(self, task: u32) -> bool {
        (self.first..=self.last).contains(&task) && (task - self.first).is_multiple_of(self.step)
    }

    fn within(self, low: u32, high: u32) -> Option<Self> {
        let skipped = low.saturating_sub(self.first).div_ceil(self.step).checked_mul(self.step)?;
        Self::new(self.first.checked_add(skipped)?, self.last.min(high), self.step)
    }
}

impl fmt::Display for TaskRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { first, last, .. } if first == last => write!(f, "{first}"),
            Self { first, last, step: 1 } => write!(f, "{first}-{last}"),
            Self { first, last, step } => write!(f, "{first}-{last}:{step}"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskSet(Vec<TaskRange>);

impl TaskSet {
    /// `1,3,10-20:2`, with or without a throttle such as `%4`.
    pub fn parse(text: &str) -> Option<Self> {
        text.split('%').next()?.split(',').map(TaskRange::parse).collect()
    }

    pub fn ranges(&self) -> &[TaskRange] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One by one, so only for a set that is known to be small.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|range| (range.first..=range.last).step_by(range.step as usize))
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|range| range.count()).sum()
    }

    /// For sets whose ranges do not interleave, as in all that schedulers print.
    pub fn contains(&self, task: u32) -> bool {
        let begun = self.0.partition_point(|range| range.first <= task);
        self.0[..begun].last().is_some_and(|range| range.contains(task))
    }

    /// The tasks from `low` to `high`, both included.
    pub fn within(&self, low: u32, high: u32) -> Self {
        self.0.iter().filter_map(|range| range.within(low, high)).collect()
    }

    /// Split so that no piece takes more than `length` characters to write.
    pub fn in_pieces(&self, length: usize) -> Vec<Self> {
        let mut pieces: Vec<Self> = Vec::new();
        let mut room = 0;
        for &range in &self.0 {
            let needed = range.to_string().len() + 1;
            match pieces.last_mut() {
                Some(piece) if needed <= room => piece.0.push(range),
                _ => {
                    pieces.push(Self(vec![range]));
                    room = length;
                }
            }
            room = room.saturating_sub(needed);
        }
        pieces
    }

    pub fn without(&self, tasks: &BTreeSet<u32>) -> Self {
        let mut kept = Vec::new();
        for &range in &self.0 {
            let mut rest = Some(range);
            for &task in tasks.range(range.first..=range.last).filter(|&&task| range.contains(task)) {
                kept.extend(rest.zip(task.checked_sub(1)).and_then(|(rest, before)| rest.within(0, before)));
                rest = task.checked_add(1).and_then(|after| range.within(after, u32::MAX));
            }
            kept.extend(rest);
        }
        kept.into_iter().collect()
    }
}

impl FromIterator<TaskRange> for TaskSet {
    fn from_iter<I: IntoIterator<Item = TaskRange>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let joins = kept.step == 1 && next.step == 1 && next.first <= kept.last.saturating_add(1);
            if joins {
                kept.last = kept.last.max(next.last);
            }
            joins || next == kept
        });
        Self(ranges)
    }
}

impl FromIterator<u32> for TaskSet {
    fn from_iter<I: IntoIterator<Item = u32>>(tasks: I) -> Self {
        tasks.into_iter().map(|task| TaskRange { first: task, last: task, step: 1 }).collect()
    }
}

impl fmt::Display for TaskSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.0.iter().enumerate() {
            let separator = if index > 0 { "," } else { "" };
            write!(f, "{separator}{range}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(set: &TaskSet) -> BTreeSet<u32> {
        set.iter().collect()
    }

    #[test]
    fn ranges_behave_as_the_sets_they_stand_for() {
        for (last, step, mask) in
            (0..12).flat_map(|last| (1..4).flat_map(move |step| (0..256).map(move |mask| (last, step, mask))))
        {
            let set = TaskSet::parse(&format!("0-{last}:{step}")).unwrap();
            let removed: BTreeSet<u32> = (0..8).filter(|bit| mask >> bit & 1 == 1).collect();
            let rest = set.without(&removed);
            assert_eq!(members(&rest), &members(&set) - &removed);
            assert_eq!(rest.count(), members(&rest).len() as u64);
            assert_eq!(members(&rest.within(3, 7)), members(&rest).range(3..=7).copied().collect());
        }
    }

    #[test]
    fn the_largest_range_is_never_expanded() {
        let set = TaskSet::parse("0-4294967295%5").unwrap().without(&BTreeSet::from([0, 7, u32::MAX]));
        assert_eq!(set.to_string(), "1-6,8-4294967294");
    }
}
