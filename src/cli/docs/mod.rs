//! Help, the man page and the completion scripts.

mod completions;
mod help;
mod install;
mod man;

pub use install::install;

#[derive(Clone, Copy, Debug)]
pub enum Document {
    Usage,
    Help,
    Version,
    Man,
    Bash,
    Zsh,
    Fish,
    Config,
}

impl Document {
    pub fn named(kind: &str) -> Option<Self> {
        match kind {
            "man" => Some(Self::Man),
            "bash" => Some(Self::Bash),
            "zsh" => Some(Self::Zsh),
            "fish" => Some(Self::Fish),
            "config" => Some(Self::Config),
            _ => None,
        }
    }

    pub fn text(self) -> String {
        match self {
            Self::Usage => help::usage(),
            Self::Help => help::full(),
            Self::Version => format!("jobstats {}\n", env!("CARGO_PKG_VERSION")),
            Self::Man => man::page(),
            Self::Bash => completions::bash(),
            Self::Zsh => completions::zsh(),
            Self::Fish => completions::fish(),
            Self::Config => crate::config::SAMPLE.into(),
        }
    }
}
