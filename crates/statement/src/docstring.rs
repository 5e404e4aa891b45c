//! Writes any text as a Python string literal, or as a comment, that a person can still read.

const DOUBLE_QUOTES: &str = "\"\"\"";
const SINGLE_QUOTES: &str = "'''";

const LINE_SEPARATOR: char = '\u{2028}';
const PARAGRAPH_SEPARATOR: char = '\u{2029}';

/// The quotes get lines of their own, so a quote or backslash at the text's end cannot reach them.
pub(crate) fn quote(text: &str) -> String {
    let Some(quotes) = quotes_for_verbatim(text) else {
        return format!("{DOUBLE_QUOTES}\n{}\n{DOUBLE_QUOTES}\n", escape(text));
    };

    // In a raw string, LaTeX such as `\times` keeps its backslash.
    let prefix = if text.contains('\\') { "r" } else { "" };
    format!("{prefix}{quotes}\n{text}\n{quotes}\n")
}

/// A comment of Java, JavaScript or C++. Java reads `\u` even there, as in LaTeX's `\underline`.
pub(crate) fn comment(text: &str) -> String {
    let text = text
        .replace(needs_escape, " ")
        .replace("*/", "* /")
        .replace("\\u", "\\ u");
    format!("/*\n{}\n*/\n", text.replace("*\\\n", "* \\\n"))
}

/// The quotes between which `text` can stand unchanged, if there are any.
fn quotes_for_verbatim(text: &str) -> Option<&'static str> {
    if text.contains(needs_escape) {
        return None;
    }
    [DOUBLE_QUOTES, SINGLE_QUOTES]
        .into_iter()
        .find(|quotes| !text.contains(quotes))
}

/// Python refuses NUL in source and rewrites CR. At several of the other characters,
/// `str.splitlines` would break a line.
fn needs_escape(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        LINE_SEPARATOR | PARAGRAPH_SEPARATOR => true,
        _ => character.is_control(),
    }
}

/// Escapes `text` for a string in triple double quotes.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '\\' => escaped.push_str(r"\\"),
            // Only a third quote in a row would close the string.
            '"' if escaped.ends_with("\"\"") => escaped.push_str("\\\""),
            _ if needs_escape(character) => {
                escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
