//! The lines of a script that are only text, such as another script that it writes.

use tree_sitter::{Point, Tree};

use super::{programs, syntax};

const KINDS: [&str; 4] = ["heredoc_body", "string", "raw_string", "ansi_c_string"];

pub struct Quotations {
    tree: Option<Tree>,
    is_shell: bool,
}

impl Quotations {
    pub fn of(script: &str) -> Self {
        Self { tree: syntax::parse(script), is_shell: programs::is_shell(script) }
    }

    /// Whether this line, counted from 1, begins inside a string or a here-document. `None` if there is no telling.
    pub fn hold(&self, line: usize) -> Option<bool> {
        let root = self.tree.as_ref()?.root_node();
        let (start, end) = (Point::new(line - 1, 0), Point::new(line - 1, 1));
        let mut around = std::iter::successors(root.descendant_for_point_range(start, end), |node| node.parent());
        if around.any(|node| KINDS.contains(&node.kind()) && (node.start_position() < start || node.kind() == KINDS[0]))
        {
            return Some(true);
        }
        let mut cursor = root.walk();
        let is_sound = !root.children(&mut cursor).any(|node| node.has_error() && node.start_position() < start);
        (self.is_shell && is_sound && !root.is_error()).then_some(false)
    }
}
