//! How a script uses its arguments, and so what that shows of how many it was given.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct ArgumentUse {
    /// 2 for `$2`.
    pub numbered: BTreeSet<usize>,
    /// Those that it can do without, as in `${2:-hg38}`.
    pub optional: BTreeSet<usize>,
    /// The counts that it refuses to go below, as in `[ $# -lt 2 ]`.
    pub least_counts: BTreeSet<usize>,
    /// It uses `$#` in some other way.
    pub depends_on_count: bool,
    /// It takes any number of them, as `"$@"` and `getopts` do.
    pub takes_each: bool,
    /// It takes them as one text, as `$*` does, in which no split can be seen.
    pub takes_joined: bool,
}

impl ArgumentUse {
    /// For a program in another language.
    pub fn of_any() -> Self {
        Self { takes_each: true, ..Self::default() }
    }

    pub fn takes_any(&self) -> bool {
        self.takes_joined || self.can_tell_apart()
    }

    /// Whether it would do other work if two arguments were one.
    pub fn can_tell_apart(&self) -> bool {
        !self.numbered.is_empty() || !self.least_counts.is_empty() || self.depends_on_count || self.takes_each
    }

    /// Whether it cannot do with fewer than this many, and reads no more by number.
    pub fn needs(&self, count: usize) -> bool {
        let reads_the_last = self.numbered.last() == Some(&count) && !self.optional.contains(&count);
        self.least_counts.contains(&count) || (reads_the_last && !self.depends_on_count)
    }

    /// Whether it has a use for this many.
    pub fn has_room_for(&self, count: usize) -> bool {
        self.takes_each || self.takes_joined || self.numbered.last() >= Some(&count)
    }
}
