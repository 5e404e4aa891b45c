//! What can be asked of code in any language.

use std::collections::HashSet;

use bugsmith_records::Language;

use crate::braces::{self, Table};
use crate::indentation::Indent;
use crate::lexer::{Token, TokenKind};
use crate::tree::Source;
use crate::{brackets, chance, comments, indentation, lexer, lines, statements};

/// The syntax of a [`Language`]. Each method takes any text.
pub trait Syntax: Copy {
    /// It is `None` for Python, whose blocks have no braces.
    fn table(self) -> Option<&'static Table>;

    /// The tokens of `text`, with its comments and line breaks.
    fn tokens(self, text: &str) -> impl Iterator<Item = Token<'_>> {
        match self.table() {
            Some(table) => Tokens::InBraces(table.tokens(text)),
            None => Tokens::Python(lexer::tokens(text)),
        }
    }

    /// The tokens that do something.
    fn code_tokens(self, text: &str) -> Vec<Token<'_>> {
        match self.table() {
            Some(table) => table.code_tokens(text),
            None => statements::code_tokens(text),
        }
    }

    /// The identifiers and keywords of `code`.
    fn names_in(self, code: &str) -> HashSet<&str> {
        let names = self
            .tokens(code)
            .filter(|token| token.kind == TokenKind::Name);
        names.map(|token| token.text).collect()
    }

    fn parse(self, text: &str) -> Source<'_> {
        Source::with_table(text, self.table())
    }

    /// `text` without comments, blank lines and white space at the ends of lines, and with no final
    /// line break. The inside of a string is left as it is.
    fn without_comments(self, text: &str) -> String {
        match self.table() {
            Some(table) => comments::without_comments(&table.blank_out_comments(text), self),
            None => comments::without_comments(text, self),
        }
    }

    /// `text` without the lines that hold only white space, joined by `\n` and with none at the
    /// end. A blank line stays where it is part of a string's value.
    fn without_blank_lines(self, text: &str) -> String {
        lines::without_blank_lines(text, self)
    }

    /// What closes each bracket that is open at the end of `prefix`, the innermost first.
    fn closing_brackets(self, prefix: &str) -> String {
        brackets::closing_brackets(prefix, self)
    }

    /// Whether a program's `suffix` has code, but none that takes any thought.
    fn only_closes(self, suffix: &str) -> bool {
        brackets::only_closes(suffix, self)
    }

    /// The indents that have a meaning, which only Python's have.
    fn indents(self, program: &str) -> Vec<Indent<'_>> {
        match self.table() {
            Some(_) => Vec::new(),
            None => indentation::indents(program),
        }
    }

    /// The same for each block that is open at the end of `prefix`.
    fn open_blocks(self, prefix: &str) -> Vec<&str> {
        match self.table() {
            Some(_) => Vec::new(),
            None => indentation::open_blocks(prefix),
        }
    }

    /// The name by which `code` reads the clock or entropy, if it does.
    fn chance_in(self, code: &str) -> Option<String> {
        match self.table() {
            Some(table) => {
                braces::first_phrase(table, code, table.chance).map(|it| it.replace(' ', ""))
            }
            None => chance::chance_in(code).map(|name| name.to_string()),
        }
    }

    /// What starts a comment that ends with its line.
    fn comment_mark(self) -> &'static str {
        match self.table() {
            Some(_) => "//",
            None => "#",
        }
    }
}

impl Syntax for Language {
    fn table(self) -> Option<&'static Table> {
        match self {
            Self::Python => None,
            Self::Java => Some(&braces::JAVA),
            Self::JavaScript => Some(&braces::JAVASCRIPT),
            Self::Cpp => Some(&braces::CPP),
        }
    }
}

impl Syntax for Option<&'static Table> {
    fn table(self) -> Self {
        self
    }
}

enum Tokens<P, B> {
    Python(P),
    InBraces(B),
}

impl<P: Iterator, B: Iterator<Item = P::Item>> Iterator for Tokens<P, B> {
    type Item = P::Item;

    fn next(&mut self) -> Option<P::Item> {
        match self {
            Self::Python(tokens) => tokens.next(),
            Self::InBraces(tokens) => tokens.next(),
        }
    }
}
