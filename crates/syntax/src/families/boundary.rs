//! A comparison that wrongly includes its bound, or wrongly leaves it out.

use tree_sitter::Node;

use super::edit::Edit;
use crate::tree::{Source, children};

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    if node.kind() != "comparison_operator" {
        return Vec::new();
    }

    let mut edits = Vec::new();
    for token in children(node) {
        let replacement = match token.kind() {
            "<" => "<=",
            "<=" => "<",
            ">" => ">=",
            ">=" => ">",
            _ => continue,
        };
        edits.push(Edit::replace(token, replacement));
    }
    edits
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn each_ordering_gains_or_loses_its_bound() {
        assert_mutants(
            Family::Boundary,
            "a < b >= c == d",
            &["a <= b >= c == d", "a < b > c == d"],
        );
    }
}
