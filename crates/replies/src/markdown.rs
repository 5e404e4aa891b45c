//! Tells code from prose in a chat model's reply, which is Markdown or plain text.

use bugsmith_records::Language::Python;
use bugsmith_syntax::{Source, TokenKind, tokens};

use crate::layout::{self, Line};
use crate::marks::{FENCE, before_end_mark, find_end_in_prose, find_fence};

/// Markdown's other fence.
const TILDES: &str = "~~~";
/// What models write at the end of their reasoning.
const ENDS_OF_THINKING: [&str; 6] = [
    "</think>",
    "</thinking>",
    "</thought>",
    "</reasoning>",
    "[/THINK]",
    "<|end_of_thought|>",
];
/// After a fence, these start code and name no language.
const OPENING_KEYWORDS: [&str; 9] = [
    "def", "class", "import", "from", "async", "@", "for", "if", "while",
];

/// Whether a text that was to continue code starts with prose or a code fence instead.
pub fn opens_like_a_chat_reply(text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    first_line.starts_with(FENCE) || layout::lines(first_line).iter().any(is_prose)
}

/// Whether `text` has anything of a chat reply, though perhaps only in a string.
pub fn has_marks_of_chat(text: &str) -> bool {
    let mut marks = [FENCE, TILDES].into_iter().chain(ENDS_OF_THINKING);
    marks.any(|mark| text.contains(mark)) || opens_like_a_chat_reply(text.trim_start_matches('\n'))
}

/// What follows the model's reasoning. A server may have cut off the tag that opens it.
pub(crate) fn after_thinking(reply: &str) -> &str {
    let mut answer_start = 0;
    let mut line_start = 0;
    for line in reply.split_inclusive('\n') {
        for tag in ENDS_OF_THINKING {
            if let Some(offset) = line.rfind(tag)
                && !is_text_in_code(line, offset)
            {
                answer_start = answer_start.max(line_start + offset + tag.len());
            }
        }
        line_start += line.len();
    }
    &reply[answer_start..]
}

/// Whether what starts at `offset` lies in a string, or in a docstring or a comment of a body.
fn is_text_in_code(line: &str, offset: usize) -> bool {
    let Some(token) = tokens(line).find(|token| token.range.contains(&offset)) else {
        return false;
    };
    // An apostrophe in prose opens a string that never ends.
    let is_string = token.kind == TokenKind::String && token.text.ends_with(['"', '\'']);
    is_string || line.starts_with('\t') || line.starts_with("    ")
}

/// The line that opens a code block.
struct Opening<'a> {
    /// What stands before each line of the block: the indentation of a list, or the `>` of a quote.
    margin: &'a str,
    fence: &'static str,
    /// What follows the fence: a language, the first line of code, or both.
    info: &'a str,
}

impl<'a> Opening<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let text = line.trim_start_matches([' ', '\t', '>']);
        let margin = &line[..line.len() - text.len()];
        for fence in [FENCE, TILDES] {
            if text.starts_with(fence) {
                let info = text.trim_start_matches(['`', '~']).trim();
                return Some(Self {
                    margin,
                    fence,
                    info,
                });
            }
        }

        // A fence may end a sentence, but one that is spoken of has more words after it.
        let (_, info) = text.split_once(FENCE)?;
        let info = info.trim_start_matches('`').trim();
        info.chars().all(char::is_alphanumeric).then_some(Self {
            margin: "",
            fence: FENCE,
            info,
        })
    }

    /// The code on the fence's own line, which is mostly empty. There is none if the block is in
    /// another language than Python.
    fn python_code(&self) -> Option<&'a str> {
        if starts_as_code(self.info) {
            return Some(self.info);
        }
        let (language, rest) = self.info.split_once(' ').unwrap_or((self.info, ""));
        if !language.is_empty() && !language.to_lowercase().starts_with("py") {
            return None;
        }
        // Otherwise the rest is for the eye, as in `title="main.py"`.
        let first_word = rest.split_whitespace().next().unwrap_or_default();
        Some(if OPENING_KEYWORDS.contains(&first_word) {
            rest.trim_start()
        } else {
            ""
        })
    }

    /// Takes the lines up to the closing fence, without their margin. It also gives the line of
    /// that fence, which is empty if there is none.
    fn take_block(&self, lines: &mut std::str::Lines<'a>) -> (Vec<&'a str>, &'a str) {
        let mut block = Vec::new();
        for line in lines {
            let line = match line.strip_prefix(self.margin) {
                Some(rest) => rest,
                None if line == self.margin.trim_end() => "",
                None => line,
            };
            // A fence that is indented further lies in a docstring.
            if line.starts_with(self.fence) {
                return (block, line);
            }
            block.push(line);
        }
        (block, "")
    }
}

