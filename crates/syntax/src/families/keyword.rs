//! A forgotten `return`, `break` or `continue`.

use tree_sitter::Node;

use super::Edit;
use crate::Source;

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    match (node.kind(), node.named_child(0)) {
        ("return_statement", Some(value)) => {
            vec![Edit {
                range: node.start_byte()..value.start_byte(),
                replacement: String::new(),
            }]
        }
        ("return_statement" | "break_statement" | "continue_statement", _) => {
            vec![Edit::new(node, "pass")]
        }
        _ => Vec::new(),
    }
}
