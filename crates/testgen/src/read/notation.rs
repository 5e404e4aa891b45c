//! Splits paragraphs into sentences, and gives each sign of mathematics one spelling.

use super::pattern::Pattern;

/// What stands for any kind of dots.
pub(super) const DOTS: char = '…';

static SENTENCE_END: Pattern = Pattern::new(r"[\w)}][.?!]\s+[A-Z(]|\n");
static LIST_MARKER: Pattern = Pattern::new(r"^\s*(-|\d+\.) ");

/// Each pattern is replaced by its text, in this order.
static SPELLINGS: [(Pattern, &str); 18] = [
    (Pattern::new(r"\\(left|right)\b|\$|'"), ""),
    (
        Pattern::new(r"\\(mathrm|textrm|text|mathit|rm)\s*\{([^{}]*)\}"),
        "$2",
    ),
    (Pattern::new(r"\{\\rm\s+([^{}]*)\}"), "$1"),
    (Pattern::new(r"\\[lcv]?dots|\.{2,}|[⋯⋮‥]|・{3,}"), "…"),
    (Pattern::new(r"\\(leqslant|leqq|leq|le)|≦|<="), "≤"),
    (Pattern::new(r"\\(geqslant|geqq|geq|ge)|≧|>="), "≥"),
    (Pattern::new(r"\\lt|＜"), "<"),
    (Pattern::new(r"\\gt|＞"), ">"),
    (Pattern::new(r"\\(neq|ne|not\s*=)|!="), "≠"),
    (Pattern::new(r"\\(times|cdot)|[×·]"), "*"),
    (Pattern::new(r"[−–]"), "-"),
    (Pattern::new(r"⁄"), "/"),
    (Pattern::new(r"\\alpha"), "α"),
    (Pattern::new(r"\\(min|max|\{|\})"), "$1"),
    (Pattern::new(r"\\[ ,;:!]|\\q?quad|~"), " "),
    (Pattern::new(r"[^\S\n]+"), " "),
    (Pattern::new(r"\{,\}"), ","),
    // Groups of digits, as in `200,000`. No list has a number that starts with a zero.
    (Pattern::new(r"\b[, ](0\d\d)"), "$1"),
];

pub(super) fn normalise(text: &str) -> String {
    let mut text = text.to_owned();
    for (pattern, spelling) in &SPELLINGS {
        text = pattern.replace(&text, spelling);
    }
    text.trim().to_owned()
}

/// The sentences of the paragraphs, as they are written.
pub(super) fn sentences(paragraphs: &[String]) -> Vec<&str> {
    let mut sentences = Vec::new();
    for paragraph in paragraphs {
        let text = LIST_MARKER.after(paragraph).unwrap_or(paragraph);
        let mut start = 0;
        for end in SENTENCE_END.regex().find_iter(text) {
            // A match ends with the line break, or with the next sentence's first letter.
            sentences.push(text[start..end.end() - 1].trim());
            start = end.end() - 1;
        }
        sentences.push(text[start..].trim());
    }
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}
