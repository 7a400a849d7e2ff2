//! The command that submitted a job, and the directives of its script: both are lists of the same options.

use compact_str::format_compact;

use crate::text::Text;

/// How a scheduler's submit command is written.
pub struct Grammar {
    pub program: &'static str,
    /// What makes a comment in a script a directive.
    pub marker: &'static str,
    /// How many words follow an option as its values.
    pub values: fn(&str) -> usize,
    /// Whether `-tVALUE` and `--time=VALUE` are understood.
    pub joins_values: bool,
    /// Whether directives count only before the script's first command.
    pub reads_only_the_top: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: Text,
    pub values: Vec<Text>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandLine {
    pub options: Vec<Setting>,
    /// The script, and its arguments.
    pub operands: Vec<Text>,
}

impl Grammar {
    /// A line as schedulers record it: the program first, and no quotes.
    pub fn recorded(&self, line: &str) -> CommandLine {
        self.parse(line.split_whitespace().skip(1))
    }

    pub fn directives(&self, script: &str) -> Vec<Setting> {
        let is_at_the_top =
            |line: &&str| !self.reads_only_the_top || line.trim().is_empty() || line.trim().starts_with('#');
        let lines = script.lines().take_while(is_at_the_top).filter_map(|line| line.strip_prefix(self.marker));
        lines
            .filter_map(shlex::split)
            .flat_map(|words| self.parse(words.iter().map(String::as_str)).options)
            .collect()
    }

    pub fn parse<'a>(&self, words: impl Iterator<Item = &'a str>) -> CommandLine {
        let mut words = words.peekable();
        let mut options = Vec::new();
        while let Some(word) = words.next_if(|word| word.starts_with('-') && word.len() > 1) {
            let (name, joined) = self.split(word).unzip();
            let name = name.unwrap_or(word);
            let following = (self.values)(name).saturating_sub(joined.iter().count());
            let values = joined.into_iter().chain(words.by_ref().take(following));
            options.push(Setting { name: name.into(), values: values.map(Text::new).collect() });
        }
        CommandLine { options, operands: words.map(Text::new).collect() }
    }

    fn split<'a>(&self, word: &'a str) -> Option<(&'a str, &'a str)> {
        if !self.joins_values {
            None
        } else if word.starts_with("--") {
            word.split_once(['='])
        } else {
            word.split_at_checked(2)
                .filter(|(name, value)| !value.is_empty() && (self.values)(name) > 0)
        }
    }
}

impl CommandLine {
    /// The last value given under any of these names: empty for an option that has none.
    pub fn value(&self, names: &[&str]) -> Option<&str> {
        let option = self.options.iter().rfind(|option| names.contains(&option.name.as_str()))?;
        Some(option.values.first().map_or("", Text::as_str))
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.value(names).is_some()
    }

    pub fn remove(&mut self, names: &[&str]) {
        self.options.retain(|option| !names.contains(&option.name.as_str()));
    }

    pub fn add(&mut self, name: &str, value: impl Into<Text>) {
        self.options.push(Setting { name: name.into(), values: vec![value.into()] });
    }

    /// Takes `key=value` out of the lists that follow this option.
    pub fn remove_from_lists(&mut self, name: &str, keys: &[&str]) {
        for option in self.options.iter_mut().filter(|option| option.name == name) {
            for list in &mut option.values {
                let is_kept = |entry: &&str| !keys.contains(&entry.split(['=']).next().unwrap_or_default());
                *list = list.split([',']).filter(is_kept).collect::<Vec<_>>().join(",").into();
            }
        }
        self.options
            .retain(|option| option.name != name || option.values.iter().any(|list| !list.is_empty()));
    }

    /// As they are to be typed, less any quoting.
    pub fn words(&self) -> Vec<Text> {
        let of_option = |Setting { name, values }: &Setting| match &values[..] {
            [value] if name.starts_with("--") => vec![format_compact!("{name}={value}")],
            _ => [name].into_iter().chain(values).cloned().collect(),
        };
        self.options.iter().flat_map(of_option).chain(self.operands.iter().cloned()).collect()
    }
}
