//! `--sort`.

use std::cmp::Ordering;

use crate::model::JobId;

#[derive(Debug)]
pub struct Sort {
    pub column: String,
    pub is_reversed: bool,
}

/// What a cell is sorted by.
#[derive(PartialEq, PartialOrd)]
pub enum Order {
    Number(f64),
    Id(JobId),
    Text(String),
}

impl Sort {
    /// `eff`, or `-eff` for the largest first.
    pub fn parse(text: &str) -> Self {
        Self {
            column: text.trim_start_matches(['-', '+']).into(),
            is_reversed: text.starts_with('-'),
        }
    }

    /// Rows with no value come last, in either direction.
    pub fn apply<T>(&self, rows: &mut [T], value: impl Fn(&T) -> Option<Order>) {
        rows.sort_by(|one, other| match (value(one), value(other)) {
            (Some(one), Some(other)) => {
                let order = one.partial_cmp(&other).unwrap_or(Ordering::Equal);
                if self.is_reversed { order.reverse() } else { order }
            }
            (one, other) => one.is_none().cmp(&other.is_none()),
        });
    }
}

/// Whether two names of a column are the same, in any case and with any punctuation.
pub fn is_same_name(one: &str, other: &str) -> bool {
    let plain = |text: &str| {
        text.to_lowercase()
            .replace("memory", "mem")
            .replace("efficiency", "eff")
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    plain(one) == plain(other)
}
