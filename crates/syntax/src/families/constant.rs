//! A number that is off by one.

use tree_sitter::Node;

use super::edit::Edit;
use crate::tree::Source;

pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    match node.kind() {
        "integer" => change_integer(source, node),
        "float" => change_float(source, node),
        _ => Vec::new(),
    }
}

/// Adds one, and subtracts one. An integer that is not plain decimal is left alone.
fn change_integer(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let Ok(number) = without_separators(source, node).parse::<u128>() else {
        return Vec::new();
    };

    let mut edits = Vec::new();
    if let Some(above) = number.checked_add(1) {
        edits.push(Edit::replace(node, above.to_string()));
    }
    // Nothing goes below 0, since the new minus sign could bind differently from the number.
    if let Some(below) = number.checked_sub(1) {
        edits.push(Edit::replace(node, below.to_string()));
    }
    edits
}

/// Adds one, unless the number is so large that this would not change it.
fn change_float(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let Ok(number) = without_separators(source, node).parse::<f64>() else {
        return Vec::new();
    };
    let above = number + 1.0;
    if above == number {
        return Vec::new();
    }

    // The debug format keeps the point of a whole number, so Python still reads a float.
    vec![Edit::replace(node, format!("{above:?}"))]
}

/// The text of a number without the underscores that may group its digits.
fn without_separators(source: &Source<'_>, node: Node<'_>) -> String {
    source.text_of(node).replace('_', "")
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn real_numbers_move_by_one_and_stay_unsigned() {
        assert_mutants(
            Family::Constant,
            "f(0, 10, 0.5, '7', 2j)",
            &[
                "f(1, 10, 0.5, '7', 2j)",
                "f(0, 11, 0.5, '7', 2j)",
                "f(0, 9, 0.5, '7', 2j)",
                "f(0, 10, 1.5, '7', 2j)",
            ],
        );
    }
}