fn starts_as_code(info: &str) -> bool {
    layout::lines(info).first().is_some_and(|line| {
        OPENING_KEYWORDS.contains(&line.word(0)) || line.word(1) == "(" || line.is_assignment()
    })
}

/// The fenced blocks that name Python or no language. The last may be open, if the reply was cut
/// off. The first may lack its opening fence, if that was the end of the prompt.
pub(crate) fn python_blocks(markdown: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut rest = markdown;
    if let Some((code, after_code)) = unopened_block(markdown) {
        blocks.push(before_end_mark(Python, code, 0).trim_end().to_owned());
        rest = after_code;
    }

    let mut lines = rest.lines();
    while let Some(line) = lines.next() {
        let Some(opening) = Opening::parse(line) else {
            if !blocks.is_empty() && ends_the_reply(line) {
                break;
            }
            continue;
        };

        let is_one_line = opening.info.ends_with(opening.fence);
        let (mut block, closing_fence) = if is_one_line {
            (Vec::new(), "")
        } else {
            opening.take_block(&mut lines)
        };
        if let Some(first_line) = opening.python_code() {
            if !first_line.is_empty() {
                block.insert(0, first_line);
            }
            let block = block.join("\n");
            // The closing fence may stand on the code's last line.
            let code = &block[..find_fence(Python, &block).unwrap_or(block.len())];
            blocks.push(before_end_mark(Python, code, 0).to_owned());
        }
        if ends_the_reply(closing_fence) {
            break;
        }
    }
    blocks
}

/// The content of each fenced block, whatever language it names.
pub(crate) fn all_blocks(markdown: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut lines = markdown.lines();
    while let Some(line) = lines.next() {
        if let Some(opening) = Opening::parse(line)
            && !opening.info.ends_with(opening.fence)
        {
            let (block, _) = opening.take_block(&mut lines);
            blocks.push(block.join("\n"));
        }
    }
    blocks
}

/// The code before the first fence, and the rest of the reply, if that fence follows code.
fn unopened_block(markdown: &str) -> Option<(&str, &str)> {
    let (before, from_fence) = markdown.split_at(find_fence(Python, markdown)?);
    let code = without_leading_prose(before);
    let lines = layout::lines(code);
    let does_something = |line: &Line| ["(", "=", "return"].iter().any(|word| line.has_word(word));
    if !lines.iter().any(does_something) || Source::parse(code).has_error() {
        return None;
    }

    // With an even number of fences, or with a language, the first opens a block of its own.
    let after_fence = &from_fence[FENCE.len()..];
    let names_language = after_fence.starts_with(char::is_alphabetic);
    let is_closing = !names_language && from_fence.matches(FENCE).count() % 2 == 1;
    Some((code, if is_closing { after_fence } else { from_fence }))
}

/// After its end mark, a model may make up further turns of the chat.
fn ends_the_reply(line: &str) -> bool {
    find_end_in_prose(line).is_some()
}

pub(crate) fn without_leading_prose(reply: &str) -> &str {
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
