//! Finishes a prefix with a *probe*: a statement that stands wherever an appended line could.
//!
//! ```text
//! def f(marks):                  def f(marks):
//!     for mark in marks:             for mark in marks:
//!         if mark < 0:                   if mark < 0:
//!             return True                    return True
//!                                            PROBE
//!                                        PROBE
//!                                    PROBE
//!                                PROBE
//! ```
//!
//! A probe after an `if` or a loop runs whenever an appended `elif` or `else` would. A `try` gets a
//! `finally`, since an appended handler could catch what it raises.

use crate::indentation::{Indent, indents};
use crate::lexer::{Token, TokenKind, tokens};

/// The words that start a further clause of the statement before.
const CLAUSES: [&str; 4] = ["elif", "else", "except", "finally"];
/// The other words that always start a header.
const COMPOUND_STATEMENTS: [&str; 7] = ["if", "for", "while", "try", "with", "def", "class"];

/// The blocks that get a probe.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProbedBlocks {
    All,
    /// Where tests call a function, all other blocks have run before the first test.
    InFunctions,
    /// The same, and all other blocks stay open, since the rest of a file is to follow.
    InFunctionsOfFile,
}

/// The first `length` bytes of `program`, with the one-line statement `probe` at the end of each
/// block that is open there.
///
/// A statement that the cut leaves unfinished is left out, since a completion could still make
/// anything of it.
pub fn with_probes(program: &str, length: usize, probe: &str, blocks: ProbedBlocks) -> String {
    let mut lines = lines_before(program, length);
    // A decorator is a part of the definition that follows it.
    let mut unfinished = None;
    while let Some(line) = lines.pop_if(|line| !line.is_finished || line.first_word == "@") {
        unfinished = Some(line.indent);
    }

    let mut open = OpenBlocks::default();
    for line in &lines {
        open.add_line(line);
    }
    let last = lines.last();
    if let Some(indent) = unfinished {
        open.end_at(indent);
    } else if let Some(header) = last.filter(|line| line.opens_block) {
        open.0
            .push(Block::empty(format!("{} ", header.indent.text)));
    }

    let code_end = last.map_or(0, |line| line.end);
    format!("{}\n{}", &program[..code_end], open.ends(probe, blocks))
}

/// As much of a logical line as the prefix has.
struct LogicalLine<'a> {
    indent: Indent<'a>,
    /// It is never `async`, but the word after that.
    first_word: &'a str,
    /// The offset after its last token in the prefix.
    end: usize,
    is_finished: bool,
    opens_block: bool,
}

fn lines_before(program: &str, length: usize) -> Vec<LogicalLine<'_>> {
    let indents = indents(program);
    let mut lines = Vec::new();
    for (index, &indent) in indents.iter().enumerate() {
        if indent.start + indent.text.len() >= length {
            break;
        }
        let next = indents.get(index + 1);
        let text = &program[indent.start..next.map_or(program.len(), |next| next.start)];
        lines.push(LogicalLine::new(indent, text, length - indent.start));
    }
    lines
}

impl<'a> LogicalLine<'a> {
    /// The prefix has at most `length` bytes of the line's `text`.
    fn new(indent: Indent<'a>, text: &'a str, length: usize) -> Self {
        let code: Vec<Token<'a>> = tokens(text)
            .filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline))
            .collect();
        let shown = &code[..code.partition_point(|token| token.range.end <= length)];
        let first = code.iter().find(|token| token.text != "async");
        let first_word = first.map_or("", |token| token.text);

        let opens_block = shown.last().is_some_and(|token| token.text == ":");
        let is_header = COMPOUND_STATEMENTS.contains(&first_word) || CLAUSES.contains(&first_word);
        let is_whole_header = is_header && opens_block && are_brackets_closed(shown);
        Self {
            indent,
            first_word,
            end: indent.start + shown.last().map_or(0, |token| token.range.end),
            is_finished: shown.len() == code.len() || is_whole_header,
            opens_block,
        }
    }
}

fn are_brackets_closed(code: &[Token<'_>]) -> bool {
    let mut open = 0_usize;
    for token in code {
        match token.text {
            "(" | "[" | "{" => open += 1,
            ")" | "]" | "}" => open = open.saturating_sub(1),
            _ => {}
        }
    }
    open == 0
}

/// A block to which lines can be added.
struct Block<'a> {
    indent: String,
    /// The first word of its last statement, which is the header of the next block within.
    statement: &'a str,
    /// The first word of that statement's last clause.
    clause: &'a str,
}

