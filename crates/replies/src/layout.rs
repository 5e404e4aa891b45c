//! Finds the lines and top-level blocks of Python code. The code may be unfinished or wrong, which
//! rules out a parser.

use bugsmith_syntax::{Token, TokenKind, indents, tokens};

/// A logical line. Brackets, strings and backslashes can spread it over several lines of text.
pub struct Line<'a> {
    /// The offset at which its indentation starts.
    pub(crate) start: usize,
    /// There is at least one, and none is a comment.
    pub(crate) tokens: Vec<Token<'a>>,
}

impl<'a> Line<'a> {
    fn starting_at(start: usize) -> Self {
        Self {
            start,
            tokens: Vec::new(),
        }
    }

    /// The offset after its last token.
    pub(crate) fn end(&self) -> usize {
        match self.tokens.last() {
            Some(token) => token.range.end,
            None => self.start,
        }
    }

    /// The line with its indentation, out of the `source` in which it was found.
    pub(crate) fn text_in<'s>(&self, source: &'s str) -> &'s str {
        &source[self.start..self.end()]
    }

    /// The text of the token at `index`, which is empty if the line has no such token.
    pub(crate) fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// The end of a header's colon. A body may follow it on the same line.
    pub(crate) fn header_end(&self) -> usize {
        let mut open_brackets = 0;
        for token in &self.tokens {
            match token.text {
                "(" | "[" | "{" => open_brackets += 1,
                ")" | "]" | "}" => open_brackets -= 1,
                ":" if open_brackets == 0 => return token.range.end,
                _ => {}
            }
        }
        self.end()
    }

    pub(crate) fn has_word(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.text == word)
    }

    pub(crate) fn is_top_level(&self) -> bool {
        let first = self.tokens.first();
        first.is_some_and(|token| token.range.start == self.start)
    }

    pub(crate) fn is_import(&self) -> bool {
        matches!(self.word(0), "import" | "from") && self.has_word("import")
    }

    /// Whether it starts as `x = 1`, `x[i] = 1` or `x, y = 1, 2` does.
    pub(crate) fn is_assignment(&self) -> bool {
        let first = self.tokens.first();
        let starts_with_name = first.is_some_and(|token| token.kind == TokenKind::Name);
        starts_with_name && matches!(self.word(1), "=" | "," | "[" | ":") && self.has_word("=")
    }

    /// Whether it starts as `x.append(1)` does.
    fn is_method_call(&self) -> bool {
        self.word(1) == "." && self.word(3) == "("
    }

    /// Whether it starts as `x += 1` does.
    fn is_update(&self) -> bool {
        let operator = self.word(1);
        operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">=")
    }

    /// The names that it binds or changes: those of a definition, an import, an assignment, or the
    /// object whose method it calls. It may give a few more.
    pub(crate) fn names_set(&self) -> Vec<&'a str> {
        let words: Vec<&str> = self.tokens.iter().map(|token| token.text).collect();
        let mut names = if let Some(name) = self.defined_name() {
            vec![name]
        } else if self.is_import() {
            words
                .into_iter()
                .skip_while(|&word| word != "import")
                .skip(1)
                .collect()
        } else if self.is_assignment() && matches!(self.word(1), "=" | ",") {
            // The targets end at the last `=` before any bracket, as in `a, b = c = f(d=1)`.
            let bracket = words.iter().position(|&word| word == "(");
            let before_bracket = &words[..bracket.unwrap_or(words.len())];
            let end = before_bracket.iter().rposition(|&word| word == "=");
            words[..end.unwrap_or(1)].to_vec()
        } else if self.is_assignment() || self.is_method_call() || self.is_update() {
            vec![self.word(0)]
        } else {
            Vec::new()
        };
        names.retain(|word| word.starts_with(|first: char| first.is_alphabetic() || first == '_'));
        names
    }

    pub(crate) fn is_docstring(&self) -> bool {
        self.tokens
            .iter()
            .all(|token| token.kind == TokenKind::String)
    }

    /// The name of the function or class whose header this is.
    pub(crate) fn defined_name(&self) -> Option<&'a str> {
        let keyword = if self.word(0) == "async" { 1 } else { 0 };
        match self.word(keyword) {
            "def" | "class" => Some(self.word(keyword + 1)),
            _ => None,
        }
    }
}

/// The logical lines that have code.
pub fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut line = Line::starting_at(0);
    let mut open_brackets = 0_usize;
    for token in tokens(text) {
        if token.kind == TokenKind::Comment {
            continue;
        }
        if token.kind == TokenKind::Newline {
            let backslash = line.tokens.pop_if(|last| last.text == "\\");
            if backslash.is_none() && open_brackets == 0 {
                lines.push(line);
                line = Line::starting_at(token.range.end);
            }
            continue;
        }
        match token.text {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        line.tokens.push(token);
    }
    lines.push(line);
    lines.retain(|line| !line.tokens.is_empty());
    lines
}

pub(crate) fn depth(line: &Line<'_>) -> usize {
    line.tokens
        .first()
        .map_or(0, |it| it.range.start - line.start)
}

