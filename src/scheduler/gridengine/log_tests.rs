//! The log reader, tried on Grid Engine's format.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};

use super::log::Log;
use crate::clock::Timestamp;
use crate::config::Config;
use crate::console::Console;
use crate::environment::Environment;
use crate::input::Context;
use crate::input::log::{Formats, Walk};
use crate::input::open::Input;
use crate::model::Attempt;
use crate::query::{Filter, Query};
use crate::selector::{Ids, Selector};

const START: u64 = 1_740_000_000;

/// One job's lines: of each kind that the reader treats differently.
fn lines(index: u64, (kind, mine, status): (u8, bool, u8)) -> String {
    let user = if mine { "abc123" } else { "xyz789" };
    let end = START + index * 2000;
    let record = |environment: &str, task: &str, end: u64| {
        format!(
            "all.q:n{index}:users:{user}:job:{}:sge:0:{}:{}:{end}:0:{status}:600:1:0:1024:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:d:{environment}:4:0:300:1:1:-l h_rt=3600:0:{task}:4096:0:0\n",
            100 + index % 17,
            end - 700,
            end - 600,
        )
    };
    let plain = record("NONE", "NONE", end);
    match kind {
        0 => format!("{}\n", &plain[..60]),
        1 => plain.replace('\n', "\r\n") + "\n# a comment\n",
        2 => plain.repeat(2),
        3 => record("mpi", "1.n1", end) + &record("mpi", "2.n2", end) + &record("mpi", "NONE", end),
        4 => record("mpi", "NONE", end) + &record("mpi", "1.n1", end),
        _ => plain,
    }
}

fn jobs(input: Input, query: &Query, block: usize) -> Vec<Attempt> {
    let cx = Context {
        config: &Config::default(),
        console: &Console::default(),
        query,
        environment: &Environment::gather(),
    };
    let mut jobs = Vec::new();
    let mut collect = |job| {
        jobs.push(job);
        Ok(())
    };
    let format = Log::default();
    let mut walk = Walk::new(Formats::new(vec![&format]), cx).unwrap();
    walk.block_size = block;
    walk.one(input, &mut collect).unwrap();
    jobs
}

proptest! {
    #![proptest_config(Cases { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Cases::default() })]

    #[test]
    fn reading_backward_equals_reading_forward_at_any_block_size(
        kinds in prop::collection::vec((0..9u8, any::<bool>(), 0..2u8), 0..40),
        block in prop_oneof![1..40usize, 40..4000usize],
        divides_exactly: bool,
        has_last_newline: bool,
        limit in prop::option::of(1..30usize),
        (mine, succeeded, begin, id) in (any::<bool>(), any::<Option<bool>>(), prop::option::of(0..80_000u64), prop::option::weighted(0.2, 100..117u64)),
    ) {
        let mut log = lines(0, (8, true, 0)) + &(1..).zip(kinds).map(|(index, kind)| lines(index, kind)).collect::<String>();
        log.truncate(log.len() - usize::from(!has_last_newline));
        let block = if divides_exactly { (block..=log.len()).find(|size| log.len().is_multiple_of(*size)).unwrap_or(block) } else { block };
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(log.as_bytes()).unwrap();
        let stream = || Input::of_stream("log", Cursor::new(log.clone())).unwrap();
        let by_outcome = succeeded.map(|succeeded| if succeeded { Filter::Succeeded } else { Filter::Failed });
        let by_start = begin.map(|after| Filter::StartedFrom(Timestamp::from_unix((START + after) as i64)));
        let query = Query {
            limit,
            filters: by_outcome.into_iter().chain(by_start).collect(),
            users: Vec::from_iter(mine.then(|| "abc123".into())),
            ids: Ids::new(id.map(|number| Selector { number, tasks: None, component: None })),
            ..Query::default()
        };

        let mut expected = jobs(stream(), &Query::default(), 1 << 20);
        expected.retain(|job| query.must_fetch(job));
        expected.drain(..expected.len().saturating_sub(query.limit_for_a_source().unwrap_or(usize::MAX)));
        prop_assert_eq!(&jobs(Input::open(file.path()).unwrap(), &query, block), &expected);
        prop_assert_eq!(&jobs(stream(), &query, block), &expected);
    }
}
