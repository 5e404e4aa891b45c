//! Finds what a model writes that is no code: its special tokens, and Markdown's fences.

use bugsmith_records::Language;
use bugsmith_syntax::{Syntax, TokenKind};

/// Opens or closes a code block.
pub(crate) const FENCE: &str = "```";

/// The special tokens that end a text or a turn, which some servers pass on.
const ENDS_OF_TEXT: [&str; 8] = [
    "</s>",
    "<eos>",
    "<end_of_turn>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|im_end|>",
    "<|eot_id|>",
    "<｜end▁of▁sentence｜>",
];
/// In code, any other special token ends it too. No code starts as the first two do.
const OTHER_MARKS: [&str; 5] = ["<|", "<｜", "<EOT>", "<file_sep>", "<fim_pad>"];

/// The offset of the first code fence in `program`.
pub fn find_fence(language: Language, program: &str) -> Option<usize> {
    find_in_code(language, program, 0, &[FENCE])
}

/// The offset of the first special token in `program`, from byte `from` on.
pub fn find_special_token(language: Language, program: &str, from: usize) -> Option<usize> {
    find_in_code(
        language,
        program,
        from,
        &[&ENDS_OF_TEXT[..], &OTHER_MARKS].concat(),
    )
}

/// Where a line of prose or a comment has the end of the model's text. A token that is only spoken
/// of stands after a space or a quote, and `<s>…</s>` is HTML.
pub(crate) fn find_end_in_prose(line: &str) -> Option<usize> {
    let start = ENDS_OF_TEXT
        .iter()
        .filter_map(|mark| line.find(mark))
        .min()?;
    let before = &line[..start];
    let is_spoken_of = before.ends_with([' ', '\'', '"', '`']) && !before.ends_with(FENCE);
    if is_spoken_of || before.contains("<s>") {
        return None;
    }
    Some(start)
}

/// `program` up to the special token that ends it, if any. Its first `given` bytes are never cut.
pub fn before_end_mark(language: Language, program: &str, given: usize) -> &str {
    let code = &program[..find_special_token(language, program, given).unwrap_or(program.len())];
    for comment in language
        .tokens(code)
        .filter(|token| token.kind == TokenKind::Comment)
    {
        if let Some(offset) = find_end_in_prose(comment.text)
            && comment.range.start + offset >= given
        {
            return &code[..comment.range.start + offset];
        }
    }
    code
}

/// The offset of the first of `marks` in `program`, from byte `from` on. One in a string or a
/// comment does not count, since a program may well work on such text.
fn find_in_code(language: Language, program: &str, from: usize, marks: &[&str]) -> Option<usize> {
    // Few programs have any, and this is far quicker than reading their tokens.
    if !marks.iter().any(|mark| program[from..].contains(mark)) {
        return None;
    }
    for token in language.tokens(program) {
        let start = token.range.start;
        let starts_mark = marks.iter().any(|mark| program[start..].starts_with(mark));
        if start >= from && token.kind == TokenKind::Symbol && starts_mark {
            return Some(start);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use bugsmith_records::Language::Python;

    use super::*;

    #[test]
    fn a_mark_ends_a_comment_that_does_not_speak_of_it() {
        assert_eq!(
            before_end_mark(Python, "# done<|endoftext|>x\n y", 0),
            "# done"
        );
    }

    #[test]
    fn a_mark_ends_the_code_unless_it_is_text() {
        let code = "x = '</s>'  # not <|im_end|>\ny = x";
        for mark in ["</s>", "<|eot_id|>", "<｜end▁of▁sentence｜>", "<eos>", ""] {
            assert_eq!(before_end_mark(Python, &format!("{code}{mark}"), 0), code);
        }
    }
}
