//! Puts a statement in prose above a program.

const TRIPLE_QUOTE: &str = r#"""""#;
const ESCAPED_TRIPLE_QUOTE: &str = r#"\"\"\""#;

/// A docstring that holds `text`. Where a raw string can, it spares backslashes their escapes.
pub(crate) fn docstring(text: &str) -> String {
    if text.contains('\\') && !text.contains(TRIPLE_QUOTE) {
        return format!("r{TRIPLE_QUOTE}\n{text}\n{TRIPLE_QUOTE}\n");
    }
    let escaped = text
        .replace('\\', r"\\")
        .replace(TRIPLE_QUOTE, ESCAPED_TRIPLE_QUOTE);
    format!("{TRIPLE_QUOTE}\n{escaped}\n{TRIPLE_QUOTE}\n")
}
