//! Finds a program's imports, classes and functions by its tokens, so that it need not be whole.

use std::ops::Range;

use super::statements::ends_line;
use super::table::{Dialect, Table};
use crate::lexer::{Token, TokenKind};

const CLASS_WORDS: [&str; 5] = ["class", "struct", "interface", "enum", "record"];
const STATEMENT_WORDS: [&str; 6] = ["return", "else", "throw", "new", "await", "assert"];
/// After a closing brace, these go on with the same item.
const CONTINUATIONS: [&str; 8] = [";", ",", ".", "(", "else", "catch", "finally", "while"];

/// Something that stands at the top of a program, or in a class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item<'a> {
    pub kind: ItemKind,
    /// What it defines. It is empty for an import or a statement.
    pub name: &'a str,
    /// From its first token to its last.
    pub range: Range<usize>,
    /// The offset after its first opening brace.
    pub body_start: Option<usize>,
    /// It is false if the text ends inside it.
    pub is_closed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    /// Or any other line for the preprocessor.
    Import,
    Class,
    /// A function, a variable or a type's other name.
    Definition,
    /// A statement, a stray brace or prose.
    Other,
}

impl Table {
    /// What stands at the top of `text`.
    pub fn items<'a>(&self, text: &'a str) -> Vec<Item<'a>> {
        self.items_of(text, &self.code_tokens(text))
    }

    /// The same, with the members of each class after it.
    pub fn items_and_members<'a>(&self, text: &'a str) -> Vec<Item<'a>> {
        let mut all = Vec::new();
        for item in self.items(text) {
            let members = self.members(text, &item);
            all.push(item);
            all.extend(members);
        }
        all
    }

    /// What stands in an `item` of `text`, if that is a class.
    pub fn members<'a>(&self, text: &'a str, item: &Item<'_>) -> Vec<Item<'a>> {
        let Some(start) = item.body_start.filter(|_| item.kind == ItemKind::Class) else {
            return Vec::new();
        };
        let mut code = self.code_tokens(&text[start..item.range.end]);
        for token in &mut code {
            token.range = token.range.start + start..token.range.end + start;
        }
        if item.is_closed {
            code.truncate(
                code.iter()
                    .rposition(|token| token.text == "}")
                    .unwrap_or(0),
            );
        }
        self.items_of(text, &code)
    }

    /// The last definition of the function `name`, at the top or in a class.
    pub fn function<'a>(&self, text: &'a str, name: &str) -> Option<Item<'a>> {
        let mut all = self.items_and_members(text).into_iter();
        all.rfind(|item| item.kind == ItemKind::Definition && item.name == name)
    }

    /// How many more braces `text` opens than it closes.
    pub fn open_braces(&self, text: &str) -> isize {
        let mut open = 0;
        for token in self.tokens(text) {
            open += isize::from(token.text == "{") - isize::from(token.text == "}");
        }
        open
    }

    /// Whether every function must stand in a class.
    pub fn needs_class(&self) -> bool {
        self.dialect == Dialect::Java
    }

    /// Whether a program starts in a function `main`, and not at its top.
    pub fn needs_main(&self) -> bool {
        self.dialect != Dialect::JavaScript
    }

    fn items_of<'a>(&self, text: &'a str, mut code: &[Token<'a>]) -> Vec<Item<'a>> {
        let mut items = Vec::new();
        while !code.is_empty() {
            let length = self.item_length(text, code);
            let (own, rest) = code.split_at(length.unwrap_or(code.len()));
            let (kind, name) = self.describe(own);
            let brace = own.iter().find(|token| token.text == "{");
            items.push(Item {
                kind,
                name,
                range: own[0].range.start..own[own.len() - 1].range.end,
                body_start: brace.map(|token| token.range.end),
                is_closed: length.is_some(),
            });
            code = rest;
        }
        items
    }

    /// The number of tokens in the first item of `code`, if it ends.
    fn item_length(&self, text: &str, code: &[Token<'_>]) -> Option<usize> {
        let mut open = 0_usize;
        for (place, token) in code.iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open = open.saturating_sub(1),
                _ => {}
            }
            let next = code.get(place + 1);
            let has_ended = if self.is_directive(code) {
                next.is_none_or(|next| ends_line(text, token, next))
            } else if open > 0 {
                false
            } else if token.text == "}" {
                next.is_none_or(|next| !CONTINUATIONS.contains(&next.text))
            } else {
                let is_last_value = next.is_none() && token.ends_value();
                self.ends_statement(text, token, next)
                    || (is_last_value && self.has_optional_semicolons())
            };
            if has_ended {
                return Some(place + 1);
            }
        }
        None
    }

    fn describe<'a>(&self, item: &[Token<'a>]) -> (ItemKind, &'a str) {
        if self.imports.contains(&item[0].text) {
            return (ItemKind::Import, "");
        }

        if STATEMENT_WORDS.contains(&item[0].text) {
            return (ItemKind::Other, "");
        }

        // The name stands before the first of these. Annotations and template parameters come first.
        let mut angles = 0_usize;
        let mut end = item.len();
        for (place, token) in item.iter().enumerate() {
            let follows_annotation = place >= 2 && item[place - 2].text == "@";
            match token.text {
                "<" => angles += 1,
                ">" => angles = angles.saturating_sub(1),
                word if angles == 0 && CLASS_WORDS.contains(&word) => {
                    if let Some(name) = item.get(place + 1).filter(|it| it.kind == TokenKind::Name)
                    {
                        return (ItemKind::Class, name.text);
                    }
                }
                "(" | "=" | "{" | ";" if angles == 0 && !follows_annotation => {
                    end = place;
                    break;
                }
                _ => {}
            }
        }

        let is_keyword = |word: &str| self.keywords.split(' ').any(|known| known == word);
        match &item[..end] {
            [.., before, name]
                if before.text != "." && name.kind == TokenKind::Name && !is_keyword(name.text) =>
            {
                (ItemKind::Definition, name.text)
            }
            // JavaScript takes a value apart, as in `const { a } = require("b")`.
            [word] if matches!(word.text, "const" | "let" | "var") => (ItemKind::Definition, ""),
            _ => (ItemKind::Other, ""),
        }
    }
}
