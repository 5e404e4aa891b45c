//! Java's tokens, as LIBRO counts and compares them.

use std::ops::Range;

/// The longest first. There is no `>>`: it closes two type arguments as often as it shifts.
const OPERATORS: [&str; 23] = [
    ">>>=", "<<=", ">>=", "...", "<<", "->", "::", "++", "--", "&&", "||", "==", "!=", "<=", ">=",
    "+=", "-=", "*=", "/=", "&=", "|=", "^=", "%=",
];

/// `test` without the white space, and then the backticks, at its ends.
pub(crate) fn trimmed(test: &str) -> &str {
    test.trim().trim_matches('`')
}

/// The tokens of `text`. Comments are none, and a literal is one.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    ranges(text).map(|range| &text[range])
}

/// It takes any text: what is never closed runs to the end of its line, or of the text.
pub(crate) fn ranges(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[at..].trim_start();
            let start = text.len() - rest.len();
            let through = |skip: usize, end: &str| {
                rest[skip..]
                    .find(end)
                    .map_or(rest.len(), |at| skip + at + end.len())
            };
            let is_word = |next: char| next.is_alphanumeric() || matches!(next, '_' | '$');
            let length = match rest.chars().next()? {
                '/' if rest.starts_with("//") || rest.starts_with("/*") => {
                    at = start + through(2, if rest.starts_with("//") { "\n" } else { "*/" });
                    continue;
                }
                '"' if rest.starts_with("\"\"\"")
                    && rest[3..].trim_start_matches([' ', '\r']).starts_with('\n') =>
                {
                    through(3, "\"\"\"")
                }
                '"' | '\'' => quoted(rest.as_bytes()),
                _ if rest
                    .strip_prefix('.')
                    .unwrap_or(rest)
                    .starts_with(|next: char| next.is_ascii_digit()) =>
                {
                    number(rest.as_bytes())
                }
                first if is_word(first) => rest.find(|next| !is_word(next)).unwrap_or(rest.len()),
                first => OPERATORS
                    .iter()
                    .find(|operator| rest.starts_with(**operator))
                    .map_or(first.len_utf8(), |found| found.len()),
            };
            at = start + length;
            return Some(start..at);
        }
    })
}

fn quoted(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 2,
            b'\n' => return at,
            _ if byte == bytes[0] => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}

fn number(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) {
        b'p'
    } else {
        b'e'
    };
    let goes_on = |two: &&[u8]| {
        two[1].is_ascii_alphanumeric()
            || b"._".contains(&two[1])
            || (b"+-".contains(&two[1]) && two[0].to_ascii_lowercase() == exponent)
    };
    1 + bytes.windows(2).take_while(goes_on).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_whole_and_closing_brackets_are_apart() {
        let text = r#"@A List<Set<é>> x = f("a \" // b", '\'', 1.5e-3f, 0xE+1, .5); /* c */ x >>>= y -> z; // d"#;
        let expected = r#"@|A|List|<|Set|<|é|>|>|x|=|f|(|"a \" // b"|,|'\''|,|1.5e-3f|,|0xE|+|1|,|.5|)|;|x|>>>=|y|->|z|;"#;
        assert_eq!(tokens(text).collect::<Vec<_>>().join("|"), expected);
    }
}
