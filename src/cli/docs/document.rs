//! Each text that jobstats prints about itself.

use super::{completions, help, man, sample};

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
            Self::Config => sample::text(),
        }
    }
}
