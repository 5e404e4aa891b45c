//! The lines and top-level blocks of Python that may be unfinished or wrong, which rules out a parser.

use bugsmith_syntax::{Token, TokenKind, tokens};

/// A logical line: brackets, strings and backslashes can spread it over several.
pub(super) struct Line<'a> {
    /// Where its indentation starts.
    pub(super) start: usize,
    /// Without comments, and never empty.
    pub(super) tokens: Vec<Token<'a>>,
}

impl<'a> Line<'a> {
    pub(super) fn end(&self) -> usize {
        self.tokens
            .last()
            .map_or(self.start, |token| token.range.end)
    }

    /// The text of a token, or nothing.
    pub(super) fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub(super) fn is_top_level(&self) -> bool {
        self.tokens
            .first()
            .is_some_and(|token| token.range.start == self.start)
    }

    pub(super) fn is_import(&self) -> bool {
        matches!(self.word(0), "import" | "from") && self.has("import")
    }

    pub(super) fn is_docstring(&self) -> bool {
        self.tokens
            .iter()
            .all(|token| token.kind == TokenKind::String)
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.text == word)
    }

    /// The name of the function or class whose header this is.
    pub(super) fn defines(&self) -> Option<&'a str> {
        let keyword = usize::from(self.word(0) == "async");
        matches!(self.word(keyword), "def" | "class").then(|| self.word(keyword + 1))
    }
}

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut line) = (
        Vec::new(),
        Line {
            start: 0,
            tokens: Vec::new(),
        },
    );
    let mut depth = 0_usize;
    for token in tokens(text) {
        match (token.kind, token.text) {
            (TokenKind::Comment, _) => {}
            (TokenKind::Newline, _) => {
                if line.tokens.pop_if(|last| last.text == "\\").is_none() && depth == 0 {
                    lines.push(std::mem::replace(
                        &mut line,
                        Line {
                            start: token.range.end,
                            tokens: Vec::new(),
                        },
                    ));
                }
            }
            (_, text) => {
                match text {
                    "(" | "[" | "{" => depth += 1,
                    ")" | "]" | "}" => depth = depth.saturating_sub(1),
                    _ => {}
                }
                line.tokens.push(token);
            }
        }
    }
    lines.push(line);
    lines.retain(|line| !line.tokens.is_empty());
    lines
}

/// A top-level statement, with its decorators and its `else`.
pub(super) struct Block<'a> {
    pub(super) start: usize,
    pub(super) lines: Vec<Line<'a>>,
}

impl<'a> Block<'a> {
    pub(super) fn header(&self) -> Option<&Line<'a>> {
        self.lines.iter().find(|line| line.word(0) != "@")
    }

    pub(super) fn defines(&self) -> Option<&'a str> {
        self.header().filter(|line| line.is_top_level())?.defines()
    }
}

pub(super) fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    for line in lines(text) {
        let goes_on =
            !line.is_top_level() || matches!(line.word(0), "else" | "elif" | "except" | "finally");
        match blocks.last_mut() {
            Some(block) if goes_on || block.header().is_none() => block.lines.push(line),
            _ => blocks.push(Block {
                start: line.start,
                lines: vec![line],
            }),
        }
    }
    blocks
}

/// The last definition of `name`, which is the one that counts.
pub(super) fn definition<'a>(text: &'a str, name: &str) -> Option<Block<'a>> {
    blocks(text)
        .into_iter()
        .rfind(|block| block.defines() == Some(name))
}

/// Whether `program` has the code of `part` in one piece, whatever the comments, docstrings and spacing.
pub(super) fn holds(program: &str, part: &str) -> bool {
    let spell = |text: &str| {
        let mut spelled = String::new();
        for line in lines(text).iter().filter(|line| !line.is_docstring()) {
            spelled.push('\n');
            spelled.extend(line.tokens.iter().flat_map(|token| [" ", token.text]));
        }
        spelled
    };
    spell(program).contains(&spell(part))
}

/// The number, from 1, of the line in which byte `at` lies.
pub(super) fn line_number(text: &str, at: usize) -> usize {
    1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_left_margin_starts_no_block_inside_brackets_strings_or_comments() {
        let text = "@a\ndef f():\n\tx = [\n1]\n# c\n\ty = '''\nz'''\n\treturn 1 + \\\n2\nif x:\n  pass\nelse:\n  pass\nz";
        let starts: Vec<_> = blocks(text)
            .iter()
            .map(|block| line_number(text, block.start))
            .collect();
        assert_eq!(starts, [1, 10, 14]);
    }

    #[test]
    fn spacing_and_comments_do_not_change_code_but_an_operator_does() {
        let program = "def f(a):\n    '''Doc.'''\n\n    a+=1  # more\n    return a";
        assert!(holds(program, "def f(a):\n    a += 1"));
        assert!(!holds(program, "def f(a):\n    a -= 1"));
    }
}
