//! Makes a program count its steps: each round of a loop, and each call of one of its functions.
//!
//! No line moves, so that a compiler's messages still fit.

use super::table::Table;
use super::with_insertions;
use crate::lexer::{Token, TokenKind};
use crate::tree::{Source, children};

impl Table {
    /// `program` with the statement `step` at the start of each loop's and function's body. It must
    /// be an `if` without an `else`, since a loop's body is made its `else`.
    pub fn with_steps(&'static self, program: &str, step: &str) -> String {
        let mut insertions = Vec::new();
        for offset in self.loop_bodies(program) {
            insertions.push((offset, format!(" {step} else ")));
        }
        for offset in self.function_bodies(program) {
            insertions.push((offset, format!(" {step} ")));
        }
        with_insertions(program, insertions)
    }

    /// Loops are found by their tokens, since contest programs have most of theirs in macros.
    fn loop_bodies(&self, program: &str) -> Vec<usize> {
        let code = self.code_tokens(program);
        let mut offsets = Vec::new();
        // For each open bracket, the word before it.
        let mut open: Vec<&str> = Vec::new();
        let mut closed = "";
        for (place, token) in code.iter().enumerate() {
            let word_before = |back: usize| place.checked_sub(back).map_or("", |it| code[it].text);
            let next = code.get(place + 1).map_or("", |it: &Token<'_>| it.text);
            match token.text {
                "do" if word_before(1) != "." && next != ":" => offsets.push(token.range.end),
                "(" | "{" => {
                    let ends_do = word_before(2) == "}" && closed == "do";
                    let is_keyword =
                        word_before(2) != "." && !(word_before(1) == "while" && ends_do);
                    open.push(if is_keyword { word_before(1) } else { "" });
                }
                ")" | "}" => {
                    closed = open.pop().unwrap_or_default();
                    // Before a semicolon, a `while` may be the end of a `do` without braces.
                    if closed == "for" || (closed == "while" && next != ";") {
                        offsets.push(token.range.end);
                    }
                }
                _ => {}
            }
        }
        offsets
    }

    fn function_bodies(&'static self, program: &str) -> Vec<usize> {
        let source = Source::with_table(program, Some(self));
        let mut offsets = Vec::new();
        for function in source
            .nodes()
            .filter(|it| self.functions.contains(&it.kind()))
        {
            let Some(body) = function
                .child_by_field_name("body")
                .filter(|it| it.kind() == self.block)
            else {
                continue;
            };
            let mut parts = children(body);
            parts.retain(|part| !part.is_extra());
            // `"use strict"` counts only as the first statement.
            let is_directive = |text: &str| {
                self.tokens(text)
                    .next()
                    .is_some_and(|it| it.kind == TokenKind::String)
            };
            if let [brace, first, ..] = parts[..]
                && !brace.is_missing()
                && !is_directive(source.text_of(first))
            {
                offsets.push(brace.end_byte());
            }
        }
        offsets
    }
}
