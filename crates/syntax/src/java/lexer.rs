//! Java's tokens, as LIBRO counts and compares them.

use std::ops::Range;

use crate::Token;
use crate::braces::JAVA;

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
    JAVA.tokens(text)
        .filter(Token::is_code)
        .map(|token| token.range)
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