impl Block<'_> {
    fn empty(indent: String) -> Self {
        Self {
            indent,
            statement: "",
            clause: "",
        }
    }
}

/// From the outermost on.
#[derive(Default)]
struct OpenBlocks<'a>(Vec<Block<'a>>);

impl<'a> OpenBlocks<'a> {
    fn add_line(&mut self, line: &LogicalLine<'a>) {
        self.end_at(line.indent);
        if let Some(block) = self.0.last_mut() {
            block.clause = line.first_word;
            if !CLAUSES.contains(&line.first_word) {
                block.statement = line.first_word;
            }
        }
    }

    /// Makes the block of a line with this `indent` the innermost.
    fn end_at(&mut self, indent: Indent<'_>) {
        self.0.truncate(indent.depth + 1);
        if self.0.len() <= indent.depth {
            self.0.push(Block::empty(indent.text.to_owned()));
        }
    }

    /// The lines that end each block, from the innermost on.
    fn ends(mut self, probe: &str, blocks: ProbedBlocks) -> String {
        let mut text = String::new();
        while let Some(block) = self.0.pop() {
            let outer = &self.0;
            let is_in_function = outer.iter().any(|outer| outer.statement == "def");
            if !is_in_function && blocks == ProbedBlocks::InFunctionsOfFile {
                break;
            }
            let is_probed = is_in_function || blocks == ProbedBlocks::All;
            let statement = if is_probed { probe } else { "pass" };
            let indent = &block.indent;

            if outer.last().is_some_and(|outer| outer.statement == "match") {
                // Only cases may stand here. If none applies, the probe after the `match` runs.
                if block.statement.is_empty() {
                    text += &format!("{indent}case _: {statement}\n");
                }
                continue;
            }
            if block.statement == "try" && block.clause != "finally" {
                text += &format!("{indent}finally: {statement}\n");
            }
            text += &format!("{indent}{statement}\n");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Probes the program at its `|`.
    fn probed(marked: &str, blocks: ProbedBlocks) -> String {
        let length = marked.find('|').unwrap();
        with_probes(&marked.replace('|', ""), length, "P", blocks)
    }

    #[test]
    fn each_open_block_ends_with_a_probe() {
        let cases = [
            (
                "for a in b:\n\tif a: c|\nd",
                "for a in b:\n\tif a: c\n\tP\nP\n",
            ),
            ("if a: # note|\n  b", "if a:\n P\nP\n"),
            ("if a:| b", "if a:\n P\nP\n"),
            ("try:\n a|\nexcept: b", "try:\n a\n P\nfinally: P\nP\n"),
            ("try: a\nfinally: b|\nc", "try: a\nfinally: b\nP\n"),
            ("match a:|\n case 1: b", "match a:\n case _: P\nP\n"),
            ("match a:\n case 1: b|\nc", "match a:\n case 1: b\nP\n"),
        ];
        for (marked, expected) in cases {
            assert_eq!(probed(marked, ProbedBlocks::All), expected, "{marked}");
        }
    }

    #[test]
    fn an_unfinished_statement_gives_its_place_to_a_probe() {
        let cases = [
            ("if a:\n  b = c -| d", "if a:\n  P\nP\n"),
            ("if a:\n b\nc = [1,|\n 2]", "if a:\n b\nP\n"),
            ("a\nb = '''c|\nd'''", "a\nP\n"),
            ("if a:\n b\nelif c[1:|]: d", "if a:\n b\nP\n"),
            ("a\n@b|\ndef c(): d", "a\nP\n"),
        ];
        for (marked, expected) in cases {
            assert_eq!(probed(marked, ProbedBlocks::All), expected, "{marked}");
        }
    }

    #[test]
    fn blocks_outside_functions_can_be_left_without_a_probe() {
        assert_eq!(
            probed("class A:\n async def f():|\n  b", ProbedBlocks::InFunctions),
            "class A:\n async def f():\n  P\n pass\npass\n"
        );
    }

    proptest! {
        #[test]
        fn nothing_after_the_cut_is_kept(
            prefix in r"(if|try|else|a|é|[ :@()'\n\t#\\]){0,24}",
            suffix in r"[Z ):'\n]{0,8}",
        ) {
            let program = format!("{prefix}{suffix}");
            let probed = with_probes(&program, prefix.len(), "P", ProbedBlocks::All);
            prop_assert!(!probed.contains('Z'));
        }
    }
}
