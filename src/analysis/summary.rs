//! Sorting jobs into groups.

use foldhash::HashMap;

use super::group::Group;
use super::tally::{Kind, Tally};
use crate::model::Job;
use crate::text::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// Each array by itself, and other jobs by their owner and the pattern of their name.
    ByWork,
    ByUser,
}

pub struct Summariser {
    grouping: Grouping,
    /// By owner and pattern of name.
    open: HashMap<(Option<Text>, Option<Text>), Tally>,
    arrays: Vec<Group>,
}

impl Summariser {
    pub fn new(grouping: Grouping) -> Self {
        Self { grouping, open: HashMap::default(), arrays: Vec::new() }
    }

    /// Takes the jobs of one submission.
    pub fn push(&mut self, jobs: &[Job]) {
        // A summary is of what has finished; unfinished tasks only complete an array's count.
        if jobs.iter().flat_map(Job::attempts).all(|attempt| attempt.is_active()) {
            return;
        }
        match jobs.first() {
            Some(first) if first.last.is_array() && self.grouping == Grouping::ByWork => {
                let mut tally = Tally::new(&first.last, Kind::Array);
                jobs.iter().for_each(|job| tally.add(job));
                self.arrays.push(tally.finish());
            }
            _ => jobs.iter().for_each(|job| self.add(job)),
        }
    }

    /// The most wasteful first.
    pub fn finish(self) -> Vec<Group> {
        let mut groups = self.arrays;
        groups.extend(self.open.into_values().map(Tally::finish));
        groups.sort_by(|a, b| {
            b.wasted
                .total_cmp(&a.wasted)
                .then_with(|| (a.array, &a.name, &a.user).cmp(&(b.array, &b.name, &b.user)))
        });
        groups
    }

    fn add(&mut self, job: &Job) {
        let last = &job.last;
        let (kind, pattern) = match self.grouping {
            Grouping::ByWork => (Kind::LikeNamed, last.name.as_deref().map(pattern_of)),
            Grouping::ByUser => (Kind::OfOneUser, None),
        };
        let tally = self
            .open
            .entry((last.user.clone(), pattern.clone()))
            .or_insert_with(|| Tally::new(last, kind));
        tally.rename_if_unlike(last, pattern);
        tally.add(job);
    }
}

/// `sample_*_R*` for `sample_17_R2`.
fn pattern_of(name: &str) -> Text {
    let mut pattern = Text::default();
    for c in name.chars() {
        if !c.is_ascii_digit() {
            pattern.push(c);
        } else if !pattern.ends_with('*') {
            pattern.push('*');
        }
    }
    pattern
}
