//! A forgotten case: an `elif`, an `else`, or a whole `if` that has neither.

use tree_sitter::Node;

use super::Edit;
use crate::Source;

pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let is_branch = match node.kind() {
        "elif_clause" | "else_clause" => true,
        // The only statement of a block cannot go.
        "if_statement" => {
            node.child_by_field_name("alternative").is_none()
                && node
                    .parent()
                    .is_some_and(|block| block.named_child_count() > 1)
        }
        _ => false,
    };
    is_branch
        .then(|| source.removal(node))
        .into_iter()
        .collect()
}
