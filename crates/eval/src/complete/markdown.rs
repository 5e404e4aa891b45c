//! Tells code from prose in a chat model's reply, which is Markdown or plain text.

use super::layout::{self, Line};
use crate::marks::{FENCE, before_end_mark, find_end_in_prose, find_fence};

/// Whether a text that was to continue code starts with prose or a code fence instead.
pub(super) fn opens_like_a_chat_reply(text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    first_line.starts_with(FENCE) || layout::lines(first_line).iter().any(is_prose)
}

/// The fenced blocks that name Python or no language. The last may be open, if the reply was cut
/// off.
pub(super) fn python_blocks(markdown: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut lines = markdown.lines();
    while let Some(line) = lines.next() {
        let Some(language) = line.trim().strip_prefix(FENCE) else {
            if !blocks.is_empty() && ends_the_reply(line) {
                break;
            }
            continue;
        };
        let (block, closing_fence) = take_block(&mut lines, layout::indentation(line));
        // The closing fence may stand on the code's last line.
        let code = &block[..find_fence(&block).unwrap_or(block.len())];
        let code = before_end_mark(code, 0);
        let language = language.trim_matches(['`', ' ']).to_lowercase();
        if language.is_empty() || language.starts_with("py") {
            blocks.push(code.to_owned());
        }
        if ends_the_reply(closing_fence) {
            break;
        }
    }
    blocks
}

/// After its end mark, a model may make up further turns of the chat.
fn ends_the_reply(line: &str) -> bool {
    find_end_in_prose(line).is_some()
}

/// Takes the lines up to the closing fence, and strips the opening fence's `indentation` from them.
/// It also gives the line of that fence, which is empty if there is none.
fn take_block<'a>(lines: &mut std::str::Lines<'a>, indentation: &str) -> (String, &'a str) {
    let mut block = Vec::new();
    for line in lines {
        let line = line.strip_prefix(indentation).unwrap_or(line);
        // A fence that is indented further lies in a docstring.
        if line.starts_with(FENCE) {
            return (block.join("\n"), line);
        }
        block.push(line);
    }
    (block.join("\n"), "")
}

pub(super) fn without_leading_prose(reply: &str) -> &str {
    for block in layout::blocks(reply) {
        let starts_with_code = block.lines.first().is_some_and(|line| !is_prose(line));
        if starts_with_code || block.defined_name().is_some() {
            return &reply[block.start..];
        }
    }
    reply
}

/// Prose starts with a capitalised word, which is followed by another word or by a mark, as in
/// `Here is`, `Sure!` or `Sure, here`. A tag such as `[PYTHON]` or `<|assistant|>` counts too.
fn is_prose(line: &Line) -> bool {
    if line.word(0) == "<" || (line.word(0) == "[" && line.tokens.len() == 3) {
        return true;
    }
    let mut letters = line.word(0).chars();
    let is_capitalised =
        letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase);
    if !line.is_top_level() || !is_capitalised {
        return false;
    }

    let second = line.word(1);
    if second == "," {
        // `N, M = ...` is code.
        return !line.has_word("=");
    }
    second.starts_with(char::is_alphabetic) || second.starts_with(['!', '\''])
}
