//! A node of a script's syntax tree, and the idioms that its shape shows.

use tree_sitter::Node;

use crate::values::whole;

/// A node, with the text that it is of.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub node: Node<'a>,
    pub source: &'a str,
}

impl<'a> Syntax<'a> {
    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn text(self) -> &'a str {
        self.source.get(self.node.byte_range()).unwrap_or_default()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        Some(Self { node: self.node.child_by_field_name(name)?, ..self })
    }

    pub fn children(self) -> Vec<Self> {
        self.node
            .named_children(&mut self.node.walk())
            .map(|node| Self { node, ..self })
            .collect()
    }

    /// The nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.node.parent(), Node::parent).map(move |node| Self { node, ..self })
    }

    pub fn operator(self) -> &'a str {
        self.field("operator").map_or("", Self::text)
    }
}

/// The name that this node sets: in `x=1`, `x[2]=1`, `for x in ...` or `(( x = 1 ))`.
pub fn assignment_target(syntax: Syntax) -> Option<Syntax> {
    match syntax.kind() {
        "variable_assignment" => syntax.field("name"),
        "for_statement" => syntax.field("variable"),
        "binary_expression" if syntax.operator() == "=" => {
            syntax.field("left").filter(|left| left.kind() == "variable_name")
        }
        _ => None,
    }
}

/// An `if` with no other branch, whose assignments need not happen.
pub fn is_single_branch(syntax: Syntax) -> bool {
    let is_other_branch = |part: &Syntax| matches!(part.kind(), "else_clause" | "elif_clause");
    syntax.kind() == "if_statement" && !syntax.children().iter().any(is_other_branch)
}

/// As in `${SAMPLE:-all}`.
pub fn has_default(variable: Syntax) -> bool {
    variable
        .ancestors()
        .take(1)
        .any(|outer| outer.kind() == "expansion" && outer.operator().ends_with(['-', '=']))
}

/// Whether the script allows for its being empty, as in `${2:-hg38}` or `[ -z "$2" ]`.
pub fn is_optional(variable: Syntax) -> bool {
    variable.ancestors().take(3).any(|outer| match outer.kind() {
        "expansion" => ["-", "=", "+"].contains(&outer.operator().trim_start_matches(':')),
        "unary_expression" => ["-z", "-n"].contains(&outer.operator()),
        "binary_expression" => outer.field("right").is_some_and(|right| matches!(right.text(), "\"\"" | "''")),
        kind => kind == "test_command",
    })
}

/// 2 for the `$#` of `[ $# -lt 2 ]` or `[ $# -ne 2 ]`, where the script goes on to stop.
pub fn least_count(variable: Syntax) -> Option<usize> {
    let test = variable.ancestors().find(|outer| outer.kind() == "binary_expression")?;
    let choice = test.ancestors().find(|outer| matches!(outer.kind(), "if_statement" | "list"))?;
    let stops = choice.text().contains("exit") || choice.text().contains("usage");
    let count = whole::<u16>(test.field("right")?.text().trim_matches('"'))?;
    (stops && ["-lt", "-ne", "!=", "<"].contains(&test.operator())).then_some(count.into())
}
