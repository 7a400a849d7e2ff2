//! What a row tells of how its job was submitted.

use super::field::Field;
use super::options::GRAMMAR;
use super::row::Row;
use super::sbatch;
use crate::model::{Attempt, Clues, CommandLine, Launch, RecordedLine};

pub fn options(row: &Row) -> CommandLine {
    let Some(line) = row.whole_text(Field::SubmitLine) else { return CommandLine::default() };
    let clues = Clues { job_name: row.whole_text(Field::JobName), kept_script: None };
    RecordedLine::without_quotes(line).parse(&GRAMMAR, clues)
}

pub fn launch(row: &Row) -> Launch {
    let text = |field| row.whole_text(field).filter(|&text| text != "(null)").map(String::from);
    Launch {
        folder: text(Field::WorkDir),
        command: text(Field::SubmitLine).map(RecordedLine::without_quotes),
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
    attempt.request.exclusive |= options.value("--exclusive") == Some("");
    sbatch::refine(&mut attempt.request, &options);
}
