use serde_json::json;

use crate::support::*;

fn configured(settings: &str, run: Run) -> Done {
    let folder = Folder::new();
    run.env("JOBSTATS_CONFIG", folder.write("site.toml", settings)).done()
}

#[test]
fn the_sample_loads_and_shows_the_real_defaults() {
    let sample = jobstats("--generate config").ok().out;
    let run = || jobstats("--demo -a --color always --quiet");
    assert_eq!(configured(&sample, run()).out, run().ok().out);
    let uncommented: Vec<_> = sample
        .lines()
        .map(|line| {
            line.strip_prefix('#')
                .filter(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '['))
                .unwrap_or(line)
        })
        .collect();
    assert!(uncommented.contains(&"memory_per_slot = true"));
    assert_eq!(configured(&uncommented.join("\n"), run()).out, run().ok().out);
}

#[test]
fn a_bad_file_gives_its_name_line_and_cause() {
    for (settings, cause) in [
        ("fit = true\ncolour = 1", "unknown field `colour`"),
        ("[colors]\nred = 1", "unknown field `red`"),
        ("\nfit = \"yes\"", "boolean"),
        ("\nscheduler = \"lsf\"", "lsf"),
        ("\ntimeout_s = 0", "nonzero"),
        ("[colors]\nefficiency_red = 101", "0 to 100"),
        ("[highmem]\nhosts = [\"[\"]", "not a pattern"),
        ("[commands]\nqmod = \"x\"", "qmod"),
        ("[exit_codes]\nOOPS = \"x\"", "OOPS"),
        ("\nfit =", "line 2"),
    ] {
        let done = configured(settings, jobstats("--demo"));
        assert_eq!(done.status, 2, "{settings}");
        assert_says(&done.err, &["site.toml, line 2", cause]);
    }
    assert_says(&jobstats("--demo").env("JOBSTATS_CONFIG", "/no/such.toml").fails(2), &["/no/such.toml"]);
    assert!(
        ["-h", "--help", "--version", "--generate config"]
            .iter()
            .all(|help| configured("broken", jobstats(help)).status == 0)
    );
}

#[test]
fn the_personal_file_is_found_unless_one_is_named() {
    let home = Folder::new();
    home.write(".config/jobstats/config.toml", "\u{feff}support = \"the home desk\"\r\n");
    home.write("xdg/jobstats/config.toml", "support = \"the xdg desk\"");
    let run = || jobstats("--demo").env("HOME", home.path());
    assert!(!run().ok().err.contains("desk"));
    assert_says(&run().env("JOBSTATS_CONFIG", "").ok().err, &["For help: the home desk"]);
    assert_says(
        &run().env("JOBSTATS_CONFIG", "").env("XDG_CONFIG_HOME", home.path().join("xdg")).ok().err,
        &["the xdg desk"],
    );
}

#[test]
fn resource_names_are_the_sites() {
    let record = Record {
        slots: 4,
        environment: "ib",
        requests: "alone=TRUE,cards=2,fat=TRUE,ram=8G,runtime=600",
        ..RECORD
    }
    .line();
    let settings = "[gridengine]\nmemory_resources = ['ram']\ntime_resources = ['runtime']\ngpu_resources = ['cards']\nexclusive_resources = ['alone']\n\
                    memory_per_slot = false\nparallel_environments = ['i?']\n[highmem]\nresources = ['fat']";
    let job = &configured(settings, on_text(&record, "-m --json")).rows()[0];
    assert_has(
        job,
        json!({ "mem_requested_bytes": 8 * GIB, "time_requested_s": 600, "gpus": 2, "exclusive": true }),
    );
    assert_says(&configured(settings, on_text(&record, "")).out, &["P 4"]);
    assert_has(
        &on_text(&record, "").rows()[0],
        json!({ "mem_requested_bytes": null, "gpus": 0, "exclusive": false }),
    );
}

#[test]
fn high_memory_hosts_and_queues_are_the_sites() {
    let ids = |settings| configured(settings, on_fixture("legacy/accounting", "-m --json")).ids();
    assert_eq!(ids("[highmem]\nresources = []\nhosts = ['sbg*']"), "222228");
    assert_eq!(ids("[highmem]\nresources = []\nqueues = ['short*']"), "222222 222223 222227");
    assert_eq!(on_fixture("slurm/parsable.txt", "-m").ids(), "29 41+1");
}

#[test]
fn colour_thresholds_are_the_sites() {
    let table = |settings| configured(settings, on_fixture("legacy/accounting", "--color always")).out;
    assert_says(
        &table("[colors]\nefficiency_red = 76\nefficiency_yellow = 97"),
        &["\x1b[31m75%", "\x1b[33m96%", "\x1b[32m99%"],
    );
    assert_says(&table("[colors]\nmemory_yellow = 10"), &[" 8.03G ", "\x1b[33m4.71G"]);
    assert_says(&table("[colors]\nmemory_unused_gib = 100"), &[" 4.71G ", "\x1b[33m0.22G"]);
}

#[test]
fn the_sites_advice_replaces_the_built_in_advice() {
    let settings = "support = 'help@example.org'\n[exit_codes]\n127 = 'module load it'\nOOM = 'use the fat nodes'";
    assert_says(
        &configured(settings, jobstats("--demo -a")).err,
        &["module load it", "use the fat nodes", "help@example.org"],
    );
    assert_says(&configured(settings, jobstats("--demo 3106935.7")).out, &["Use the fat nodes", "help@example.org"]);
    assert_says(&configured(settings, jobstats("--demo 3106935")).out, &["Use the fat nodes", "Module load it"]);
    assert_says(&configured(settings, jobstats("--exit-code 127")).out, &["Module load it"]);
}

#[test]
fn logs_and_commands_can_be_anywhere() {
    let site = Folder::new();
    let accounting = site.write("sge/jobs.log", log(3..=4));
    site.write("sge/jobs.log.1.gz", gzip(log(1..=2)));
    site.write("pbs/20250306", read("cases/torque.log"));
    let qacct = site.script("qacct", &format!("cat {}", fixture("cases/univa.qacct")));
    let ids = |settings: String| configured(&settings, jobstats("-u abc123 --json")).ids();
    let logs = format!("[gridengine]\naccounting = {accounting:?}\n[pbs]\nlogs = {:?}", site.path().join("pbs"));
    assert_eq!(ids(logs.clone()), "1 2 3 4");
    assert_eq!(ids(format!("scheduler = 'pbs'\n{logs}")), "301 302 303 304 305");
    assert_eq!(ids(format!("[commands]\nqacct = {qacct:?}")), "231");
    assert_says(&configured("[pbs]\nlogs = '/no/such'", jobstats("-u abc123")).err, &["/no/such", "pbs.logs"]);
}

#[test]
fn fit_from_the_configuration_leaves_pipes_alone() {
    assert_eq!(configured("fit = true", jobstats("--demo").env("COLUMNS", "80")).out, jobstats("--demo").ok().out);
}

#[test]
fn a_file_with_every_setting_of_version_1_loads_and_takes_effect() {
    let run = |arguments: &str| {
        let mut run = jobstats(arguments).env("JOBSTATS_CONFIG", "version-1.toml");
        run.command.current_dir(fixture("config"));
        run
    };
    assert_screen("config_version_1", &run("-u abc123 -l -m --color always").done());
    assert_says(&run("-u abc123 --scheduler slurm").fails(1), &["/opt/slurm/bin/sacct"]);
    assert_says(&run("-u abc123 --scheduler pbs").fails(1), &["/shared/pbs/accounting"]);
}
