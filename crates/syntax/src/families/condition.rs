//! A forgotten condition: one side of `and` or `or`, a comprehension's filter, or the `if` above a
//! block.

use tree_sitter::Node;

use super::edit::Edit;
use crate::Syntax;
use crate::lexer::TokenKind;
use crate::tree::Source;

pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    match node.kind() {
        "boolean_operator" => keep_one_operand(node),
        "if_clause" => vec![Edit::remove_with_leading_space(source, node)],
        "if_statement" => keep_only_the_block(source, node),
        _ => Vec::new(),
    }
}

/// Turns `a or b` into `a`, and into `b`.
pub(super) fn keep_one_operand(node: Node<'_>) -> Vec<Edit> {
    let Some(left) = node.child_by_field_name("left") else {
        return Vec::new();
    };
    let Some(right) = node.child_by_field_name("right") else {
        return Vec::new();
    };
    vec![
        Edit::remove(left.end_byte()..node.end_byte()),
        Edit::remove(node.start_byte()..right.start_byte()),
    ]
}

/// Replaces an `if` that has no `elif` or `else` by its block, moved out to the `if`'s indentation.
fn keep_only_the_block(source: &Source<'_>, statement: Node<'_>) -> Vec<Edit> {
    if statement.child_by_field_name("alternative").is_some() {
        return Vec::new();
    }
    let Some(block) = statement.child_by_field_name("consequence") else {
        return Vec::new();
    };

    let inner = indentation(source, block);
    let outer = indentation(source, statement);
    let moved_out = move_lines(source, source.text_of(block), inner, outer);
    vec![Edit::replace(statement, moved_out)]
}

/// Indents by `outer` the lines of `block` that are indented by `inner`.
///
/// A block's text starts after its first line's indentation, so only later lines have to move. The
/// lines of a string stay, since moving them would change its value.
pub(super) fn move_lines(source: &Source<'_>, block: &str, inner: &str, outer: &str) -> String {
    let mut moved = String::new();
    let mut copied = 0;
    for token in source.table.tokens(block) {
        let line_start = token.range.end;
        if token.kind == TokenKind::Newline && block[line_start..].starts_with(inner) {
            moved.push_str(&block[copied..line_start]);
            moved.push_str(outer);
            copied = line_start + inner.len();
        }
    }
    moved.push_str(&block[copied..]);
    moved
}

/// What stands before `node` on its first line.
pub(super) fn indentation<'a>(source: &Source<'a>, node: Node<'_>) -> &'a str {
    let before = &source.text[..node.start_byte()];
    match before.rsplit_once('\n') {
        Some((_, last_line)) => last_line,
        None => before,
    }
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn a_filter_and_each_side_of_a_condition_are_removed() {
        assert_mutants(
            Family::Condition,
            "[a for a in b if c or d]",
            &[
                "[a for a in b]",
                "[a for a in b if c]",
                "[a for a in b if d]",
            ],
        );
    }

    #[test]
    fn a_string_keeps_its_value_when_its_block_moves() {
        assert_mutants(
            Family::Condition,
            "if a:\n  b = '''\n  c'''\n  d",
            &["b = '''\n  c'''\nd"],
        );
    }

    #[test]
    fn a_block_takes_the_place_and_the_indentation_of_its_if() {
        assert_mutants(
            Family::Condition,
            "def f():\n\tif a:\n\t\tb\n\t\tc\n\td",
            &["def f():\n\tb\n\tc\n\td"],
        );
    }
}
