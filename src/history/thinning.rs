//! An array can have a million tasks. Of those, only the ones that an answer needs are held.

use foldhash::{HashMap, HashSet};

use crate::model::identity::were_submitted_together;
use crate::model::{Attempt, Job, Outcome};
use crate::query::Query;
use crate::selector::Ids;

/// So many tasks of an array are held in any case.
const ALWAYS_HELD: usize = 5000;

/// Takes the further successes of one large array, to count them.
pub type Surplus<'a> = Option<&'a mut dyn FnMut(Job)>;

pub struct Thinning<'a, 'b> {
    ids: &'a Ids,
    query: &'a Query,
    surplus: Surplus<'b>,
    /// The first of a run of tasks that were submitted together, and how many of them are held.
    array: Option<(Attempt, usize)>,
    held_tasks: HashSet<u32>,
    /// Of each number, the last record that was not asked for. It can show that a newer job has the number.
    witnesses: HashMap<Option<u64>, Attempt>,
}

impl<'a, 'b> Thinning<'a, 'b> {
    pub fn new(ids: &'a Ids, query: &'a Query, surplus: Surplus<'b>) -> Self {
        let surplus = surplus.filter(|_| ids.only().is_some() && query.limit.is_none());
        Self {
            ids,
            query,
            surplus,
            array: None,
            held_tasks: HashSet::default(),
            witnesses: HashMap::default(),
        }
    }

    /// Gives the record back if it must be held.
    pub fn sift(&mut self, mut record: Attempt) -> Option<Attempt> {
        let Some(task) = record.task() else { return Some(record) };
        if !self.ids.iter().any(|id| id.names(&record)) {
            self.witnesses.insert(record.number(), record);
            return None;
        }
        let is_of_array = match &mut self.array {
            Some((first, _)) if were_submitted_together(first, &record) => true,
            Some((_, ALWAYS_HELD..)) => false,
            other => {
                *other = Some((record.clone(), 0));
                true
            }
        };
        if let Some((first, held)) = self.array.as_mut().filter(|_| is_of_array) {
            let is_plain_success =
                record.outcome() == Outcome::Success && record.is_surely_last() && !self.held_tasks.contains(&task);
            if let Some(surplus) = self
                .surplus
                .as_mut()
                .filter(|_| *held >= ALWAYS_HELD && is_plain_success && self.query.matches(&record))
            {
                surplus(Job::new(record));
                return None;
            }
            *held += 1;
            if record.detail().launch.is_some() && record.launch() == first.launch() {
                record.detail_mut().launch.clone_from(&first.detail().launch);
            }
        }
        self.held_tasks.insert(task);
        Some(record)
    }

    pub fn into_witnesses(self) -> impl Iterator<Item = Attempt> + use<> {
        self.witnesses.into_values()
    }
}
