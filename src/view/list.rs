//! The table of finished jobs, and its exports. Exports are written as the attempts come, so they take no memory
//! however long they are.

use std::io::Write;

use super::columns::Column;
use super::options::Format;
use super::rows::export::{Cells, Export};
use super::rows::fields::Fields;
use super::rows::table::Table;
use super::session::Session;
use super::wording::footnotes::Footnotes;
use crate::error::{Error, Result};
use crate::output::json;
use crate::query::Query;

pub fn show(session: &Session, out: &mut dyn Write) -> Result<()> {
    let options = session.options;
    let query = options.with_default_limit(session.query());
    let columns = Column::choose(options.columns.as_ref(), session.shows_several_users(), options.compact);
    match options.format {
        Format::Text => table(session, &query, columns, out),
        Format::Json => as_json(session, &query, out),
        Format::Delimited(delimiter) => {
            let cells = if options.raw {
                Cells::Raw(Fields::of_finished().compact_if(options.compact))
            } else {
                Cells::Table(columns)
            };
            export(session, &query, Export::new(cells, delimiter, session.render, out))
        }
    }
}

fn table(session: &Session, query: &Query, columns: Vec<Column>, out: &mut dyn Write) -> Result<()> {
    let mut table = Table::new(columns, session.render);
    let mut footnotes = Footnotes::default();
    session.each_attempt(query, |attempt| {
        table.push(&attempt);
        footnotes.add(&attempt);
        Ok(())
    })?;
    session.clear_progress();
    for line in footnotes.lines(session.cx.config, session.render.fit) {
        session.cx.console.explain(line);
    }
    table.write(query, out).map_err(Error::Output)
}

fn as_json(session: &Session, query: &Query, out: &mut dyn Write) -> Result<()> {
    let fields = Fields::of_finished();
    let mut array = json::Array::new(out);
    session.each_attempt(query, |attempt| {
        session.clear_progress();
        array.push(&fields.object(&attempt))
    })?;
    array.finish().map_err(Error::Output)
}

fn export(session: &Session, query: &Query, mut export: Export) -> Result<()> {
    session.each_attempt(query, |attempt| {
        session.clear_progress();
        export.push(&attempt)
    })?;
    export.finish().map_err(Error::Output)
}
