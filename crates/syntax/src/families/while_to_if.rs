//! A loop that runs once.

use tree_sitter::Node;

use super::Edit;
use crate::Source;

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    (node.kind() == "while")
        .then(|| Edit::new(node, "if"))
        .into_iter()
        .collect()
}
