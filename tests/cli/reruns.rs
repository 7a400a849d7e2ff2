//! `--rerun`, with its output run by a shell whose submit commands only say what they were given.

use std::process::Command;

use crate::sites::on;
use crate::support::*;

const HEADER: &str = "JobID|User|JobName|State|ExitCode|Submit|Start|End|ElapsedRaw|Timelimit|NNodes|AllocCPUS|ReqMem|TotalCPU|WorkDir|SubmitLine\n";

/// Each of `jobs` is an id and a state.
fn site(name: &str, command: &str, jobs: &[(String, &str)]) -> Folder {
    let site = Folder::new();
    let work = site.write("it's $work/job.sh", "#!/bin/sh\n#SBATCH --mem-per-cpu=1G\n");
    let row = |(id, state): &(String, &str)| {
        let (state, cpu) = if *state == "hung" { ("TIMEOUT", "00:01.000") } else { (*state, "01:00:00") };
        let submitted = START + id.split('_').next().unwrap().parse::<u64>().unwrap();
        format!(
            "{id}|abc123|{name}|{state}|1:0|{submitted}|{submitted}|{submitted}|3600|01:00:00|1|2|2G|{cpu}|{}|{command}\n",
            work.parent().unwrap().display()
        )
    };
    site.write("rows", HEADER.to_owned() + &jobs.iter().map(row).collect::<String>());
    site.script("sacct", &read("scripted/sacct.sh"));
    site
}

fn array(number: u32, states: &[&'static str]) -> Vec<(String, &'static str)> {
    (1..).zip(states).map(|(task, &state)| (format!("{number}_{task}"), state)).collect()
}

/// A line for each submission: its folder's name, and its arguments.
fn submitted(script: &str) -> String {
    let stand_ins = r#"sbatch() { printf '%s' "${PWD##*/}"; printf ' <%s>' "$@"; echo; }; qsub() { sbatch "$@"; }"#;
    let done = Command::new("/bin/sh")
        .env_clear()
        .arg("-c")
        .arg(format!("{stand_ins}\n{script}"))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&done.stderr), "", "{script}");
    String::from_utf8(done.stdout).unwrap()
}

#[test]
fn each_kind_of_failure_gets_its_own_command_or_a_comment() {
    let tasks = array(9, &["COMPLETED", "OUT_OF_MEMORY", "TIMEOUT", "FAILED", "FAILED", "hung", "OUT_OF_MEMORY"]);
    let site = site("job.sh", "sbatch -a 1-7%2 -t 60 -d afterok:3 -A lab job.sh in.txt", &tasks);
    site.write("it's $work/slurm-9_5.out", "ModuleNotFoundError: No module named 'scipy'\n");
    let mut done = on(&site, "9 --rerun").ok();
    assert_eq!(submitted(&done.out).lines().count(), 3);
    done.out = done.out.replace(site.path().to_str().unwrap(), "");
    assert_screen("rerun_slurm", &done);
}

#[test]
fn every_word_arrives_as_it_was() {
    let name = "a $(b) `c`; 'd' \x1b[1m<newline>e";
    let site = site(name, &format!("sbatch -J {name} job.sh *;x"), &[("9".into(), "FAILED")]);
    let script = on(&site, "9 --rerun").ok().out;
    assert!(!script.contains('\x1b'));
    assert_eq!(submitted(&script), "it's $work <-J> <a $(b) `c`; 'd' \x1b[1m\ne> <job.sh> <*;x>\n");
}

#[test]
fn a_command_line_that_cannot_be_rebuilt_is_an_error_until_the_script_is_named() {
    for (command, cause, options) in [
        ("sbatch -p big --wrap ./fit -n 2", "does not name the job's script", "<-p> <big>"),
        ("sbatch --comment two words job.sh", "words, which is not there", "<--time=01:00:00>"),
        ("sbatch job.sh a  b", "cannot be rebuilt exactly", "<--time=01:00:00>"),
        ("sbatch job.sh my data.txt", "cannot be rebuilt exactly", "<--time=01:00:00>"),
        ("rm -rf job.sh", "does not name the job's script", "<--time=01:00:00>"),
    ] {
        let site = site("fit", command, &[("9".into(), "FAILED")]);
        site.write("it's $work/my data.txt", "");
        assert_says(&on(&site, "9 --rerun").fails(1), &[cause, "--script PATH"]);
        assert_eq!(
            submitted(&on(&site, "9 --rerun --script /new.sh").ok().out),
            format!("it's $work {options} </new.sh>\n")
        );
    }
}

#[test]
fn a_long_list_is_split_and_loses_no_task() {
    let states: Vec<_> = (0..4000).map(|task| if task % 2 == 0 { "FAILED" } else { "COMPLETED" }).collect();
    let site = site("fit", "sbatch job.sh", &array(9, &states));
    let list = on(&site, "9 --failed-tasks").ok();
    assert_says(&list.err, &["4096 characters"]);
    let commands = submitted(&on(&site, "9 --rerun").ok().out);
    let pieces: Vec<_> = commands.lines().map(|line| line.split(['=', '>']).nth(1).unwrap()).collect();
    assert!(pieces.len() == 3 && pieces.iter().all(|piece| piece.len() <= 4096));
    assert_eq!(pieces.join(","), list.out.trim());
}

#[test]
fn several_arrays_are_one_sweep() {
    let runs = [
        array(17, &["FAILED", "OUT_OF_MEMORY", "COMPLETED", "FAILED"]),
        array(60, &["COMPLETED", "FAILED"]),
        vec![("75_2".into(), "COMPLETED"), ("75_4".into(), "COMPLETED")],
    ];
    let site = site("fit", "sbatch job.sh", &runs.concat());
    let failed = |ids: &str| on(&site, &format!("{ids} --failed-tasks")).ok().out;
    assert_eq!(["17", "60 17", "17 60 75"].map(failed), ["1-2,4\n", "2,4\n", "none\n"]);
    assert_eq!(
        submitted(&on(&site, "17 60 --rerun").ok().out),
        "it's $work <--array=4> <job.sh>\nit's $work <--array=2> <job.sh>\n"
    );
    assert_eq!(submitted(&on(&site, "17 60 75 --rerun").ok().out), "");
    assert_says(&on(&site, "17 99 --rerun").fails(1), &["no such job: 99"]);
}

#[test]
fn grid_engine_and_pbs_have_their_own_options() {
    let killed = Record {
        task: 4,
        failed: 46,
        status: 137,
        slots: 2,
        environment: "smp",
        requests: "h_rt=3600,h_vmem=4G -pe smp 2",
        ..RECORD
    };
    assert_eq!(
        submitted(&on_text(killed.line(), "1 --rerun --script /tmp/job.sh").ok().out),
        "tmp <-cwd> <-l> <h_rt=3600> <-pe> <smp> <2> <-l> <h_vmem=8G> <-t> <4> </tmp/job.sh>\n"
    );
    let pbs = "Job Id: 7[3].head\n job_state = X\n exec_host = n1/0\n Exit_status = -27\n Resource_List.mem = 1gb\n Resource_List.select = 1:ncpus=2:mem=1gb\n \
               Variable_List = PBS_O_WORKDIR=/tmp,A=b\n Submit_arguments = -J 1-9 -l mem=1gb,walltime=1:00:00 -W depend=afterok:3 job.sh\n";
    assert_eq!(
        submitted(&on_text(pbs, "7 --rerun").ok().out),
        "tmp <-l> <walltime=1:00:00> <-l> <select=1:ncpus=2:mem=2gb> <-J> <3-4:2> <job.sh>\n"
    );
}
