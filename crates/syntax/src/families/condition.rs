//! A forgotten condition: one side of `and` or `or`, a comprehension's filter, or the `if` above a block.

use tree_sitter::Node;

use super::Edit;
use crate::Source;

pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let field = |name| node.child_by_field_name(name);
    let removal = |range| Edit {
        range,
        replacement: String::new(),
    };
    match (node.kind(), field("left").zip(field("right"))) {
        ("boolean_operator", Some((left, right))) => {
            vec![
                removal(left.end_byte()..node.end_byte()),
                removal(node.start_byte()..right.start_byte()),
            ]
        }
        ("if_clause", _) => vec![source.removal(node)],
        ("if_statement", _) if field("alternative").is_none() => {
            let indent = |node: Node<'_>| {
                format!(
                    "\n{}",
                    source.text[..node.start_byte()]
                        .rsplit('\n')
                        .next()
                        .unwrap_or_default()
                )
            };
            let unconditional = |block| {
                Edit::new(
                    node,
                    source.text_of(block).replace(&indent(block), &indent(node)),
                )
            };
            field("consequence")
                .map(unconditional)
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}
