//! A forgotten `return`, `break` or `continue`.

use tree_sitter::Node;

use super::edit::Edit;
use crate::tree::Source;

pub(super) fn edits(_: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let edit = match node.kind() {
        "return_statement" => match node.named_child(0) {
            Some(value) => Edit::remove(node.start_byte()..value.start_byte()),
            None => Edit::replace(node, "pass"),
        },
        "break_statement" | "continue_statement" => Edit::replace(node, "pass"),
        _ => return Vec::new(),
    };
    vec![edit]
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn a_returned_value_stays_and_a_bare_keyword_becomes_pass() {
        assert_mutants(
            Family::Keyword,
            "while a: break\nreturn b\nreturn",
            &[
                "while a: pass\nreturn b\nreturn",
                "while a: break\nb\nreturn",
                "while a: break\nreturn b\npass",
            ],
        );
    }
}
