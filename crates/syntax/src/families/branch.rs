//! A forgotten case: an `elif`, an `else`, or a whole `if` that has neither.

use tree_sitter::Node;

use super::edit::Edit;
use crate::tree::Source;

pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    if !is_removable_branch(node) {
        return Vec::new();
    }
    vec![Edit::remove_with_leading_space(source, node)]
}

fn is_removable_branch(node: Node<'_>) -> bool {
    match node.kind() {
        "elif_clause" | "else_clause" => true,
        "if_statement" => node.child_by_field_name("alternative").is_none() && has_sibling(node),
        _ => false,
    }
}

/// A block must not be left empty, so its only statement cannot be removed.
fn has_sibling(statement: Node<'_>) -> bool {
    statement
        .parent()
        .is_some_and(|block| block.named_child_count() > 1)
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn each_elif_and_else_is_removed() {
        assert_mutants(
            Family::Branch,
            "if a: b\nelif c: d\nelse: e\nf",
            &["if a: b\nelse: e\nf", "if a: b\nelif c: d\nf"],
        );
    }

    #[test]
    fn a_plain_if_is_removed_unless_it_is_alone_in_its_block() {
        assert_mutants(Family::Branch, "a\nif b:\n  c\nd", &["a\nd"]);
        assert_mutants(Family::Branch, "for a in b:\n  if c: d", &[]);
    }
}
