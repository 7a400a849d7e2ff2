use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::support::*;

fn advice(text: impl AsRef<[u8]>) -> Value {
    on_text(text, "--summary").rows()[0]["advice"].clone()
}

#[test]
fn advice_fits_nearly_all_new_tasks_without_asking_for_much_more_than_was_seen() {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]);
    for (count, skew) in [(200, 0.3), (200, 0.6), (500, 1.0), (1000, 0.5), (1000, 0.9), (5000, 0.7)] {
        // Lognormal, from a sum of uniform draws.
        let mut skewed = |median: u64| {
            (median as f64
                * (((0..12).map(|_| rng.next_u32() as f64 / u32::MAX as f64).sum::<f64>() - 6.0) * skew).exp())
                as u64
        };
        let tasks: Vec<_> = (0..count + 5000).map(|_| (skewed(1200), skewed(GIB))).collect();
        let (past, new) = tasks.split_at(count);
        let record = |(task, &(wall, memory))| {
            Record { task, wall, cpu: wall, memory, requests: "h_rt=864000,h_vmem=512G", ..RECORD }.line()
        };
        let advice = advice((1..).zip(past).map(record).collect::<String>());
        let (time, memory) = (advice["time_s"].as_u64().unwrap(), advice["mem_bytes"].as_u64().unwrap());
        let fitting = new.iter().filter(|task| task.0 <= time && task.1 <= memory).count();
        assert!(fitting * 100 >= new.len() * 99, "{fitting} of {} fit, from {count} at {skew}", new.len());
        assert!(
            past.iter().any(|task| task.0 * 3 >= time * 2) && past.iter().any(|task| task.1 * 3 >= memory * 2),
            "{advice}"
        );
    }
}

#[test]
fn a_kill_doubles_the_larger_of_limit_and_peak_however_short() {
    let killed = Record { failed: 37, status: 137, wall: 2, slots: 2, environment: "smp", ..RECORD };
    assert_has(
        &advice(Record { memory: 10 * GIB, ..killed }.line()),
        json!({ "mem_bytes": 20 * GIB, "time_s": 3600, "directives": ["#$ -l h_vmem=10G"] }),
    );
    assert_has(&advice(Record { failed: 46, memory: GIB, ..killed }.line()), json!({ "mem_bytes": 16 * GIB }));
    assert_has(&advice(Record { wall: 3600, ..killed }.line()), json!({ "directives": ["#$ -l h_rt=02:00:00"] }));
}

#[test]
fn an_array_gets_the_usual_request_and_a_larger_one_for_the_killed() {
    let group = &jobstats("--demo 3106935").rows()[0];
    assert_has(&group["advice"], json!({ "directives": ["#$ -l h_rt=01:40:00", "#$ -l h_vmem=1700M"], "cores": 4 }));
    assert_has(&group["failures"][1]["advice"], json!({ "directives": ["#$ -l h_vmem=9G"] }));
    assert_says(group["advice"]["caveats"][1].as_str().unwrap(), &["address space"]);
}

#[test]
fn it_stays_quiet_when_there_is_little_to_gain_or_to_go_on() {
    let oversized = Record { requests: "h_rt=86400,h_vmem=64G", ..RECORD };
    assert!(advice(oversized.line()).is_object());
    let small = Record { wall: 100, cpu: 90, memory: GIB / 20, requests: "h_rt=600,h_vmem=500M", ..RECORD };
    for record in [
        RECORD,
        small,
        Record { wall: 59, cpu: 50, ..oversized },
        Record { status: 1, ..oversized },
        Record { cpu: 40_000, ..oversized },
    ] {
        assert_eq!(advice(record.line()), Value::Null);
    }
}

#[test]
fn a_request_that_was_nearly_passed_is_raised() {
    assert_has(&advice(Record { wall: 3500, ..RECORD }.line()), json!({ "directives": ["#$ -l h_rt=01:30:00"] }));
}

