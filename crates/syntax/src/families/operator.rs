//! A wrong operator, among those that the paper does not flip.

use tree_sitter::Node;

use super::edit::Edit;
use crate::tree::{Source, children};

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    match node.kind() {
        "not_operator" => remove_not(node),
        "binary_operator" if is_formatting(node) => Vec::new(),
        "binary_operator" | "augmented_assignment" | "boolean_operator" | "comparison_operator" => {
            replace_operators(node)
        }
        _ => Vec::new(),
    }
}

fn remove_not(node: Node<'_>) -> Vec<Edit> {
    match node.child_by_field_name("argument") {
        Some(operand) => vec![Edit::remove(node.start_byte()..operand.start_byte())],
        None => Vec::new(),
    }
}

/// After a string, `%` is formatting and not arithmetic.
fn is_formatting(node: Node<'_>) -> bool {
    let operator = node.child_by_field_name("operator");
    let left = node.child_by_field_name("left");
    operator.is_some_and(|operator| operator.kind() == "%")
        && left.is_some_and(|left| matches!(left.kind(), "string" | "concatenated_string"))
}

fn replace_operators(node: Node<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for token in children(node) {
        if !token.is_named()
            && let Some(replacement) = replacement_for(token.kind())
        {
            edits.push(Edit::replace(token, replacement));
        }
    }
    edits
}

/// An augmented assignment changes as its operator does, so `//=` becomes `%=`.
fn replacement_for(token: &str) -> Option<String> {
    match token.strip_suffix('=') {
        Some(operator) => Some(format!("{}=", counterpart(operator)?)),
        None => Some(counterpart(token)?.to_owned()),
    }
}

fn counterpart(operator: &str) -> Option<&'static str> {
    match operator {
        "and" => Some("or"),
        "or" => Some("and"),
        "in" => Some("not in"),
        "not in" => Some("in"),
        "is" => Some("is not"),
        "is not" => Some("is"),
        "//" => Some("%"),
        "%" => Some("//"),
        "**" => Some("*"),
        "&" => Some("|"),
        "|" | "^" => Some("&"),
        "<<" => Some(">>"),
        ">>" => Some("<<"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn logical_operators_and_tests_are_reversed() {
        assert_mutants(Family::Operator, "a and not b", &["a or not b", "a and b"]);
        assert_mutants(
            Family::Operator,
            "a not in b is c",
            &["a in b is c", "a not in b is not c"],
        );
    }

    #[test]
    fn after_a_string_only_formatting_is_spared() {
        assert_mutants(Family::Operator, "'a' | parser", &["'a' & parser"]);
        assert_mutants(Family::Operator, "'%d' '%d' % pair", &[]);
    }

    #[test]
    fn arithmetic_changes_but_formatting_and_the_in_of_a_loop_do_not() {
        assert_mutants(
            Family::Operator,
            "for a in b: a //= '%d' % a << 1",
            &[
                "for a in b: a %= '%d' % a << 1",
                "for a in b: a //= '%d' % a >> 1",
            ],
        );
    }
}
