//! Finding the configuration files and laying one over the other.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::Config;
use crate::console::Console;
use crate::error::{Error, Result};
use crate::sys::variable;

const LARGEST_FILE: u64 = 1 << 20;

pub fn load(console: &Console) -> Result<Config> {
    let named = variable("JOBSTATS_CONFIG").map(PathBuf::from);
    let mut settings = Table::new();
    for path in named.clone().map_or_else(usual_files, |path| vec![path]) {
        let text = match read(&path) {
            Ok(text) => text,
            Err(_) if named.is_none() && is_absent(&path) => continue,
            Err(error) => {
                return Err(Error::Usage(format!("cannot read the configuration {}: {error}", path.display())));
            }
        };
        console.trace(format_args!("configuration from {}", path.display()));
        overlay(&mut settings, parse(&path, &text)?);
    }
    settings.try_into().map_err(|error| Error::Usage(format!("configuration: {error}")))
}

fn usual_files() -> Vec<PathBuf> {
    let personal =
        variable("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(Path::new(&variable("HOME")?).join(".config")));
    [Some("/etc/jobstats.toml".into()), personal.map(|folder| folder.join("jobstats/config.toml"))]
        .into_iter()
        .flatten()
        .collect()
}

/// After `su`, HOME can be a folder that is closed to us: there is no file of ours in it.
fn is_absent(path: &Path) -> bool {
    path.metadata().is_err_and(|error| {
        matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied)
    })
}

fn read(path: &Path) -> io::Result<String> {
    let text = io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(File::open(path)?).take(LARGEST_FILE + 1))?;
    if text.len() as u64 > LARGEST_FILE { Err(io::Error::other("it is over 1 MiB")) } else { Ok(text) }
}

/// Each file is checked by itself, while a fault can still be tied to its line.
fn parse(path: &Path, text: &str) -> Result<Table> {
    toml::from_str::<Config>(text).and_then(|_| text.parse()).map_err(|error| {
        let before = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(before).filter(|&byte| byte == b'\n').count();
        let (path, cause) = (path.display(), error.message());
        Error::Usage(format!("{path}, line {line}: {cause}; `jobstats --generate config` shows every setting"))
    })
}

fn overlay(base: &mut Table, top: Table) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(below)), Value::Table(above)) => overlay(below, above),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