#[test]
fn memory_is_sized_from_what_the_limit_is_enforced_on() {
    let with_vmem = |requests| {
        Record { memory: GIB, requests, ..RECORD }
            .line()
            .replace(&format!(":{GIB}:0:0"), &format!(":{}:0:0", 10 * GIB))
    };
    assert_has(&advice(with_vmem("h_vmem=64G")), json!({ "directives": ["#$ -l h_vmem=13G"] }));
    assert_has(&advice(with_vmem("m_mem_free=64G")), json!({ "directives": ["#$ -l m_mem_free=1400M"] }));
    let steps = |second_start| {
        let rows = format!(
            "1|COMPLETED|64G|{START}|{end}||\n1.0|COMPLETED||{START}|{}|5G|1\n1.1|COMPLETED||{second_start}|{end}|5G|1\n",
            START + 600,
            end = START + 1200
        );
        advice(format!("JobID|State|ReqMem|Start|End|MaxRSS|NTasks\n{rows}"))
    };
    assert_has(&steps(START + 599), json!({ "directives": ["#SBATCH --mem=13G"] }));
    assert_has(&steps(START + 600), json!({ "directives": ["#SBATCH --mem=6656M"] }));
}

#[test]
fn the_lines_are_in_each_schedulers_own_syntax() {
    let slurm = |request: &str| {
        advice(format!("JobID|State|Elapsed|ReqMem|NNodes|AllocCPUS\n1|OUT_OF_MEMORY|00:00:05|{request}\n"))
    };
    assert_has(&slurm("8G|2|8"), json!({ "directives": ["#SBATCH --mem=8G"], "mem_bytes": 16 * GIB }));
    assert_has(&slurm("1Gc|2|8"), json!({ "directives": ["#SBATCH --mem-per-cpu=2G"] }));
    assert_has(&advice(read("pbs/torque.qstat")), json!({ "directives": ["#PBS -l walltime=02:15:00"] }));
    assert_has(
        &advice(read("pbs/torque.qstat").replace("-11", "-10")),
        json!({ "directives": ["#PBS -l pmem=4gb"] }),
    );
    let killed = read("cases/openpbs.qstat")
        .replace("Exit_status = 0", "Exit_status = -27")
        .replace("1:ncpus=4:mem=8gb", "2:ncpus=2:mem=4gb:model=x");
    assert_has(&advice(killed), json!({ "directives": ["#PBS -l select=2:ncpus=2:model=x:mem=8gb"] }));
}

#[test]
fn fewer_slots_keep_the_memory_and_a_gpu_job_keeps_its_cores() {
    let serial = Record { slots: 8, environment: "smp", requests: "h_rt=3600,h_vmem=512M", ..RECORD };
    assert_has(&advice(serial.line()), json!({ "cores": 1, "directives": ["#$ -l h_vmem=4G", "#$ -pe smp 1"] }));
    assert_eq!(advice(Record { requests: "gpu=1,h_rt=3600,h_vmem=512M", ..serial }.line()), Value::Null);
}

#[test]
fn the_quick_tasks_that_finish_first_cut_nothing_for_the_rest() {
    let array = |others: &str, count| {
        let rows: String = (2..2 + count).map(|task| format!("9_{task}|{others}|09:00:00|24:00:00\n")).collect();
        advice(format!("JobID|State|Elapsed|Timelimit\n9_1|COMPLETED|00:05:00|24:00:00\n{rows}"))
    };
    for others in ["RUNNING", "FAILED"] {
        assert_eq!(array(others, 8), Value::Null);
        assert_has(&array(others, 1), json!({ "directives": ["#SBATCH --time=13:30:00"] }));
    }
}

#[test]
fn memory_worked_out_from_one_task_is_only_a_bound() {
    let report = |state: &str, step: &str| {
        let text = format!(
            "JobID|State|ExitCode|Elapsed|NCPUS|ReqMem|MaxRSS|NTasks\n5|{state}|01:00:00|32|64G||\n5.0|{state}|01:00:00|32||{step}\n"
        );
        on_text(text, "5").ok().out
    };
    let (at_least, at_most) = (report("COMPLETED|0:0", "1G|"), report("COMPLETED|0:0", "20G|32"));
    assert_says(&at_least, &["only one task's"]);
    assert_says(&at_most, &["upper bound"]);
    assert!(![at_least, at_most, report("FAILED|0:11", "4G|32")].concat().contains("#SBATCH"));
    let without_cores = advice("JobID|State|ReqMem|MaxRSS\n5|OUT_OF_MEMORY|4Gc|\n5.batch|OUT_OF_MEMORY||50G\n");
    assert_has(&without_cores, json!({ "directives": ["#SBATCH --mem=100G"] }));
}

#[test]
fn of_several_memory_kills_the_largest_counts() {
    let text = "JobID|JobName|State|Timelimit|ReqMem\n1|a|OUT_OF_MEMORY|10:00:00|4G\n2|a|OUT_OF_MEMORY|02:00:00|64G\n";
    assert_has(&advice(text), json!({ "mem_bytes": 128 * GIB }));
}
