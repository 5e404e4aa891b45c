//! A program as a list of statements, without its comments, docstrings and layout.

use std::borrow::Cow;

use bugsmith_records::Language;
use bugsmith_syntax::braces::Table;
use bugsmith_syntax::{Indent, Syntax, Token, TokenKind, indents, open_blocks, tokens};

use crate::plain_words::{plain_words, plain_words_in_braces};
use crate::statement_edit::StatementEdit;
use crate::{align, renaming};

/// A repair may have so many times the tokens of its program, and then so many more.
const MAX_GROWTH: usize = 10;
const SPARE_TOKENS: usize = 2000;

const HEADER_WORDS: [&str; 13] = [
    "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class",
    "async", "case",
];

/// A program's statements. It need not be valid.
pub struct Program<'a> {
    pub language: Language,
    pub(crate) text: &'a str,
    pub(crate) statements: Vec<Statement<'a>>,
    /// Each string that stands alone, as it is written.
    pub docstrings: Vec<&'a str>,
}

/// A simple statement, or the header of a block. So `if a: b` is two, as it is on two lines.
#[derive(Debug, Clone)]
pub(crate) struct Statement<'a> {
    /// How many blocks it is in. Where braces tell that, they are statements and this is 0.
    pub(crate) depth: usize,
    pub(crate) words: Vec<Cow<'a, str>>,
    /// As it is written, from its first token to its last.
    text: &'a str,
    /// That of the line in which it stands, which it may share with others.
    indent: Indent<'a>,
    /// A header's is kept, since it may hold a project's tests or be the whole body.
    docstring: Option<&'a str>,
}

impl PartialEq for Statement<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.depth == other.depth && self.words == other.words
    }
}

impl Statement<'_> {
    fn is_header(&self) -> bool {
        self.text.ends_with(':')
    }
}

impl<'a> Program<'a> {
    pub fn read(language: Language, text: &'a str) -> Self {
        let mut program = Self {
            language,
            text,
            statements: Vec::new(),
            docstrings: Vec::new(),
        };
        if let Some(table) = language.table() {
            program.add_statements_in_braces(table);
            return program;
        }
        let code: Vec<Token<'a>> = tokens(text).filter(is_code).collect();

        let indents = indents(text);
        let mut rest = code.as_slice();
        for (place, &indent) in indents.iter().enumerate() {
            let end = indents.get(place + 1).map_or(text.len(), |next| next.start);
            let (line, later) = rest.split_at(rest.partition_point(|it| it.range.start < end));
            program.add_line(line, indent);
            rest = later;
        }
        program
    }

    fn add_statements_in_braces(&mut self, table: &Table) {
        for statement in table.statements(self.text) {
            let words = plain_words_in_braces(table, &statement);
            if let (Some(first), Some(last)) = (statement.first(), statement.last()) {
                let start = first.range.start;
                // A semicolon that is no edit may still be needed.
                match self.statements.last_mut() {
                    Some(before) if words.is_empty() => {
                        before.text = &self.text[before.indent.start..last.range.end]
                    }
                    _ => self.statements.push(Statement {
                        depth: 0,
                        words,
                        text: &self.text[start..last.range.end],
                        indent: Indent {
                            start,
                            text: "",
                            depth: 0,
                        },
                        docstring: None,
                    }),
                }
            }
        }
    }

