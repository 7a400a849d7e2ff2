//! Whole screens, as their reader sees them. They are kept in `snapshots/`; read a changed one before accepting it.

use crate::sites::*;
use crate::support::*;
use crate::time_shift::Shift;

macro_rules! screens {
    ($($name:ident: $done:expr;)+) => {$(
        #[test]
        fn $name() {
            assert_screen(stringify!($name), &$done);
        }
    )+};
}

screens! {
    table_demo: jobstats("--demo").done();
    table_coloured: jobstats("--demo -l -n 14 --color always").done();
    table_fitted: jobstats("--demo -n 10 --fit").env("COLUMNS", "80").done();
    table_added_columns: jobstats("--demo -n 8 --columns id,user,wait,nodes,mem_eff,time_eff,gpu_eff,outcome").done();
    table_causes: jobstats("--demo -n 10 --columns id,name,status,cause").done();
    table_empty: jobstats("--demo -l -u nobody").done();
    table_grid_engine: on_fixture("gridengine/accounting", "-a -l -u abc123").done();
    table_slurm: on_fixture("slurm/parsable.txt", "-a -l -u abc123").done();
    table_slurm_endings: on_fixture("cases/slurm-endings.txt", "-l").done();
    table_slurm_pasted: on_fixture("cases/slurm-pasted.txt", "-l").done();
    table_openpbs_log: on_fixture("captures/pbs/accounting", "-a -l -f -u abc123 --name [a-oq-z]*").done();
    table_cluster_scheduler: on_fixture("cases/schedulers/ocs-limits.jsonl", "-l").done();
    table_torque: on_fixture("cases/torque.log", "-l").done();
    table_openpbs: on_fixture("cases/openpbs.log", "-l").done();
}

screens! {
    export_csv: jobstats("--demo -n 6 -i csv").done();
    export_raw: on_fixture("cases/slurm-gpus.txt", "-i tsv --raw").done();
    export_json: jobstats("--demo -n 3 --json").done();
}

screens! {
    job_out_of_memory: jobstats("--demo 3107492").done();
    job_coloured: jobstats("--demo 3107470 --color always").done();
    job_narrow: jobstats("--demo 3107698 --fit").env("COLUMNS", "60").done();
    job_hidden_failure: jobstats("--demo 3107652").done();
    job_at_the_queues_limit: on_fixture("cases/advice/ten-days.txt", "40").env("JOBSTATS_CONFIG", fixture("cases/advice/site.toml")).done();
    job_hang: jobstats("--demo 3107563").done();
    job_refused_memory: jobstats("--demo 3107698").done();
    job_never_launched: jobstats("--demo 3107766").done();
    job_cancelled: jobstats("--demo 3107775").done();
    job_killed_far_from_its_limits: on_fixture("gridengine/accounting", "26").done();
    job_second_attempt: jobstats("--demo 3106437").done();
    job_parallel_tasks: on_fixture("gridengine/accounting", "32").done();
    job_slurm_findings: on_fixture("slurm/findings.txt", "--explain").done();
    job_slurm_endings: on_fixture("cases/slurm-endings.txt", "--explain").done();
    job_slurm_failed_step: on_fixture("slurm/parsable.txt", "12").done();
    job_torque: on_fixture("cases/torque.log", "--explain -f").done();
    job_openpbs_cpu_limit: on_fixture("captures/pbs/finished.json", "71").done();
    job_openpbs_dependency: on_fixture("captures/pbs/accounting", "29").done();
    job_openpbs_output_lost: on_fixture("captures/pbs/finished.json", "30").done();
    job_gpu_peak: on_fixture("cases/schedulers/gpu-peak.txt", "1").done();
    job_json: on_fixture("cases/slurm-ids.txt", "161 --json").done();
}

screens! {
    summary_array: jobstats("--demo 3106935").done();
    summary_array_json: jobstats("--demo 3106935 --json").done();
    summary_slurm_array: on_fixture("slurm/parsable.txt", "19").done();
    summary_openpbs_array: on_fixture("cases/openpbs.log", "313").done();
    summary_groups: jobstats("--demo --summary").done();
    summary_one_group: jobstats("--demo --summary --name call_variants").done();
    summary_users: jobstats("--demo --summary --all-users").done();
    summary_by_host: jobstats("--demo --all-users --by host").done();
    summary_by_month: jobstats("--demo --by month -b 2026-11 -e 2026-11").done();
    summary_raw: jobstats("--demo --all-users --by queue -i csv --raw").done();
    summary_workflow: on_fixture("cases/advice/nextflow.txt", "--summary --quiet").done();
    summary_rerun: jobstats("--demo 3106935 --rerun").done();
    summary_csv: jobstats("--demo --summary -f -i csv").done();
    summary_failed_tasks: jobstats("--demo -j 3106935 --failed-tasks").done();
}

screens! {
    active_demo: jobstats("--demo --active").done();
    active_slurm: busy_slurm("--active");
    active_slurm_json: busy_slurm("--active --json");
    active_slurm_running_job: busy_slurm("51");
    active_slurm_array: busy_slurm("55");
    active_slurm_stuck: stuck_slurm("--active -u abc123");
    active_slurm_end_of_a_chain: stuck_slurm("5");
    active_openpbs_captured: Shift::run(1_798_217_970, |shift| on_text(shift.forward(&read("captures/pbs/active.qstat")), "--active -u abc123").done());
    active_openpbs_arrays: Shift::run(1_798_218_200, |shift| on_text(shift.forward(&read("captures/pbs/active-2.qstat")), "--active -u abc123").done());
    active_grid_engine: busy_grid_engine("--active -u abc123");
    active_grid_engine_blocked_job: busy_grid_engine("41");
    active_grid_engine_array: busy_grid_engine("40");
    active_openpbs: busy_openpbs("--active -u abc123");
    active_openpbs_csv: busy_openpbs("--active -u abc123 -i csv");
}

screens! {
    code_of_any_scheduler: jobstats("--exit-code 137").done();
    code_with_several_readings: jobstats("--exit-code 11").done();
    code_fitted: jobstats("--exit-code 11 --fit").env("COLUMNS", "60").done();
    code_negative: jobstats("--exit-code -11").done();
}
