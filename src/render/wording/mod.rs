//! The words: what endings and reasons mean, and what to do about them, in each scheduler's terms.

pub mod catalogue;
mod codes;
pub mod directives;
pub mod endings;
pub mod footnotes;
pub mod verdict;
pub mod waiting;

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().map_or(String::new(), |first| first.to_uppercase().chain(characters).collect())
}
