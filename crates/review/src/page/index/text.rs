//! Cuts programs down to the parts that are worth showing or searching.

/// `text` after its first `count` lines.
pub(super) fn skip_lines(text: &str, count: usize) -> &str {
    if count == 0 {
        return text;
    }
    match memchr::memchr_iter(b'\n', text.as_bytes()).nth(count - 1) {
        Some(line_break) => &text[line_break + 1..],
        None => "",
    }
}

/// `text` without the first lines that it shares with `other`, which need not be searched twice.
pub(super) fn without_shared_lines<'a>(text: &'a str, other: &str) -> &'a str {
    if text == other {
        return "";
    }
    let shared = &text.as_bytes()[..common_prefix_length(text, other)];
    let last_line_break = memchr::memrchr(b'\n', shared);
    &text[last_line_break.unwrap_or(0)..]
}

/// How many bytes two texts share at their start. They may end inside a character.
pub(crate) fn common_prefix_length(text: &str, other: &str) -> usize {
    text.bytes()
        .zip(other.bytes())
        .take_while(|(byte, other_byte)| byte == other_byte)
        .count()
}

/// Joins `parts` into the form in which a record's text is searched.
pub(super) fn search_text(parts: &[&str]) -> String {
    let mut text = parts.join("\n");
    text.make_ascii_lowercase();
    text
}
