//! A comparison that includes its bound or leaves it out.

use tree_sitter::Node;

use super::Edit;
use crate::Source;
use crate::tree::children;

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let other = |token: Node<'_>| match token.kind() {
        "<" => Some("<="),
        "<=" => Some("<"),
        ">" => Some(">="),
        ">=" => Some(">"),
        _ => None,
    };
    match node.kind() {
        "comparison_operator" => children(node)
            .filter_map(|token| Some(Edit::new(token, other(token)?)))
            .collect(),
        _ => Vec::new(),
    }
}
