//! What a group's leader asks: several users and keys, billing, energy and idle GPUs.

use serde_json::json;

use crate::support::*;

const JOBS: &str = "\
JobID|User|Account|State|Start|End|AllocTRES|TotalCPU|ConsumedEnergyRaw|TRESUsageInTot|NodeList
1|ann|bio|COMPLETED|2026-10-01T00:00:00|2026-10-01T02:00:00|billing=10,cpu=4,mem=8G,gres/gpu=2|06:00:00|7200000||n1
1.batch|||COMPLETED|2026-10-01T00:00:00|2026-10-01T02:00:00|cpu=4|06:00:00|7100000|mem=2G,gres/gpuutil=0|n1
2|ann|bio|TIMEOUT|2026-11-01T00:00:00|2026-11-01T10:00:00|billing=4,cpu=4,mem=8G,gres/gpu=1|40:00:00|0||n2
2.batch|||CANCELLED|2026-11-01T00:00:00|2026-11-01T10:00:00|cpu=4|40:00:00|0|mem=8G,gres/gpuutil=50|n2
3|bob|bio|COMPLETED|2026-11-02T00:00:00|2026-11-02T01:00:00|cpu=2,mem=1G,energy=1800000||||n1
4|cat|chem|FAILED|2026-11-03T00:00:00|2026-11-03T01:00:00|billing=0,cpu=1,mem=1G||18446744073709551614||n1
";

#[test]
fn billing_and_energy_are_shown_only_where_they_were_recorded() {
    let rows = on_text(JOBS, "").rows();
    let figures: Vec<_> = rows.iter().map(|row| json!([row["billing_hours"], row["energy_j"]])).collect();
    assert_eq!(json!(figures), json!([[20.0, 7_200_000], [40.0, null], [null, 1_800_000], [0.0, null]]));
    assert_screen("leader_columns", &on_text(JOBS, "-u ann,bob --quiet --columns id,user,billing,energy").ok());
}

#[test]
fn totals_say_how_many_jobs_they_cover() {
    assert_screen("leader_summary", &on_text(JOBS, "--account bio --by user,month --quiet").ok());
    assert_screen("leader_export", &on_text(JOBS, "--by user,month -i csv --raw --quiet").ok());
    let expected = json!({
        "key": "ann", "keys": { "user": "ann" }, "billing_hours": 60.0, "billing_jobs": 2, "energy_j": 7_200_000,
        "energy_jobs": 1, "idle_gpu_hours": 4.0, "unused_mem_gib_hours": 12.0, "useful_core_hours": 6.0,
        "idle_core_hours": 2.0, "failed_core_hours": 40.0,
    });
    assert_has(&on_text(JOBS, "--by user").rows()[0], expected);
}

#[test]
fn several_users_are_found_in_a_log_too() {
    let users = ["ann", "bob", "cat"];
    let log: String = (0..6)
        .map(|id| Record { id: id + 1, user: users[id as usize % 3], ..RECORD }.line())
        .collect();
    assert_eq!(on_text(log, "-u ann,cat").ids(), "1 3 4 6");
}

#[test]
fn no_node_is_judged_by_failures_alone() {
    let hosts = |filter: &str| jobstats(&format!("--demo --all-users --by host {filter}"));
    assert_has(&hosts("").rows()[0], json!({ "key": "ddy102", "suspect_host": "ddy102" }));
    assert!(hosts("-f").rows().iter().all(|host| host["suspect_host"].is_null()));
    assert_says(&hosts("-f").ok().out, &["(only failures)", "so no node is judged"]);
}

#[test]
fn a_user_who_owns_none_of_the_jobs_is_pointed_out() {
    let notes = |arguments: &str| jobstats(&format!("--demo --json {arguments}")).done().err;
    for view in ["-a", "-n 400", "--by user", "--summary -n 400"] {
        let said = notes(&format!("-u abc123,xzy789,kat {view}"));
        assert_eq!(said, "jobstats: none of these jobs belongs to xzy789 or kat\n", "{view}");
        assert_eq!(notes(&format!("-u abc123,xyz789 {view}")), "", "{view}");
    }
}