    fn add_line(&mut self, line: &[Token<'a>], indent: Indent<'a>) {
        let (header, body) = line.split_at(header_length(line));
        self.add_statement(header, indent.depth, indent);
        let depth = indent.depth + usize::from(!header.is_empty());
        for statement in body.split(|token| token.text == ";") {
            self.add_statement(statement, depth, indent);
        }
    }

    fn add_statement(&mut self, statement: &[Token<'a>], depth: usize, indent: Indent<'a>) {
        let (Some(first), Some(last)) = (statement.first(), statement.last()) else {
            return;
        };
        let text = &self.text[first.range.start..last.range.end];
        if !statement.iter().all(Token::is_constant_string) {
            self.statements.push(Statement {
                depth,
                words: plain_words(statement),
                text,
                indent,
                docstring: None,
            });
            return;
        }
        self.docstrings.push(text);
        if let Some(header) = self.statements.last_mut().filter(|it| it.is_header()) {
            header.docstring.get_or_insert(text);
        }
    }

    /// Whether `text` has over `most` tokens of code. It stops reading once that is clear.
    pub fn has_more_tokens(language: Language, text: &str, most: usize) -> bool {
        language.tokens(text).filter(is_code).nth(most).is_some()
    }

    /// A repair of it that has more tokens is far larger, and is not worth a run.
    pub fn most_tokens_of_a_repair(&self) -> usize {
        MAX_GROWTH * self.size() + SPARE_TOKENS
    }

    /// The number of tokens that count.
    pub fn size(&self) -> usize {
        self.statements.iter().map(|it| it.words.len()).sum()
    }

    /// Whether the two differ only in comments, docstrings, layout and quotes.
    pub fn has_code_of(&self, other: &Self) -> bool {
        self.statements == other.statements
    }

    /// Its text before the statements of `ending`, if it ends with those.
    pub fn before(&self, ending: &Program<'_>) -> Option<&'a str> {
        let start = self.statements.len().checked_sub(ending.statements.len())?;
        let own = &self.statements[start..];
        // Out of its file, the ending may seem less deep.
        let is_same = own
            .iter()
            .zip(&ending.statements)
            .all(|(own, other)| own.words == other.words);
        Some(&self.text[..own.first().filter(|_| is_same)?.indent.start])
    }

    /// The edits of the fewest tokens that make `other` of it, in order.
    pub fn edits_to(&self, other: &Self) -> Vec<StatementEdit<'a>> {
        align::edits(&self.statements, &other.statements)
    }

    /// Its text with the names that `original` has for the variables which it has renamed. It is
    /// `None` if there are none, or if nothing else differs.
    pub fn with_names_of(&self, original: &Self) -> Option<String> {
        let text = renaming::undo(original, self)?;
        let is_all = Program::read(self.language, &text).has_code_of(original);
        (!is_all).then_some(text)
    }

    /// Its text with these `edits`, which must be in order. What comes before them stays byte for
    /// byte, as the rest of a project's file must.
    pub fn with_edits(&self, edits: &[&StatementEdit<'a>]) -> String {
        let Some(first) = edits.first() else {
            return self.text.to_owned();
        };
        // The statement before may have to move to a line of its own, as `b` of `if a: b` does.
        let (kept_bytes, start, blocks) = match self.statements.get(first.at.saturating_sub(1)) {
            Some(Statement { indent, .. }) => (
                indent.start,
                self.statements
                    .partition_point(|it| it.indent.start < indent.start),
                if self.language.is_python() {
                    open_blocks_at(self.text, *indent)
                } else {
                    Vec::new()
                },
            ),
            None => (0, 0, Vec::new()),
        };

        let mut text = self.text[..kept_bytes].to_owned();
        for statement in self.edited_from(start, edits) {
            text += &indentation(&blocks, statement.depth);
            text += statement.text;
            if let Some(docstring) = statement.docstring {
                text += &format!("\n{}{docstring}", indentation(&blocks, statement.depth + 1));
            }
            text.push('\n');
        }
        text
    }

    /// The statements from `start` on, after `edits` that lie there.
    pub(crate) fn edited_from(
        &self,
        start: usize,
        edits: &[&StatementEdit<'a>],
    ) -> Vec<Statement<'a>> {
        let mut edited = Vec::new();
        let mut copied = start;
        for edit in edits {
            edited.extend_from_slice(&self.statements[copied.min(edit.at)..edit.at]);
            copied = edit.at + usize::from(edit.takes_out);
            if let Some(mut new) = edit.new.clone() {
                // A new docstring could bring tests of its own, but may be all of a body.
                new.docstring = new.docstring.and(Some("''"));
                if edit.takes_out && new.is_header() {
                    new.docstring = self.statements[edit.at].docstring.or(new.docstring);
                }
                edited.push(new);
            }
        }
        edited.extend_from_slice(&self.statements[copied..]);
        edited
    }
}

fn is_code(token: &Token<'_>) -> bool {
    !matches!(token.kind, TokenKind::Comment | TokenKind::Newline) && token.text != "\\"
}

/// The number of tokens up to the colon of a line's header, or 0 if the line opens no block.
fn header_length(line: &[Token<'_>]) -> usize {
    if !line
        .first()
        .is_some_and(|first| HEADER_WORDS.contains(&first.text))
    {
        return 0;
    }
    let mut open_brackets = 0_usize;
    let mut open_lambdas = 0_usize;
    for (place, token) in line.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
            _ if open_brackets > 0 => {}
            "lambda" => open_lambdas += 1,
            ":" if open_lambdas > 0 => open_lambdas -= 1,
            // `case` may also be a variable, as in `case: int = 1`.
            ":" if place == 1 && line[0].text == "case" => return 0,
            ":" => return place + 1,
            _ => {}
        }
    }
    0
}

/// The white space of each block around the line with this `indent`, and then its own.
fn open_blocks_at<'a>(text: &'a str, indent: Indent<'a>) -> Vec<&'a str> {
    let mut blocks = open_blocks(&text[..indent.start]);
    blocks.resize(indent.depth, "");
    blocks.push(indent.text);
    blocks
}

fn indentation(blocks: &[&str], depth: usize) -> String {
    if let Some(&known) = blocks.get(depth) {
        return known.to_owned();
    }
    let deepest = blocks.last().copied().unwrap_or_default();
    let levels = depth + 1 - blocks.len().max(1);
    format!("{deepest}{}", "    ".repeat(levels))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::size_of;

    fn size_between(old: &str, new: &str) -> usize {
        let edits =
            Program::read(Language::Python, old).edits_to(&Program::read(Language::Python, new));
        size_of(&Vec::from_iter(&edits))
    }

    #[test]
    fn comments_docstrings_and_layout_are_no_edit() {
        let plain = "def f(a):\n    if a:\n        b = 1\n        return b + 2\n";
        for other in [
            "# Mended.\ndef f(a):  # here\n\n\tif a:\n\t\tb=1\n\t\treturn b+2",
            "def f(a):\r\n  '''Doc.'''\r\n  if a: b = 1; return b + 2;\r\n",
            "def f(\n  a,\n):\n  if (a):\n    b = \\\n 1\n    return (b\n      + 2)",
        ] {
            assert_eq!(size_between(plain, other), 0, "{other}");
        }
    }

    #[test]
    fn each_token_that_comes_goes_or_changes_counts_once() {
        for (old, new, size) in [
            ("a = b - c", "a = b + c", 1),
            ("a = b - c", "a = c - b", 2),
            ("a = b", "a = abs(b)", 3),
            ("f(x)", "a = f(b)\nf(x)", 6),
            ("a = 1\na = 1\nb = 3", "a = 1\na = 2\nb = 4", 2),
            (
                "for a in b:\n  c\n  return d",
                "for a in b:\n  c\nreturn d",
                1,
            ),
            ("a = 1", "", 3),
        ] {
            assert_eq!(size_between(old, new), size, "{new}");
        }
    }

    #[test]
    fn some_edits_leave_the_file_above_and_the_docstring_as_they_are() {
        let old = Program::read(
            Language::Python,
            "x=1 # y\nclass A:\n\tdef f(s):\n\t\t'doc'\n\t\tif a: b\n\t\tc",
        );
        let new = Program::read(
            Language::Python,
            "x=1\nclass A:\n  def f(s):\n    if z:\n      b\n      d\n    e",
        );
        let edits = old.edits_to(&new);
        assert_eq!(edits.len(), 3);
        assert_eq!(
            old.with_edits(&[&edits[0], &edits[1]]),
            "x=1 # y\nclass A:\n\tdef f(s):\n\t    'doc'\n\t    if z:\n\t        b\n\t        d\n\t    c\n"
        );
    }

    #[test]
    fn two_edits_far_apart_in_a_long_file_stay_two() {
        let old: String = (0..4000)
            .map(|line| format!("a{line} = f({line})\n"))
            .collect();
        let new = old.replace("f(1)", "g(1)").replace("f(3998)", "g(3998)");
        assert_eq!(size_between(&old, &new), 2);
    }

    /// Valid programs whose statements are often alike.
    fn programs() -> impl Strategy<Value = String> {
        let statement =
            "(a = [12]|f\\(a,?\\)|'doc'|if [ab]: f\\(b\\)|while a:\n  [ab]\n  b; c)( # c)?\n";
        prop::collection::vec(statement, 0..6).prop_map(|lines| lines.concat())
    }

    proptest! {
        #[test]
        fn all_edits_together_make_the_other_program(old in programs(), new in programs()) {
            let (old, new) = (Program::read(Language::Python, &old), Program::read(Language::Python, &new));
            let edits = old.edits_to(&new);
            let edited = old.with_edits(&Vec::from_iter(&edits));
            prop_assert!(Program::read(Language::Python, &edited).has_code_of(&new), "{edited}");
        }

        #[test]
        fn any_two_texts_can_be_compared(
            old in "(if|lambda|[aé:;,()'\"#\\\\ \t\n]){0,24}",
            new in "(if|lambda|[aé:;,()'\"#\\\\ \t\n]){0,24}",
        ) {
            let (old, new) = (Program::read(Language::Python, &old), Program::read(Language::Python, &new));
            let edits = old.edits_to(&new);
            prop_assert_eq!(edits.is_empty(), old.has_code_of(&new));
            old.with_edits(&Vec::from_iter(edits.iter().step_by(2)));
            new.with_names_of(&old);
        }
    }
}
