//! What the output depends on besides the jobs.

use super::options::{ColorChoice, Options};
use crate::clock::Timestamp;
use crate::config::Config;
use crate::environment::Environment;
use crate::output::page;
use crate::output::page::Page;
use crate::output::style::Palette;

const USUAL_WIDTH: usize = 80;

#[derive(Clone, Copy)]
pub struct RenderOptions<'a> {
    pub config: &'a Config,
    pub palette: Palette,
    pub stderr_palette: Palette,
    pub now: Timestamp,
    /// The width that the table of jobs must fit.
    pub fit: Option<usize>,
    /// The width that all else must fit: that of a terminal, even without `--fit`.
    pub width: Option<usize>,
    pub stderr_width: Option<usize>,
    /// Names are never cut.
    pub is_wide: bool,
}

impl<'a> RenderOptions<'a> {
    pub fn new(options: &Options, config: &'a Config, environment: &Environment) -> Self {
        let width_if =
            |is_fitted: bool| (is_fitted || options.fit).then(|| environment.terminal_width().unwrap_or(USUAL_WIDTH));
        let palette = |is_terminal| Palette { has_color: has_color(options.color, is_terminal, environment) };
        Self {
            config,
            palette: palette(environment.stdout_is_terminal),
            stderr_palette: palette(environment.stderr_is_terminal),
            now: environment.now,
            fit: width_if(config.fit && environment.stdout_is_terminal),
            width: width_if(environment.stdout_is_terminal),
            stderr_width: width_if(environment.stderr_is_terminal),
            is_wide: options.wide,
        }
    }

    pub fn report_width(self) -> usize {
        self.width.map_or(page::WIDTH, |width| width.min(page::WIDTH))
    }

    pub fn page(self) -> Page {
        Page::new(self.palette, self.report_width())
    }
}

fn has_color(choice: ColorChoice, is_terminal: bool, environment: &Environment) -> bool {
    let is_forced = environment.variable("CLICOLOR_FORCE").is_some_and(|value| value != "0");
    match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto if environment.variable("NO_COLOR").is_some() => false,
        ColorChoice::Auto => is_terminal || is_forced,
    }
}
