//! Usage by user, account, queue, host, month and name.

use serde_json::{Value, json};

use crate::support::*;

fn by_key(run: Run, figure: &str) -> Value {
    run.rows()
        .iter()
        .map(|group| (group["key"].as_str().unwrap_or("-").to_owned(), group[figure].clone()))
        .collect()
}

#[test]
fn each_scheduler_has_its_account() {
    let plain = RECORD.line();
    let pbs = |more: &str| format!("03/06/2025 10:00:00;E;1.head;user=a Exit_status=0 {more}\n");
    for (record, account) in [
        (plain.clone(), json!(null)),
        (plain.replace(":sge:", ":grant7:"), json!("grant7")),
        (plain.replace(":sge:", ":grant7:").replace(":NONE:d:", ":bio:d:"), json!("bio")),
        ("JobID|State|Account\n1|COMPLETED|physics\n".into(), json!("physics")),
        (pbs("project=_pbs_project_default"), json!(null)),
        (pbs("project=a01"), json!("a01")),
        (pbs("account=\"b2\" project=a01"), json!("b2")),
    ] {
        assert_eq!(on_text(record, "").rows()[0]["account"], account);
    }
    for option in ["--account x", "--by account"] {
        assert_says(&on_text("JobID|State\n1|COMPLETED\n", option).fails(1), &["lacks the Account field"]);
    }
}

#[test]
fn an_account_covers_everyone_unless_a_user_is_named() {
    let site = Folder::new();
    site.write(
        "default/common/accounting",
        [(1, "ann", "bio"), (2, "bob", "bio2"), (3, "bob", "geo")]
            .map(|(id, user, project)| {
                Record { id, user, ..RECORD }.line().replace(":NONE:d:", &format!(":{project}:d:"))
            })
            .concat(),
    );
    assert_eq!(
        ["--account bio*", "--account bio* -u bob"].map(|options| jobstats(options).env("SGE_ROOT", site.path()).ids()),
        ["1 2", "2"]
    );
}

#[test]
fn every_key_gives_the_same_total() {
    let total = |key: &str, figure: &str| {
        let groups = jobstats("--demo --all-users --by").arg(key).rows();
        (groups.iter().filter_map(|group| group[figure].as_f64()).sum::<f64>() * 100.0).round()
    };
    for key in ["account", "queue", "host", "month", "name"] {
        assert_eq!(
            ["core_hours", "gpu_hours"].map(|figure| total(key, figure)),
            ["core_hours", "gpu_hours"].map(|figure| total("user", figure)),
            "{key}"
        );
    }
}

#[test]
fn a_job_is_in_the_month_of_its_start_and_shares_its_hours_among_its_nodes() {
    let text = "JobID|State|Start|End|AllocTRES|NodeList\n\
                1|COMPLETED|2025-01-31T20:00:00|2025-02-01T06:00:00|cpu=4,gres/gpu=2,node=2|n[1-2]\n\
                2|FAILED|2025-02-01T00:00:00|2025-02-01T01:00:00|cpu=1,node=1|n2\n";
    assert_eq!(by_key(on_text(text, "--by month"), "core_hours"), json!({ "2025-01": 40.0, "2025-02": 1.0 }));
    assert_eq!(by_key(on_text(text, "--by month -b 2025-02 -e 2025-02"), "core_hours"), json!({ "2025-02": 1.0 }));
    assert_eq!(by_key(on_text(text, "--by host"), "core_hours"), json!({ "n1": 20.0, "n2": 21.0 }));
    assert_eq!(by_key(on_text(text, "--by host"), "gpu_hours"), json!({ "n1": 10.0, "n2": 10.0 }));
    assert_eq!(by_key(on_text(text, "--by host"), "failure_rate"), json!({ "n1": 0.0, "n2": 0.5 }));
    assert_says(&on_text(text, "--by host").ok().out, &["| TOTAL | 2 | 1 | 41 |"]);
}

/// Ten users run 600 jobs on ten nodes, and one in 13 fails. `more` are a user, a name, a node and a status.
fn suspects(is_killed: impl Fn(u64, &str) -> bool, more: Vec<(&str, &str, String, u32)>) -> Vec<Value> {
    let usual = |id: u64| {
        let (user, host) = (format!("u{}", id / 10 % 10), format!("n{}", id % 10));
        let name: String = id.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
        Record {
            id,
            user: &user,
            name: &name,
            host: &host,
            status: u32::from(id.is_multiple_of(13) || is_killed(id, &host)),
            ..RECORD
        }
        .line()
    };
    let added = (1000..)
        .zip(more)
        .map(|(id, (user, name, host, status))| Record { id, user, name, host: &host, status, ..RECORD }.line());
    let groups = on_text((1..=600).map(usual).chain(added).collect::<String>(), "--by host").rows();
    groups
        .iter()
        .map(|group| group["suspect_host"].clone())
        .filter(|host| !host.is_null())
        .collect()
}

#[test]
fn a_node_is_named_for_its_own_failures_and_not_for_one_users_script() {
    let none = |_, _: &str| false;
    assert_eq!(suspects(none, Vec::new()), [""; 0]);
    assert_eq!(suspects(|id, host| ["n3", "n7"].contains(&host) && id % 3 > 0, Vec::new()).len(), 2);
    assert_eq!(suspects(|id, host| host == "n3" && id % 3 > 0, Vec::new()), ["n3"]);

    let broken_on = |host: &str| vec![("ann", "broken", host.to_owned(), 1); 200];
    assert_eq!(suspects(none, broken_on("n3")), [""; 0]);
    assert_eq!(suspects(none, broken_on("own")), [""; 0]);
    let then_fixed = (0..50).map(|index| ("ann", "broken", format!("n{}", 4 + index % 5), 0));
    assert_eq!(suspects(none, broken_on("n3").into_iter().chain(then_fixed).collect()), [""; 0]);
}
