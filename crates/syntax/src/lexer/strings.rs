//! Finds where a string ends.

/// CPython refuses f-strings that are nested deeper. The bound also protects the stack.
const MAX_NESTING: usize = 150;

/// The length of the string whose opening quote is the first of `bytes`.
///
/// A string that is never closed ends with its line, or with the text if it has triple quotes.
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    let quote = bytes[0];
    let quotes = opening_quotes(bytes);
    let is_triple = quotes.len() == 3;

    let mut length = quotes.len();
    while let Some(&byte) = bytes.get(length) {
        if byte == b'\\' {
            // Even in a raw string, the character after a backslash cannot close it.
            length += 2;
        } else if byte == b'\n' && !is_triple {
            return length;
        } else if byte == quote && bytes[length..].starts_with(quotes) {
            return length + quotes.len();
        } else {
            length += 1;
        }
    }
    bytes.len()
}

/// An f-string that is not valid in any version of Python.
pub(super) struct Malformed {
    /// How many bytes it took to find that out.
    pub(super) bytes_read: usize,
}

/// The length of the f-string whose opening quote is the first of `bytes`.
///
/// Since Python 3.12, the code in its braces may hold comments, line breaks and the string's own
/// quotes, as in `f"{s.count("#")}"`. An f-string that was valid before ends where it did.
pub(super) fn formatted_length(bytes: &[u8]) -> Result<usize, Malformed> {
    let mut reader = FormatReader { bytes, position: 0 };
    reader.read_string(0)?;
    Ok(reader.position)
}

pub(super) fn is_format_prefix(prefix: &[u8]) -> bool {
    prefix.contains(&b'f') || prefix.contains(&b'F')
}

fn opening_quotes(bytes: &[u8]) -> &[u8] {
    if bytes.starts_with(&[bytes[0]; 3]) {
        &bytes[..3]
    } else {
        &bytes[..1]
    }
}

/// Reads `f"text{code:specification}"`. Each method starts after the part before it.
struct FormatReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> FormatReader<'a> {
    fn read_string(&mut self, nesting: usize) -> Result<(), Malformed> {
        let quotes = opening_quotes(self.rest());
        self.position += quotes.len();

        while !self.rest().starts_with(quotes) {
            if self.rest().starts_with(b"{{") {
                self.position += 2;
            } else {
                self.read_character_or_field(quotes, nesting)?;
            }
        }
        self.position += quotes.len();
        Ok(())
    }

    fn read_character_or_field(&mut self, quotes: &[u8], nesting: usize) -> Result<(), Malformed> {
        match self.rest() {
            [] => return Err(self.malformed()),
            [b'\n', ..] if quotes.len() == 1 => return Err(self.malformed()),
            // A backslash does not escape a brace.
            [b'\\', next, ..] if !b"{}".contains(next) => self.position += 2,
            [b'{', ..] => {
                self.position += 1;
                self.read_field(quotes, nesting + 1)?;
            }
            _ => self.position += 1,
        }
        Ok(())
    }

    /// Reads code, up to and with the brace that closes it.
    fn read_field(&mut self, quotes: &[u8], nesting: usize) -> Result<(), Malformed> {
        if nesting > MAX_NESTING {
            return Err(self.malformed());
        }

        let mut open_brackets = 0_usize;
        while let Some(&byte) = self.rest().first() {
            if is_word(byte) || matches!(byte, b'"' | b'\'') {
                self.read_word_or_string(nesting)?;
                continue;
            }
            self.position += 1;
            match byte {
                b'}' if open_brackets == 0 => return Ok(()),
                b':' if open_brackets == 0 => return self.read_specification(quotes, nesting),
                b')' | b']' if open_brackets == 0 => break,
                b'(' | b'[' | b'{' => open_brackets += 1,
                b')' | b']' | b'}' => open_brackets -= 1,
                b'#' => self.skip_while(|byte| byte != b'\n'),
                _ => {}
            }
        }
        Err(self.malformed())
    }

    fn read_word_or_string(&mut self, nesting: usize) -> Result<(), Malformed> {
        let start = self.position;
        self.skip_while(is_word);
        let word = &self.bytes[start..self.position];

        let Some(&quote @ (b'"' | b'\'')) = self.rest().first() else {
            return Ok(());
        };
        if is_string_prefix(word) && is_format_prefix(word) {
            return self.read_string(nesting);
        }

        let length = plain_length(self.rest());
        let is_closed = length > 1 && self.rest()[length - 1] == quote;
        self.position += length;
        if !is_closed {
            return Err(self.malformed());
        }
        Ok(())
    }

    /// Reads what follows a field's colon. That is text again, as the `#` in `{n:#x}` is.
    fn read_specification(&mut self, quotes: &[u8], nesting: usize) -> Result<(), Malformed> {
        while !self.rest().starts_with(b"}") {
            if self.rest().starts_with(quotes) {
                return Err(self.malformed());
            }
            self.read_character_or_field(quotes, nesting)?;
        }
        self.position += 1;
        Ok(())
    }

    fn skip_while(&mut self, goes_on: impl Fn(u8) -> bool) {
        let skipped = self.rest().iter().take_while(|&&byte| goes_on(byte));
        self.position += skipped.count();
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    fn malformed(&self) -> Malformed {
        Malformed {
            bytes_read: self.position,
        }
    }
}

