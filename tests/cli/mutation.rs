//! Every parser is fed damaged records, and every view the jobs that come of them.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::*;

const VIEWS: [&str; 6] = ["-a", "-n 3 -i csv --raw", "--json", "--explain", "--summary", "--active"];
const SPLICES: [&[u8]; 20] = [
    b"",
    b"\n",
    b"|",
    b":",
    b";",
    b",",
    b"\"",
    b" ",
    b"+",
    b"-",
    b".",
    b"[",
    b"{",
    b"0",
    b"\xff",
    b"\x1b",
    "é".as_bytes(),
    b"4294967295",
    b"99999999999999999",
    b"1e308",
];

/// Where, how many bytes to take out, and what to put in.
type Edit = (Index, usize, &'static [u8]);

fn survives_mutation(samples: &[Vec<u8>]) {
    let edits = prop::collection::vec((any::<Index>(), 0..12usize, select(&SPLICES[..])), 1..6);
    let config = Config {
        cases: 150,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let check = |(mut bytes, edits, view): (Vec<u8>, Vec<Edit>, &str)| {
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..(start + removed).min(bytes.len()), inserted.iter().copied());
        }
        let done = on_text(&bytes, view).done();
        prop_assert!(done.status == 0 || (done.status == 1 && done.err.starts_with("jobstats: ")), "{done:?}");
        prop_assert!(!done.out.contains('\x1b') && !done.err.contains('\x1b'));
        prop_assert!(
            view != "--json" || done.status == 1 || serde_json::from_str::<serde_json::Value>(&done.out).is_ok()
        );
        Ok(())
    };
    TestRunner::new(config)
        .run(&(select(samples.to_vec()), edits, select(&VIEWS[..])), check)
        .unwrap();
}

fn fixtures(names: &[&str]) -> Vec<Vec<u8>> {
    names.iter().map(|name| std::fs::read(fixture(name)).unwrap()).collect()
}

#[test]
fn grid_engine_logs() {
    let json = br#"{"job_number":7,"task_number":2,"owner":"abc123","slots":2,"submission_time":1741000000000000,"start_time":1741000001000000,"end_time":1741000601000000,"category":"-l h_vmem=2G","failed":0,"exit_status":1,"usage":{"rusage":{"ru_wallclock":600},"eusage":{"cpu":3.5,"maxrss":1024}}}"#;
    survives_mutation(
        &[
            fixtures(&[
                "cases/gridengine-requests.accounting",
                "cases/gridengine-endings.accounting",
                "cases/univa.accounting",
            ]),
            vec![json.into()],
        ]
        .concat(),
    );
}

#[test]
fn qacct_text() {
    survives_mutation(&fixtures(&["cases/univa.qacct", "cases/cluster-scheduler-9.qacct"]));
}

#[test]
fn sacct_text() {
    survives_mutation(&fixtures(&[
        "cases/slurm-ids.txt",
        "cases/slurm-endings.txt",
        "cases/slurm-gpus.txt",
        "cases/slurm-odd-names.txt",
        "cases/slurm-pasted.txt",
    ]));
}

#[test]
fn json_documents() {
    survives_mutation(&fixtures(&["slurm/sacct-24.05.json", "cases/openpbs.json"]));
}

#[test]
fn pbs_logs() {
    survives_mutation(&fixtures(&["cases/torque.log", "cases/openpbs.log"]));
}

#[test]
fn qstat_text() {
    survives_mutation(&fixtures(&["pbs/openpbs-active.qstat", "pbs/torque.qstat", "cases/openpbs.qstat"]));
}

#[test]
fn pastes() {
    let names = [
        "seff-memory-kill",
        "scontrol-failed",
        "qacct-trimmed",
        "sacct-spaces-collapsed",
        "sacct-user-masked",
        "sacct-no-id",
        "sacct-command-no-header",
    ];
    survives_mutation(&names.map(|name| read(&format!("cases/pasted/{name}.txt")).into_bytes()));
}
