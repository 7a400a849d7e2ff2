//! A report's pointer to `--rerun`.

use super::script::{self, Values};
use crate::analysis::failures::Failure;
use crate::analysis::suspect::Suspect;
use crate::diagnosis::{Access, Effort, Trust};
use crate::output::report::{Block, Section};
use crate::query::Query;
use crate::rerun::{self, remedy};
use crate::selector::{Ids, Selector};
use crate::text::shell_word;
use crate::view::Format;
use crate::view::session::Session;

/// `None` where no command could rerun them.
pub fn offer(id: &str, failures: &[&Failure], suspect: Option<&Suspect>, session: &Session) -> Option<Section> {
    let attempt = &failures.first()?.first;
    if attempt.is_interactive() || attempt.workflow_step().is_some() {
        return None;
    }
    let trust = Access::new(&session.source, session.cx).trust(attempt);
    let option = match &session.options.given.script {
        Some(path) => format!(" --script {}", shell_word(&path.to_string_lossy())),
        None if rerun::needs_script_named(attempt, trust) => " --script YOUR_SCRIPT".into(),
        None => String::new(),
    };
    let command = session.command(format_args!("{id} --rerun{option}"));
    let ready = failures.iter().filter(|failure| remedy(failure, suspect).1.is_none()).count();
    let (heading, line) = match ready {
        0 => ("Once that is fixed, this prints the command to resubmit", command),
        _ if trust != Trust::Own => ("This prints the commands with which its owner can rerun it", command),
        _ if ready < failures.len() => {
            ("To rerun those that need no fix (without | sh, it prints the commands)", command + " | sh")
        }
        _ => ("To rerun (without | sh, it prints the commands)", command + " | sh"),
    };
    let mut blocks = vec![Block::Directives(vec![format!("  {line}")])];
    if session.options.format == Format::Html {
        blocks.extend(commands(id, session).map(Block::Code));
    }
    Some(Section::new(heading, blocks))
}

fn commands(id: &str, session: &Session) -> Option<Vec<String>> {
    let query = Query {
        ids: Ids::new(Selector::parse(id)),
        cluster: session.cx.query.cluster.clone(),
        ..Query::default()
    };
    let plan = rerun::plan(session.investigation(Effort::Rerun, &query)).ok()?;
    Some(script::lines(&plan, Values::Hidden, session.cx.config))
}
