//! What the output depends on besides the jobs.

use super::options::{ColorChoice, Options};
use crate::clock::Timestamp;
use crate::config::Config;
use crate::environment::Environment;
use crate::output::style::Palette;

const USUAL_WIDTH: usize = 80;

#[derive(Clone, Copy)]
pub struct RenderOptions<'a> {
    pub config: &'a Config,
    pub palette: Palette,
    pub now: Timestamp,
    /// The width that tables must fit.
    pub fit: Option<usize>,
}

impl<'a> RenderOptions<'a> {
    pub fn new(options: &Options, config: &'a Config, environment: &Environment) -> Self {
        let is_fitted = options.fit || (config.fit && environment.stdout_is_terminal);
        Self {
            config,
            palette: Palette { has_color: has_color(options.color, environment) },
            now: environment.now,
            fit: is_fitted.then(|| environment.terminal_width().unwrap_or(USUAL_WIDTH)),
        }
    }
}

fn has_color(choice: ColorChoice, environment: &Environment) -> bool {
    let is_forced = environment.variable("CLICOLOR_FORCE").is_some_and(|value| value != "0");
    match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto if environment.variable("NO_COLOR").is_some() => false,
        ColorChoice::Auto => environment.stdout_is_terminal || is_forced,
    }
}
