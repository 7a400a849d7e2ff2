//! Writing reports, each in the form that was asked for.

use std::io;
use std::io::Write;

use super::options::Format;
use super::render::RenderOptions;
use super::session::Session;
use crate::output::html;
use crate::output::json;
use crate::output::report::Section;

pub enum Report {
    Sections(Vec<Section>),
    Object(serde_json::Value),
}

pub fn write(reports: impl Iterator<Item = Report>, session: &Session, out: &mut dyn Write) -> io::Result<()> {
    write_as(reports, session.options.format, session.render, out)
}

pub fn write_as(
    reports: impl Iterator<Item = Report>,
    format: Format,
    render: RenderOptions,
    out: &mut dyn Write,
) -> io::Result<()> {
    if format == Format::Json {
        return json::Array::write_all(out, reports.filter_map(Report::into_object));
    }
    if format == Format::Html {
        return html::write(&Vec::from_iter(reports.filter_map(Report::into_sections)), render.now, out);
    }
    for (index, sections) in reports.filter_map(Report::into_sections).enumerate() {
        if index > 0 {
            writeln!(out, "\n{}", "-".repeat(render.report_width()))?;
        }
        render.page().with_sections(&sections).write(out)?;
    }
    Ok(())
}

impl Report {
    fn into_object(self) -> Option<serde_json::Value> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    fn into_sections(self) -> Option<Vec<Section>> {
        if let Self::Sections(sections) = self { Some(sections) } else { None }
    }
}
