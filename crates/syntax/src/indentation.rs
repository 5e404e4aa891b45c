//! How deep each statement of a program stands, and with which white space.

use crate::lexer::{TokenKind, tokens};

/// Python counts a tab as far as the next multiple of eight.
const TAB_WIDTH: usize = 8;
const USUAL_STEP: &str = "    ";

/// The white space in front of a statement that starts a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Indent<'a> {
    /// The offset of the line's start.
    pub start: usize,
    pub text: &'a str,
    /// How many blocks the statement is in.
    pub depth: usize,
}

/// The indents of a program's statements. A line within brackets or within a string has none.
pub fn indents(program: &str) -> Vec<Indent<'_>> {
    let mut indents = Vec::new();
    let mut open_widths = vec![0];
    let mut open_brackets = 0_usize;
    let mut line_start = Some(0);
    let mut previous = "";

    for token in tokens(program) {
        if token.kind == TokenKind::Newline {
            let ends_statement = open_brackets == 0 && previous != "\\";
            line_start = ends_statement.then_some(token.range.end);
        } else if let Some(start) = line_start.take()
            && token.kind != TokenKind::Comment
        {
            let text = &program[start..token.range.start];
            let width = width_of(text);
            open_widths.retain(|&open| open < width);
            let depth = open_widths.len();
            open_widths.push(width);
            indents.push(Indent { start, text, depth });
        }

        match token.text {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        previous = token.text;
    }
    indents
}

fn width_of(indent: &str) -> usize {
    let mut width = 0;
    for character in indent.chars() {
        width += if character == '\t' {
            TAB_WIDTH - width % TAB_WIDTH
        } else {
            1
        };
    }
    width
}

/// The white space of each block that is open at the end of `prefix`, from the outermost on.
pub fn open_blocks(prefix: &str) -> Vec<&str> {
    let mut open = Vec::new();
    for indent in indents(prefix) {
        open.truncate(indent.depth);
        open.push(indent.text);
    }
    open
}

/// `program` with `blocks[depth]` in front of each statement. Deeper ones go on in equal steps.
pub fn reindent(program: &str, blocks: &[&str]) -> String {
    let step = blocks.get(1).copied().unwrap_or(USUAL_STEP);
    let mut result = String::with_capacity(program.len());
    let mut copied = 0;
    for indent in indents(program) {
        let known_depth = indent.depth.min(blocks.len().saturating_sub(1));
        result += &program[copied..indent.start];
        result += blocks.get(known_depth).copied().unwrap_or_default();
        result += &step.repeat(indent.depth - known_depth);
        copied = indent.start + indent.text.len();
    }
    result + &program[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: &str = "if a:\n  if (b\n and c):\n   d = '''\n e'''\n  f\ng";

    #[test]
    fn only_statements_have_a_depth() {
        let depths: Vec<usize> = indents(PROGRAM).iter().map(|indent| indent.depth).collect();
        assert_eq!(depths, [0, 1, 2, 1, 0]);
        assert_eq!(open_blocks("if a:\n\tif b:\n\t\tc\n\td"), ["", "\t"]);
    }

    #[test]
    fn reindenting_leaves_brackets_and_strings_alone() {
        assert_eq!(
            reindent(PROGRAM, &["", "\t"]),
            "if a:\n\tif (b\n and c):\n\t\td = '''\n e'''\n\tf\ng"
        );
    }
}