/// The line at `place`, and the deeper ones that follow it.
pub(crate) fn statement_at<'l, 'a>(lines: &'l [Line<'a>], place: usize) -> &'l [Line<'a>] {
    let deeper = lines[place + 1..].iter();
    let count = deeper
        .take_while(|line| depth(line) > depth(&lines[place]))
        .count();
    &lines[place..=place + count]
}

pub(crate) fn text_of<'a>(lines: &[Line<'_>], code: &'a str) -> &'a str {
    match (lines.first(), lines.last()) {
        (Some(first), Some(last)) => &code[first.start..last.end()],
        _ => "",
    }
}

/// A top-level statement, with its decorators and its `else`.
pub(crate) struct Block<'a> {
    pub(crate) start: usize,
    pub(crate) lines: Vec<Line<'a>>,
}

impl<'a> Block<'a> {
    /// The name of the function or class that it defines at the top level.
    pub(crate) fn defined_name(&self) -> Option<&'a str> {
        let header = self.header()?;
        if !header.is_top_level() {
            return None;
        }
        header.defined_name()
    }

    /// Its text, out of the `source` in which it was found.
    pub(crate) fn text_in<'s>(&self, source: &'s str) -> &'s str {
        let end = self.lines.last().map_or(self.start, Line::end);
        &source[self.start..end]
    }

    pub(crate) fn has_word(&self, word: &str) -> bool {
        self.lines.iter().any(|line| line.has_word(word))
    }

    /// The global names that it binds or changes.
    pub(crate) fn names_set(&self) -> Vec<&'a str> {
        match self.defined_name() {
            Some(name) => vec![name],
            None => self.lines.iter().flat_map(Line::names_set).collect(),
        }
    }

    /// Whether it reads, prints or asserts, as a model does to try out its solution.
    pub(crate) fn is_trial(&self) -> bool {
        let words = ["input", "print", "assert"];
        self.defined_name().is_none() && words.iter().any(|word| self.has_word(word))
    }

    /// Its first line that is no decorator.
    fn header(&self) -> Option<&Line<'a>> {
        self.lines.iter().find(|line| line.word(0) != "@")
    }

    fn is_continued_by(&self, line: &Line<'_>) -> bool {
        let is_clause = matches!(line.word(0), "else" | "elif" | "except" | "finally");
        !line.is_top_level() || is_clause || self.header().is_none()
    }
}

pub(crate) fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    for line in lines(text) {
        if let Some(block) = blocks.last_mut()
            && block.is_continued_by(&line)
        {
            block.lines.push(line);
        } else {
            blocks.push(Block {
                start: line.start,
                lines: vec![line],
            });
        }
    }
    blocks
}

/// Whether `program` has the code of `part` in one piece, whatever their comments, docstrings and
/// spacing.
pub(crate) fn contains_code(program: &str, part: &str) -> bool {
    bare_code(program).contains(&bare_code(part))
}

/// The code alone, with a line break before each line and a space before each token.
pub(crate) fn bare_code(text: &str) -> String {
    let mut bare = String::new();
    for line in lines(text) {
        if line.is_docstring() {
            continue;
        }
        bare.push('\n');
        for token in &line.tokens {
            bare.push(' ');
            bare.push_str(token.text);
        }
    }
    bare
}

/// The lines of text that are not blank, without the white space at their ends.
pub fn non_blank_lines(text: &str) -> impl Iterator<Item = &str> {
    let trimmed = text.lines().map(str::trim_end);
    trimmed.filter(|line| !line.is_empty())
}

/// The white space with which a line of text starts.
pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// `text` with its statements moved, so that the first has this `indent`. Strings stay as they are.
pub(crate) fn indented(text: &str, indent: &str) -> String {
    let old = indentation(text);
    let mut moved = String::new();
    let mut copied = 0;
    for statement in indents(text) {
        moved += &text[copied..statement.start];
        moved += indent;
        moved += statement.text.strip_prefix(old).unwrap_or_default();
        copied = statement.start + statement.text.len();
    }
    moved + &text[copied..]
}

/// The number of the line of text in which the byte at `offset` lies, counted from 1.
pub fn line_number(text: &str, offset: usize) -> usize {
    let (line, _) = bugsmith_syntax::line_and_column(text, offset);
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_left_margin_starts_no_block_inside_brackets_strings_or_comments() {
        let text = "@a\ndef f():\n\tx = [\n1]\n# c\n\ty = '''\nz'''\n\treturn 1 + \\\n2\n\
            if x:\n  pass\nelse:\n  pass\nz";
        let starts: Vec<_> = blocks(text)
            .iter()
            .map(|block| line_number(text, block.start))
            .collect();
        assert_eq!(starts, [1, 10, 14]);
    }

    #[test]
    fn spacing_and_comments_do_not_change_code_but_an_operator_does() {
        let program = "def f(a):\n    '''Doc.'''\n\n    a+=1  # more\n    return a";
        assert!(contains_code(program, "def f(a):\n    a += 1"));
        assert!(!contains_code(program, "def f(a):\n    a -= 1"));
    }
}
