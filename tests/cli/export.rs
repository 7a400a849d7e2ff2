use serde_json::json;

use crate::support::*;

#[test]
fn delimited_output_has_the_cells_of_the_table() {
    let csv = "JOB ID [TASK],NAME,ENDED,TIME REQ,DURATION,MEM R,MEM U,CORES,GPU,QUEUE,HOST,STATUS,EFF\n\
               222226,runscript,18/11/21 17:59:43,240:00:00,240:00:01,EXCL,0.09G,P 384,-,all.q,ddy74,137,99%\n";
    for (format, delimiter) in [("csv", ","), ("tsv", "\t"), ("ssv", ";")] {
        let done = on_fixture("legacy/accounting", "-l -j 222226 --color always -i").arg(format).ok();
        assert_eq!((done.out, done.err), (csv.replace(',', delimiter), String::new()));
    }
}

#[test]
fn names_are_whole_quoted_and_never_formulas() {
    let names = ["a_name_longer_than_ten", "a,\"b\"", "=1+1", "+1", "-1", "@x", "\tx", "-"];
    let records: String = (1..).zip(names).map(|(id, name)| Record { id, name, ..RECORD }.line()).collect();
    assert_eq!(
        on_text(&records, "-i csv --columns name").ok().out,
        "NAME\na_name_longer_than_ten\n\"a,\"\"b\"\"\"\n'=1+1\n'+1\n'-1\n'@x\n'\tx\n'-\n"
    );
    for view in ["-i csv --raw", "-i csv --summary"] {
        assert_says(&on_text(&records, view).ok().out, &[",'=1+1,"]);
    }
    assert_says(&on_fixture("cases/torque.log", "-i csv").ok().out, &[",-11,"]);
}

#[test]
fn raw_output_is_plain_numbers_and_dates() {
    assert_eq!(
        on_fixture("legacy/accounting", "-j 222224.1 -i csv --raw")
            .env("TZ", "Europe/London")
            .ok()
            .out,
        "id,task,name,user,submitted,started,ended,time_requested_s,duration_s,cpu_s,mem_requested_bytes,mem_used_bytes,cores,nodes,gpus,\
         exclusive,queue,host,outcome,exit_status,cpu_efficiency,gpu_efficiency,warnings,gpu_efficiency_is_peak,account,work,billing_hours,energy_j\n\
         222224,1,trim_job_1,abc123,2021-10-28 11:53:56,2021-10-28 14:27:58,2021-11-03 15:46:09,432000,4691,7224.14,64424509440,8622146560,2,1,0,\
         false,all.q,smf2,success,0,0.77,,,,,,,\n"
    );
    assert!(!jobstats("--demo -l -i csv --raw").ok().out.contains("submitted"));
}

#[test]
fn json_has_one_object_a_line_and_null_for_unknown() {
    let done = on_fixture("cases/gridengine-endings.accounting", "-j 204 --json")
        .env("TZ", "America/St_Johns")
        .ok();
    assert_eq!(done.out.lines().count(), 3);
    assert_eq!(
        done.rows(),
        [json!({
            "id": "204", "task": null, "name": "align", "user": "abc123", "submitted": "2025-03-05T14:30:52-03:30", "started": null, "ended": null,
            "time_requested_s": 3600, "duration_s": null, "cpu_s": null, "mem_requested_bytes": 4 * GIB, "mem_used_bytes": null, "cores": 1,
            "nodes": 1, "gpus": 0, "exclusive": false, "queue": "all.q", "host": "ddy1", "outcome": "launch_failure", "exit_status": null,
            "cpu_efficiency": null, "gpu_efficiency": null, "warnings": [], "gpu_efficiency_is_peak": null, "account": null, "work": null, "billing_hours": null, "energy_j": null,
        })]
    );
    assert_eq!(jobstats("--demo -u nobody --json").ok().out, "[]\n");
}
