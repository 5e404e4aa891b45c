//! The operators that the paper does not flip.

use tree_sitter::Node;

use super::Edit;
use crate::Source;
use crate::tree::children;

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    // After a string, % is formatting.
    let is_formatting = node
        .child_by_field_name("left")
        .is_some_and(|left| left.kind() == "string")
        && node.kind() == "binary_operator";
    match node.kind() {
        "not_operator" => {
            let removal = |operand: Node<'_>| Edit {
                range: node.start_byte()..operand.start_byte(),
                replacement: String::new(),
            };
            node.child_by_field_name("argument")
                .map(removal)
                .into_iter()
                .collect()
        }
        "binary_operator" | "augmented_assignment" | "boolean_operator" | "comparison_operator"
            if !is_formatting =>
        {
            children(node)
                .filter(|token| !token.is_named())
                .filter_map(|token| Some(Edit::new(token, other(token.kind())?)))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn other(operator: &str) -> Option<String> {
    let (operator, assignment) = operator
        .strip_suffix('=')
        .map_or((operator, ""), |bare| (bare, "="));
    let other = match operator {
        "and" => "or",
        "or" => "and",
        "in" => "not in",
        "not in" => "in",
        "is" => "is not",
        "is not" => "is",
        "//" => "%",
        "%" => "//",
        "**" => "*",
        "&" => "|",
        "|" | "^" => "&",
        "<<" => ">>",
        ">>" => "<<",
        _ => return None,
    };
    Some(format!("{other}{assignment}"))
}
