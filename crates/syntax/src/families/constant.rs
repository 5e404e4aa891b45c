//! A number that is off by one.

use tree_sitter::Node;

use super::edit::Edit;
use crate::tree::Source;

pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    match node.kind() {
        "integer" => change_integer(&without_separators(source, node), node),
        "float" => change_float(&without_separators(source, node), node),
        _ => Vec::new(),
    }
}

/// The same for a number of another language, which may end in letters that give its type.
pub(super) fn change_typed_number(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let text = without_separators(source, node);
    let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let suffixes = if is_hexadecimal { "lLuUn" } else { "lLuUnfFdD" };
    let number = text.trim_end_matches(|last| suffixes.contains(last));
    // C++'s grammar takes the sign for a part of the number.
    let unsigned = number.trim_start_matches(['-', '+']);
    let (sign, suffix) = (
        &number[..number.len() - unsigned.len()],
        &text[number.len()..],
    );

    let is_octal =
        unsigned.starts_with('0') && unsigned[1..].starts_with(|next: char| next.is_ascii_digit());
    let mut edits = if !is_hexadecimal && unsigned.contains(['.', 'e', 'E']) {
        change_float(unsigned, node)
    } else if is_octal {
        Vec::new()
    } else {
        change_integer(unsigned, node)
    };
    for edit in &mut edits {
        edit.replacement = format!("{sign}{}{suffix}", edit.replacement);
    }
    edits
}

/// Adds one, and subtracts one. An imaginary number is left alone.
fn change_integer(text: &str, node: Node<'_>) -> Vec<Edit> {
    let notation = Notation::of(text);
    let Ok(number) = u128::from_str_radix(notation.digits, notation.base) else {
        return Vec::new();
    };

    let mut edits = Vec::new();
    if let Some(above) = number.checked_add(1) {
        edits.push(Edit::replace(node, notation.write(above)));
    }
    // Nothing goes below 0, since the new minus sign could bind differently from the number.
    if let Some(below) = number.checked_sub(1) {
        edits.push(Edit::replace(node, notation.write(below)));
    }
    edits
}

/// How an integer is written. Its mutants are written alike, so that they do not stand out.
struct Notation<'a> {
    /// Such as `0x`. It is empty for a decimal.
    prefix: &'a str,
    base: u32,
    digits: &'a str,
}

impl<'a> Notation<'a> {
    fn of(integer: &'a str) -> Self {
        let base = match integer.get(..2) {
            Some("0x" | "0X") => 16,
            Some("0o" | "0O") => 8,
            Some("0b" | "0B") => 2,
            _ => 10,
        };
        let (prefix, digits) = integer.split_at(if base == 10 { 0 } else { 2 });
        Self {
            prefix,
            base,
            digits,
        }
    }

    fn write(&self, number: u128) -> String {
        let has_capitals = self.digits.contains(char::is_uppercase);
        let digits = match self.base {
            16 if has_capitals => format!("{number:X}"),
            16 => format!("{number:x}"),
            8 => format!("{number:o}"),
            2 => format!("{number:b}"),
            _ => return number.to_string(),
        };
        let zeros = "0".repeat(self.digits.len().saturating_sub(digits.len()));
        format!("{}{zeros}{digits}", self.prefix)
    }
}

/// Adds one, unless the number is so large that this would not change it.
fn change_float(text: &str, node: Node<'_>) -> Vec<Edit> {
    let Ok(number) = text.parse::<f64>() else {
        return Vec::new();
    };
    let above = number + 1.0;
    if above == number {
        return Vec::new();
    }

    // The debug format keeps the point of a whole number, so it is still a float.
    vec![Edit::replace(node, format!("{above:?}"))]
}

/// The text of a number without the marks that may group its digits.
fn without_separators(source: &Source<'_>, node: Node<'_>) -> String {
    source.text_of(node).replace(['_', '\''], "")
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    #[test]
    fn an_integer_keeps_its_base_its_case_and_its_width() {
        assert_mutants(Family::Constant, "0xfe", &["0xff", "0xfd"]);
        assert_mutants(Family::Constant, "0XF_F", &["0X100", "0XFE"]);
        assert_mutants(Family::Constant, "0o10", &["0o11", "0o07"]);
        assert_mutants(Family::Constant, "0b0000", &["0b0001"]);
    }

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
