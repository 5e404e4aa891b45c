//! Keeps text, such as operators and the names of models, from being taken for markup.

const MARKDOWN_SYNTAX: &str = "\\|*<[`";

pub(super) fn html(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

pub(super) fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if MARKDOWN_SYNTAX.contains(character) {
            escaped.push('\\');
        }
        if character.is_control() {
            escaped.push(' ');
        } else {
            escaped.push(character);
        }
    }
    escaped
}
