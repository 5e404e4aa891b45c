//! Finds the lines of which one must run for a change in a function to show.

use std::ops::{Range, RangeInclusive};

use crate::tokens;
use crate::tree::Source;

/// Taking out one of these changes a function wherever it runs.
const WORDS_OF_SCOPE: [&str; 3] = ["global", "nonlocal", "yield"];

/// The lines of the statement around the `changed` bytes of a `function`, counted from 0.
///
/// A statement has the lines of its blocks too, since CPython does not report every header.
pub fn statement_lines(function: &str, changed: Range<usize>) -> RangeInclusive<usize> {
    let all_lines = 0..=function.lines().count();
    let text = function.get(changed.clone()).unwrap_or_default();
    if tokens(text).any(|token| WORDS_OF_SCOPE.contains(&token.text)) {
        return all_lines;
    }

    // A method stays in a block, and a line that is taken out starts with the break before it.
    let opening = if function.starts_with([' ', '\t']) {
        "if 1:\n"
    } else {
        "\n"
    };
    let end = opening.len() + changed.end;
    let start = end - text.trim_start().len();
    let alone = format!("{opening}{function}");
    let source = Source::parse(&alone);
    let root = source.nodes().next().filter(|_| !source.has_error());

    let mut around = root.and_then(|root| root.descendant_for_byte_range(start, end));
    while let Some(node) = around {
        around = node.parent();
        if node.kind() == "elif_clause" || around.is_some_and(|it| it.kind() == "block") {
            let [first, last] = [node.start_position(), node.end_position()];
            return first.row.saturating_sub(1)..=last.row.saturating_sub(1);
        }
    }
    all_lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_shows_in_its_statement_unless_it_changes_the_whole_function() {
        let method = "    def f(a):\n        if a > 1:\n            b = (a\n                + 2)\n        \
                      elif a < 0:\n            yield 3\n        del a";
        for (changed, lines) in [
            (">", 1..=5),
            ("+", 2..=3),
            ("<", 4..=5),
            ("3", 5..=5),
            ("\n        del a", 6..=6),
            ("yield 3", 0..=7),
        ] {
            let start = method.find(changed).unwrap();
            let found = statement_lines(method, start..start + changed.len());
            assert_eq!(found, lines, "{changed}");
        }
    }
}
