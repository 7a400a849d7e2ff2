//! The accounting file, in either of its forms, and its rotated predecessors.

use std::path::{Path, PathBuf};

use super::colon;
use super::jsonl;
use super::parallel::ParallelTasks;
use super::settings::Settings;
use crate::input::Context;
use crate::input::log::series::{self, Age};
use crate::input::log::{Entry, Fragments, LogFormat, Misread};

pub const CLASSIC: &str = "accounting";
const JSON_LINES: &str = "accounting.jsonl";

#[derive(Default)]
pub struct Log {
    pub settings: Settings,
}

impl LogFormat for Log {
    fn parse(&self, record: &str, is_ended: bool, cx: Context) -> Result<Entry, Misread> {
        if record.starts_with('{') {
            jsonl::parse(record, &self.settings, cx)
        } else {
            colon::parse(record, is_ended, &self.settings, cx)
        }
    }

    fn marks(&self) -> &'static [&'static str] {
        &[":sge:", "{\"job_n"]
    }

    fn is_banner(&self, line: &str) -> bool {
        line.starts_with("# Version: ")
    }

    fn age(&self, path: &Path) -> Option<Age> {
        let name = path.file_name()?.to_str()?;
        let is_json = name.starts_with(JSON_LINES);
        let mut age = Age::of_suffix(name.strip_prefix(if is_json { JSON_LINES } else { CLASSIC })?)?;
        // A cell has both forms after a change of setting, which can go either way.
        let modified = |name| path.with_file_name(name).metadata().ok()?.modified().ok();
        let json_is_older = modified(JSON_LINES) < modified(CLASSIC);
        age.is_superseded = is_json == json_is_older;
        Some(age)
    }

    fn fragments<'a>(&self, _: Context<'a>) -> Box<dyn Fragments + 'a> {
        Box::new(ParallelTasks::default())
    }
}

impl Log {
    /// A log of any name with its rotated predecessors, newest first. Just after a rotation there are only those.
    pub fn rotations_of(&self, log: &Path) -> Vec<PathBuf> {
        let folder = log.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let files = series::files_in(folder).unwrap_or_default();
        let name = log.file_name().unwrap_or_default().to_string_lossy();
        if name == CLASSIC || name == JSON_LINES {
            return series::newest_first(files, |path| self.age(path));
        }
        series::newest_first(files, |path| {
            let suffix = path.file_name()?.to_str()?.strip_prefix(&*name)?;
            // `jobs2` is another log, not a rotation of `jobs`.
            if suffix.starts_with(char::is_numeric) { None } else { Age::of_suffix(suffix) }
        })
    }
}
