//! The paper's family: an operator becomes its opposite.

use tree_sitter::Node;

use super::edit::Edit;
use crate::operator::operators_of;
use crate::tree::Source;

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (operator, token) in operators_of(node) {
        edits.push(Edit::replace(token, operator.opposite().text()));
    }
    edits
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn each_operator_becomes_its_opposite() {
        assert_mutants(
            Family::Flip,
            "a += b * c < d",
            &["a -= b * c < d", "a += b * c >= d", "a += b / c < d"],
        );
    }
}
