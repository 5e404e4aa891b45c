//! Python's tokens, without a parse. It takes any text, and is far faster than building a tree, which matters
//! for millions of submissions.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    Number,
    /// With its prefix and quotes. The inside of an f-string is not looked at.
    String,
    Comment,
    Newline,
    /// An operator or a delimiter.
    Symbol,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub range: Range<usize>,
}

/// The tokens of `text`, whose lines end in `\n`. White space is passed over.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let bytes = text.as_bytes();
    let run = move |from: usize, goes_on: fn(u8) -> bool| {
        from + bytes[from..]
            .iter()
            .take_while(|&&byte| goes_on(byte))
            .count()
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = run(at, |byte| matches!(byte, b' ' | b'\t' | b'\r' | 0x0c));
        let (kind, end) = match *bytes.get(start)? {
            b'\n' => (TokenKind::Newline, start + 1),
            b'#' => (TokenKind::Comment, run(start, |byte| byte != b'\n')),
            b'"' | b'\'' => (TokenKind::String, string_end(bytes, start)),
            b'0'..=b'9' => (
                TokenKind::Number,
                run(start, |byte| is_word(byte) || byte == b'.'),
            ),
            byte if is_word(byte) => {
                let end = run(start, is_word);
                let is_prefix = end - start <= 2
                    && bytes[start..end]
                        .iter()
                        .all(|byte| b"rbfuRBFU".contains(byte));
                match bytes.get(end) {
                    Some(b'"' | b'\'') if is_prefix => (TokenKind::String, string_end(bytes, end)),
                    _ => (TokenKind::Name, end),
                }
            }
            _ => (TokenKind::Symbol, start + symbol_length(&bytes[start..])),
        };
        at = end;
        Some(Token {
            kind,
            text: &text[start..end],
            range: start..end,
        })
    })
}

fn symbol_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'*', b'*', b'=', ..]
        | [b'/', b'/', b'=', ..]
        | [b'<', b'<', b'=', ..]
        | [b'>', b'>', b'=', ..] => 3,
        [b'*', b'*', ..]
        | [b'/', b'/', ..]
        | [b'<', b'<', ..]
        | [b'>', b'>', ..]
        | [b'-', b'>', ..] => 2,
        [first, b'=', ..] if b"+-*/%&|^@<>=!:".contains(first) => 2,
        _ => 1,
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// A string that is never closed ends with its line, or with the text if it has triple quotes.
fn string_end(bytes: &[u8], start: usize) -> usize {
    let triple = [bytes[start]; 3];
    let quote = if bytes[start..].starts_with(&triple) {
        &triple[..]
    } else {
        &triple[..1]
    };
    let mut at = start + quote.len();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return at,
            _ if byte == quote[0] && bytes[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    bytes.len()
}

/// `text` without comments, blank lines and white space at lines' ends, and with no final line break. The inside of a
/// string is left as it is.
pub fn without_comments(text: &str) -> String {
    let unified;
    let text = if text.contains('\r') {
        unified = text.replace("\r\n", "\n").replace('\r', "\n");
        &unified
    } else {
        text
    };
    let mut stripped = String::with_capacity(text.len());
    let mut code = 0..0;
    let end = Token {
        kind: TokenKind::Newline,
        text: "",
        range: text.len()..text.len(),
    };
    for token in tokens(text).chain([end]) {
        match token.kind {
            TokenKind::Comment => {}
            TokenKind::Newline => {
                if !code.is_empty() {
                    stripped.push_str(&text[code]);
                    stripped.push('\n');
                }
                code = token.range.end..token.range.end;
            }
            _ => code.end = token.range.end,
        }
    }
    stripped.pop();
    stripped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Source;

    #[test]
    fn comments_and_blank_lines_go_but_not_from_strings() {
        let text =
            "# top\r\na = '#' # it's\r\n\r\n  \nif a:\n  # why\n  b = r'''\\'''\n\n# kept '''  \n";
        assert_eq!(
            without_comments(text),
            "a = '#'\nif a:\n  b = r'''\\'''\n\n# kept '''"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_covered_by_its_tokens(text in r#"(\PC|['"\\#\n\r ]|'''|rb|é){0,40}"#) {
            let joined: String = tokens(&text).map(|token| token.text).collect();
            prop_assert_eq!(joined.replace([' ', '\r'], ""), text.replace([' ', '\r'], ""));
            prop_assert!(without_comments(&text).len() <= text.len());
        }

        #[test]
        fn comments_are_where_tree_sitter_finds_them(
            text in r##"(x = (1|'#'|"'#"|'\\'#'|r"\\\\"|'''\n#'\n'''|f"\{x\}#")( ?# ['"a#]{0,3})?\n){1,5}"##
        ) {
            let source = Source::parse(&text);
            let theirs: Vec<_> = source.nodes().filter(|node| node.kind() == "comment").map(|node| node.byte_range()).collect();
            let ours: Vec<_> = tokens(&text).filter(|token| token.kind == TokenKind::Comment).map(|token| token.range).collect();
            prop_assert_eq!(ours, theirs);
        }
    }
}
