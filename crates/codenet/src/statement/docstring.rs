//! Any text as a Python string literal that a person can still read.

/// The quotes get lines of their own, so a quote or backslash at the text's end cannot reach them.
pub(super) fn quote(text: &str) -> String {
    let quotes = ["\"\"\"", "'''"]
        .into_iter()
        .find(|quotes| !text.contains(quotes));
    let (prefix, quotes, body) = match quotes.filter(|_| !text.contains(needs_escape)) {
        Some(quotes) => (
            if text.contains('\\') { "r" } else { "" },
            quotes,
            text.to_owned(),
        ),
        None => ("", "\"\"\"", escape(text)),
    };
    format!("{prefix}{quotes}\n{body}\n{quotes}\n")
}

/// Python refuses NUL and rewrites CR. At several of the others, `str.splitlines` would break a line.
fn needs_escape(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(character, '\u{2028}' | '\u{2029}')
}

fn escape(text: &str) -> String {
    let mut body = String::new();
    for character in text.chars() {
        match character {
            '\\' => body.push_str("\\\\"),
            '"' if body.ends_with("\"\"") => body.push_str("\\\""),
            _ if needs_escape(character) => {
                body.push_str(&format!("\\u{:04x}", u32::from(character)))
            }
            _ => body.push(character),
        }
    }
    body
}
