//! What must hold of any history. The histories are random, from a fixed seed.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::support::*;

const STATES: [&str; 6] = ["COMPLETED", "FAILED", "TIMEOUT", "NODE_FAIL", "REQUEUED", "CANCELLED"];
const HOUR: u64 = 3600;

#[derive(Clone, Debug)]
struct Run {
    number: u64,
    task: u32,
    state: usize,
    hours: u64,
    cores: u32,
    host: u8,
}

/// Few numbers, so that most jobs have several attempts.
fn runs() -> impl Strategy<Value = Vec<Run>> {
    let run = (1..7u64, 1..4u32, 0..STATES.len(), 1..12u64, 1..9u32, 1..3u8);
    prop::collection::vec(
        run.prop_map(|(number, task, state, hours, cores, host)| Run { number, task, state, hours, cores, host }),
        1..25,
    )
}

/// The runs follow one another. Even numbers are arrays.
fn rows(runs: &[Run]) -> Vec<String> {
    let row = |(index, run): (u64, &Run)| {
        let Run { number, task, state, hours, cores, host } = run;
        let id = if number % 2 == 0 { format!("{number}_{task}") } else { number.to_string() };
        let start = START + index * 12 * HOUR;
        let end = start + hours * HOUR;
        format!(
            "{id}|work{}|abc123|{}|{start}|{start}|{end}|{}|{cores}|n{host}\n",
            number % 3,
            STATES[*state],
            hours * HOUR
        )
    };
    (0..).zip(runs).map(row).collect()
}

fn output<'a>(rows: impl IntoIterator<Item = &'a String>) -> String {
    let header = "JobID|JobName|User|State|Submit|Start|End|ElapsedRaw|AllocCPUS|NodeList\n";
    rows.into_iter().fold(header.into(), |text, row| text + row)
}

fn total(groups: &[Value], key: &str) -> f64 {
    groups.iter().map(|group| group[key].as_f64().unwrap()).sum()
}

proptest! {
    #![proptest_config(Config { cases: 30, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_summary_has_every_hour_and_a_filtered_one_never_has_more(runs in runs()) {
        let text = output(&rows(&runs));
        let summary = |filter: &str| on_text(&text, &format!("--summary {filter}")).rows();
        let hours = |filter: &str| total(&summary(filter), "core_hours");
        let whole = runs.iter().map(|run| run.hours * u64::from(run.cores)).sum::<u64>() as f64;
        prop_assert_eq!(hours(""), whole);
        prop_assert_eq!(hours("-s") + hours("-f"), whole);
        prop_assert_eq!(hours("-p n1") + hours("-p n2"), whole);
        prop_assert_eq!(hours("-e 2025-03-07") + hours("-b 2025-03-08"), whole);
        prop_assert!(hours("-n 3") <= whole && hours("--name work1 -f") <= hours("-f"));
        prop_assert_eq!(total(&summary("-s"), "jobs") + total(&summary("-f"), "jobs"), total(&summary(""), "jobs"));
    }

    #[test]
    fn neither_the_order_of_files_nor_their_overlap_changes_anything(runs in runs(), shares in prop::collection::vec(1..8u8, 25)) {
        let rows = rows(&runs);
        let folder = Folder::new();
        let files = [1, 2, 4].map(|bit| {
            let own = rows.iter().zip(&shares).filter(|(_, share)| *share & bit != 0).map(|(row, _)| row);
            folder.write(&format!("part{bit}"), output(own))
        });
        for view in ["-a --json", "--summary --json", "-n 4 --explain --json"] {
            let expected = on_text(output(&rows), view).ok().out;
            for order in [[0, 1, 2], [2, 0, 1]] {
                let run = order.iter().fold(jobstats(view), |run, &index| run.arg("--file").arg(&files[index]));
                prop_assert_eq!(&run.ok().out, &expected);
            }
        }
    }
}
