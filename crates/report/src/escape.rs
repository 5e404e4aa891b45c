//! Keeps text, such as operators and the names of models, from being taken for markup.

pub(crate) use bugsmith_messages::markdown_text as markdown;
use bugsmith_messages::printable;

pub(crate) fn html(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
