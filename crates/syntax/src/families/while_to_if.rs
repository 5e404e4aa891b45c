//! A loop that runs only once.

use tree_sitter::Node;

use super::edit::Edit;
use crate::tree::Source;

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    // A keyword is a node of its own, whose kind is its text.
    if node.kind() != "while" {
        return Vec::new();
    }
    vec![Edit::replace(node, "if")]
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn while_becomes_if() {
        assert_mutants(Family::WhileToIf, "while a:\n  b", &["if a:\n  b"]);
    }
}
