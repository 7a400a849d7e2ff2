//! Which jobs a question covers, by the rule that puts a job in its period.

use crate::clock::Timestamp;
use crate::output::figures::date;
use crate::query::{Filter, Query};

pub fn of(query: &Query) -> String {
    let day = |instant: Timestamp| date(instant).replace(" 00:00:00", "").replace(" 23:59:59", "");
    let which = match (&query.ids, Filter::start_bounds(&query.filters)) {
        (Some(ids), _) => return format!("job {ids}"),
        (_, (Some(first), Some(last))) => format!("jobs that started from {} to {}", day(first), day(last)),
        (_, (Some(first), None)) => format!("jobs that started since {}", day(first)),
        (_, (None, Some(last))) => format!("jobs that started up to {}", day(last)),
        _ if query.ended_after.is_some() => "jobs that ended in the last 30 days".into(),
        _ if query.limit.is_some() => "jobs to finish".into(),
        _ => "all recorded jobs".into(),
    };
    let options: Vec<_> = query
        .filters
        .iter()
        .map(|filter| filter.required_fact().1)
        .filter(|option| !["-b", "-e"].contains(option))
        .collect();
    let chosen = if options.is_empty() {
        String::new()
    } else {
        format!(" (chosen by {})", options.join(", "))
    };
    query.limit.map_or(String::new(), |limit| format!("the last {limit} ")) + &which + &chosen
}
