//! Finds what a model writes that is not Python: its special tokens, and Markdown's fences.

use bugsmith_syntax::{TokenKind, tokens};

/// Opens or closes a code block.
pub(crate) const FENCE: &str = "```";

/// The special tokens that end a text, which some servers pass on. The first two stand for all that
/// are spelt like `<|endoftext|>` and `<|im_end|>`.
pub(crate) const END_MARKS: [&str; 8] = [
    "<|",
    "<｜",
    "</s>",
    "<eos>",
    "<end_of_turn>",
    "<EOT>",
    "<file_sep>",
    "<fim_pad>",
];

/// The offset of the first of `marks` in `program`, from byte `from` on. One in a string or a
/// comment does not count, since a program may well work on such text.
pub(crate) fn find_in_code(program: &str, from: usize, marks: &[&str]) -> Option<usize> {
    // Few programs have any, and this is far quicker than reading their tokens.
    if !marks.iter().any(|mark| program[from..].contains(mark)) {
        return None;
    }
    for token in tokens(program) {
        let start = token.range.start;
        let starts_mark = marks.iter().any(|mark| program[start..].starts_with(mark));
        if start >= from && token.kind == TokenKind::Symbol && starts_mark {
            return Some(start);
        }
    }
    None
}

/// `program` up to the first end mark. Its first `given` bytes are never cut.
pub(crate) fn before_end_mark(program: &str, given: usize) -> &str {
    match find_in_code(program, given, &END_MARKS) {
        Some(end) => &program[..end],
        None => program,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_ends_the_code_but_not_a_string_or_a_comment() {
        let code = "x = '</s>'  # not <|im_end|>\ny = x";
        for mark in ["</s>", "<|eot_id|>", "<｜end▁of▁sentence｜>", "<eos>", ""] {
            assert_eq!(before_end_mark(&format!("{code}{mark}"), 0), code);
        }
    }
}
