//! Keeps text, such as operators and the names of models, from being taken for markup.

pub(super) use bugsmith_records::markdown_text as markdown;
use bugsmith_records::printable;

pub(super) fn html(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
