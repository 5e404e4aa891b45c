//! Finds the Python code in a chat model's reply, which is Markdown or plain prose.

use super::instance::InstanceToComplete;
use super::layout::{self, Line};

const FENCE: &str = "```";

/// The code block that is most likely the answer. A reply without blocks is taken from its first
/// line of code on.
pub(super) fn code_in(reply: &str, instance: &InstanceToComplete) -> String {
    let after_thinking = reply.rsplit("</think>").next().unwrap_or(reply);
    let blocks = python_blocks(after_thinking);

    // Blocks before the last one with the function quote the question or a first attempt. Those
    // after it show a call or the output.
    let with_function = blocks
        .iter()
        .rfind(|block| instance.function_in(block).is_some());
    let longest = blocks.iter().max_by_key(|block| block.len());
    match with_function.or(longest) {
        Some(block) => block.clone(),
        None => without_leading_prose(after_thinking).to_owned(),
    }
}

/// The fenced blocks that name Python or no language. The last may be open, if the reply was cut
/// off.
fn python_blocks(markdown: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut lines = markdown.lines();
    while let Some(line) = lines.next() {
        let Some(language) = line.trim().strip_prefix(FENCE) else {
            continue;
        };
        let block = take_block(&mut lines, layout::indentation(line));
        let language = language.trim_matches(['`', ' ']).to_lowercase();
        if language.is_empty() || language.starts_with("py") {
            blocks.push(block);
        }
    }
    blocks
}

/// Takes the lines up to the closing fence, and strips the opening fence's `indentation` from them.
fn take_block(lines: &mut std::str::Lines<'_>, indentation: &str) -> String {
    let mut block = Vec::new();
    for line in lines {
        let line = line.strip_prefix(indentation).unwrap_or(line);
        // A fence that is indented further lies in a docstring.
        if line.starts_with(FENCE) {
            break;
        }
        block.push(line);
    }
    block.join("\n")
}

fn without_leading_prose(reply: &str) -> &str {
    for block in layout::blocks(reply) {
        let starts_with_code = block.lines.first().is_some_and(|line| !is_prose(line));
        if starts_with_code || block.defined_name().is_some() {
            return &reply[block.start..];
        }
    }
    reply
}

/// Prose starts with a capitalised word, which is followed by another word or by a mark, as in
/// `Here is`, `Sure!` or `Sure, here`.
fn is_prose(line: &Line) -> bool {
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