/// Every byte beyond ASCII counts as part of a word, so no token ends inside a character.
pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Whether `word` can stand before a string's quote, as `f` and `rb` do.
pub(super) fn is_string_prefix(word: &[u8]) -> bool {
    word.len() <= 2 && word.iter().all(|byte| b"rbfuRBFU".contains(byte))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::tokens;

    fn texts(code: &str) -> Vec<&str> {
        tokens(code).map(|token| token.text).collect()
    }

    /// F-strings of Python 3.12, whose fields hold further strings with any quotes.
    fn nested_strings() -> impl Strategy<Value = String> {
        const CODE: &[&str] = &[
            "s.count(\"#\")",
            "'}'",
            "'''\n{'''",
            "a[1:]",
            "({1: '\\''})",
            "a # it's }\n",
            "1 if\"{\" else 2",
        ];
        const TEXT: &[&str] = &["", "#", "{{", "}}", "\\\\", "\\'\\\"", "\\N{DASH}", "é:"];
        const FORMATS: &[&str] = &["", "!r", ":#x", ":{w}.{d[\"#\"]}"];
        const QUOTES: &[&str] = &["'", "\"", "'''", "\"\"\""];

        let code = select(CODE).prop_map(String::from);
        let code_or_string = code.prop_recursive(4, 8, 1, |inner| {
            let prefixes = select(&["f", "F", "rf", "fR"][..]);
            (
                prefixes,
                select(QUOTES),
                select(TEXT),
                inner,
                select(FORMATS),
            )
                .prop_map(|(prefix, quotes, text, code, format)| {
                    format!("{prefix}{quotes}{text}{{{code}{format}}}{text}{quotes}")
                })
        });
        code_or_string.prop_map(|code| format!("f\"{{{code}}}\""))
    }

    /// A pattern for the f-strings of Python 3.11, from their opening quote on.
    const OLD_STRINGS: &str = r#""(a|#|'|\\"|\\\\|\{\{|\}\}|\\?\{(a|d\['[#}{:]'\]|f'\{a\}')(!r|:#x|:'>9|:\{w\})?\}){0,6}""#;

    proptest! {
        #[test]
        fn a_nested_string_is_one_token(string in nested_strings()) {
            let code = format!("{string} # \"}}\"");
            prop_assert_eq!(texts(&code), [&string, "# \"}\""]);
        }

        #[test]
        fn an_old_string_ends_where_a_plain_one_does(string in OLD_STRINGS) {
            let code = format!("{string} + \"}}\" # \"");
            prop_assert_eq!(plain_length(code.as_bytes()), string.len());
            prop_assert_eq!(formatted_length(code.as_bytes()).ok(), Some(string.len()));
        }
    }

    #[test]
    fn a_malformed_string_is_read_as_a_plain_one() {
        assert_eq!(
            texts("g(f\"{a\") # b\nf'{c}'"),
            ["g", "(", "f\"{a\"", ")", "# b", "\n", "f'{c}'"]
        );
    }

    #[test]
    fn endless_nesting_does_not_overflow_the_stack() {
        let code = "f'{".repeat(200_000);
        assert_eq!(texts(&code).concat(), code);
    }
}
