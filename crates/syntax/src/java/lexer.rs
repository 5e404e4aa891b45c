//! Splits Java into tokens, as LIBRO counts and compares them.
//!
//! Any text is accepted. A literal or comment that is never closed runs to the end of its line, or
//! of the whole text.

use std::ops::Range;

/// The operators of several characters, the longest first. `>>` is not among them, since it closes
/// two type arguments as often as it shifts.
const OPERATORS: [&str; 23] = [
    ">>>=", "<<=", ">>=", "...", "<<", "->", "::", "++", "--", "&&", "||", "==", "!=", "<=", ">=",
    "+=", "-=", "*=", "/=", "&=", "|=", "^=", "%=",
];
const TEXT_BLOCK_QUOTES: &str = "\"\"\"";

/// Takes the white space, and then the backticks, off both ends of a test.
pub fn trimmed(test: &str) -> &str {
    test.trim().trim_matches('`')
}

/// The tokens of `text`. A literal is one token, and comments are left out.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    token_ranges(text).map(|range| &text[range])
}

/// Where each of the [`tokens`] is in `text`.
pub fn token_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    TokenRanges { text, offset: 0 }
}

struct TokenRanges<'a> {
    text: &'a str,
    /// Where the previous token ended.
    offset: usize,
}

impl Iterator for TokenRanges<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let rest = skip_space_and_comments(&self.text[self.offset..]);
        let start = self.text.len() - rest.len();
        self.offset = start + token_length(rest)?;
        Some(start..self.offset)
    }
}

fn skip_space_and_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let comment_length = if text.starts_with("//") {
            enclosed_length(text, "//", "\n")
        } else if text.starts_with("/*") {
            enclosed_length(text, "/*", "*/")
        } else {
            return text;
        };
        text = &text[comment_length..];
    }
}

/// The length in bytes of the token that `text` starts with, unless it is empty.
fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let length = if starts_text_block(text) {
        enclosed_length(text, TEXT_BLOCK_QUOTES, TEXT_BLOCK_QUOTES)
    } else if first == '"' || first == '\'' {
        quoted_length(text.as_bytes())
    } else if starts_number(text) {
        number_length(text.as_bytes())
    } else if is_in_word(first) {
        text.find(|next| !is_in_word(next)).unwrap_or(text.len())
    } else if let Some(operator) = OPERATORS.iter().find(|known| text.starts_with(**known)) {
        operator.len()
    } else {
        first.len_utf8()
    };
    Some(length)
}

fn starts_text_block(text: &str) -> bool {
    text.strip_prefix(TEXT_BLOCK_QUOTES)
        .is_some_and(|rest| rest.trim_start_matches([' ', '\r']).starts_with('\n'))
}

fn starts_number(text: &str) -> bool {
    let digits = text.strip_prefix('.').unwrap_or(text);
    digits.starts_with(|next: char| next.is_ascii_digit())
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The length of `text`, which starts with `opening`, up to the end of the first `closing`.
fn enclosed_length(text: &str, opening: &str, closing: &str) -> usize {
    match text[opening.len()..].find(closing) {
        Some(inner_length) => opening.len() + inner_length + closing.len(),
        None => text.len(),
    }
}

/// The length of the string or character literal that `bytes` starts with.
fn quoted_length(bytes: &[u8]) -> usize {
    let quote = bytes[0];
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        match byte {
            b'\\' => length += 2,
            b'\n' => return length,
            _ if byte == quote => return length + 1,
            _ => length += 1,
        }
    }
    bytes.len()
}

/// The length of the number that `bytes` starts with.
fn number_length(bytes: &[u8]) -> usize {
    // In a hexadecimal number, `e` is a digit.
    let is_hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let exponent_mark = if is_hexadecimal { b'p' } else { b'e' };

    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        let is_part = match byte {
            b'.' | b'_' => true,
            b'+' | b'-' => bytes[length - 1].to_ascii_lowercase() == exponent_mark,
            _ => byte.is_ascii_alphanumeric(),
        };
        if !is_part {
            break;
        }
        length += 1;
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_whole_and_closing_brackets_are_apart() {
        let text = concat!(
            r#"@A List<Set<é>> x = f("a \" // b", '\'', 1.5e-3f, 0xE+1, .5); "#,
            "/* c */ x >>>= y -> z; // d",
        );
        let expected = concat!(
            r#"@|A|List|<|Set|<|é|>|>|x|=|f|(|"a \" // b"|,|'\''|,|1.5e-3f|,|0xE|+|1|,|.5|)|;|"#,
            "x|>>>=|y|->|z|;",
        );
        assert_eq!(tokens(text).collect::<Vec<_>>().join("|"), expected);
    }
}
