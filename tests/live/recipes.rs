//! The blocks of docs/recipes.md, run as they stand.

use std::fs;

use crate::lab::*;

const FAILS: &str = "python3 -c 'import nope'";

fn recipe(index: usize) -> &'static str {
    let blocks = include_str!("../../docs/recipes.md").split("```sh\n").skip(1);
    let blocks: Vec<_> = blocks.map(|block| block.split_once("```").unwrap().0).collect();
    assert_eq!(blocks.len(), 4);
    blocks[index]
}

/// Makes a `mail` that keeps each message, and returns the folder that they go to.
fn catch_mail(lab: &Lab) -> String {
    let folder = lab.folder.display();
    lab.as_root(&format!(
        "mkdir -pm 777 {folder}/mail; cat >{folder}/tested/mail <<'END'
#!/bin/sh
{{ echo \"mail $*\"; cat; }} >{folder}/mail/.$$ && mv {folder}/mail/.$$ {folder}/mail/$$
END
chmod 755 {folder}/tested/mail"
    ));
    format!("{folder}/mail")
}

/// The first of these files to have a report.
fn report_in(pattern: &str, id: &str) -> String {
    eventually("a report", || {
        let mut texts = glob::glob(pattern).unwrap().flatten().flat_map(fs::read_to_string);
        texts.find(|text| text.contains(&format!("Job {id} (")) && text.contains("What it used"))
    })
}

fn mails_the_report(lab: &Lab) {
    let mailbox = catch_mail(lab);
    let id = lab.submit("", FAILS);
    lab.sh(&format!("job={id}\n{}", recipe(2)));
    assert_says(
        &report_in(&format!("{mailbox}/[0-9]*"), &id),
        &[&format!("mail -s Job {id} {}", lab.user), "no module named nope"],
    );
}

#[test]
fn on_slurm_the_report_ends_the_output_or_is_mailed() {
    let lab = Lab::slurm("xyz789");
    let hog = "python3 -c 'import time; x = b\"x\" * (300 << 20); time.sleep(60)'";
    for (command, verdict) in [("true", "succeeded"), (FAILS, "no module named nope"), (hog, "ran out of memory")] {
        let id = lab.submit("-t 5 --mem=100M", &format!("{}{command}", recipe(0)));
        assert_says(&report_in(&format!("{}/home/xyz789/slurm-{id}.out", lab.folder.display()), &id), &[verdict]);
        assert_says(&lab.sh(&format!("jobstats {id}")), &[verdict]);
    }
    mails_the_report(&lab);
}

#[test]
fn on_grid_engine_the_report_ends_the_output_or_is_mailed() {
    let lab = Lab::gridengine();
    let id = lab.submit(
        "-V -S /bin/bash -N own",
        &format!("PATH={}/tested:$PATH\n{}{FAILS}", lab.folder.display(), recipe(1)),
    );
    assert_says(&report_in(&format!("{}/jobs/own.o{id}", lab.folder.display()), &id), &["no module named nope"]);
    mails_the_report(&lab);
}

#[test]
fn slurms_mail_program_sends_the_report() {
    let lab = Lab::slurm("xyz789");
    let mailbox = catch_mail(&lab);
    let folder = lab.folder.display();
    let program = recipe(3).replace("/usr/local/bin", &format!("{folder}/tested"));
    lab.as_root(&format!("cd {folder}/etc; rm mailprog; cat >mailprog <<'END'\n{program}END\nchmod 755 mailprog"));
    let id = lab.submit("-t 5 --mail-type=BEGIN,END,FAIL --mail-user=xyz789", FAILS);
    assert_says(&report_in(&format!("{mailbox}/[0-9]*"), &id), &["Failed", "xyz789", "no module named nope"]);
}
