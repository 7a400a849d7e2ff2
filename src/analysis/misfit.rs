//! A request that the earlier runs of its work show to be far too large, or too small.

use super::advice::Advice;
use super::evidence::{Evidence, reason_for_none};
use super::findings::Symptom;
use super::limits::{Limit, may_be_file_cache};
use crate::model::{Amount, Attempt, Bound, Outcome, Placement, Request};

/// Fewer runs are no ground to doubt what their owner asks for.
const FEWEST_TO_CUT_BY: usize = 3;

pub struct Misfit {
    pub asked: Amount,
    pub most_used: Option<Amount>,
    pub runs: u64,
    /// How many of them needed more. With none, the request is too large.
    pub needed_more: u64,
    pub advice: Advice,
}

impl Misfit {
    /// The runs are in finishing order.
    pub fn of(request: &Request, limit: Limit, runs: &[Attempt]) -> Option<Self> {
        let (asked, latest) = (limit.asked_by(request)?, runs.last()?);
        let mut evidence = Evidence::default();
        runs.iter().for_each(|run| evidence.add(run));
        let new = evidence.in_place_of(request, limit);

        let needs_more = |run: &Attempt| needed_more(run, limit, asked);
        let count = runs.iter().filter(|run| needs_more(run)).count();
        let is_too_small = needs_more(latest) || count * 2 >= runs.len();
        let is_halved = new.time.map(|time| time.times(2)) <= request.time && limit == Limit::Time
            || new.memory.map(|memory| memory.times(2)) <= request.memory && limit == Limit::Memory;
        let successes = runs.iter().filter(|run| run.outcome() == Outcome::Success).count();
        let may_cut = count == 0 && successes >= FEWEST_TO_CUT_BY && reason_for_none(latest).is_none();
        let has_one_figure = limit == Limit::Time || !(request.exclusive || request.syntax.is_uneven);
        (has_one_figure && (is_too_small || (may_cut && is_halved))).then(|| Self {
            asked,
            most_used: runs.iter().filter_map(|run| limit.used_by(run)).max(),
            runs: runs.len() as u64,
            needed_more: count as u64,
            advice: Advice::new(latest.dialect, new, runs.len() as u64, Placement::of(latest)),
        })
    }
}

fn needed_more(run: &Attempt, limit: Limit, than: Amount) -> bool {
    if Symptom::of(run) == Some(Symptom::Hung) {
        return false;
    }
    if Limit::reached_by(run) == Some(limit) {
        return limit.asked_by(&run.request) >= Some(than);
    }
    let may_be_less =
        limit == Limit::Memory && (may_be_file_cache(run) || run.usage.memory_bound == Some(Bound::AtMost));
    !may_be_less && limit.used_by(run) > Some(than)
}
