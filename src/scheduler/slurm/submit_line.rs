//! What a row tells of how its job was submitted.

use super::field::Field;
use super::row::Row;
use super::sbatch;
use super::sbatch::GRAMMAR;
use crate::model::{Attempt, CommandLine, Launch};

pub fn options(row: &Row) -> CommandLine {
    row.whole_text(Field::SubmitLine).map(|line| GRAMMAR.recorded(line)).unwrap_or_default()
}

pub fn launch(row: &Row) -> Launch {
    let text = |field| row.whole_text(field).filter(|&text| text != "(null)").map(String::from);
    Launch {
        folder: text(Field::WorkDir),
        command: text(Field::SubmitLine),
        stdout: text(Field::StdOut),
        stderr: text(Field::StdErr),
        ..Launch::default()
    }
}

pub fn apply(row: &Row, attempt: &mut Attempt) {
    if row.text(Field::SubmitLine).is_none() {
        return;
    }
    let options = options(row);
    attempt.request.exclusive |= options.value(&["--exclusive"]) == Some("");
    sbatch::refine(&mut attempt.request, &options);
}
