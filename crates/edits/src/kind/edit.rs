//! The kind of one change within a statement.

use bugsmith_records::ChangeKind;
use bugsmith_syntax::{Token, TokenKind};

use super::piece::Piece;
use super::words::{ORDERINGS, is_constant, is_name, is_operator};
use crate::common_ends::texts;

/// The words by which the languages print. `log` is left out, since it is also the logarithm.
const PRINTING: [&str; 7] = [
    "print", "write", "println", "printf", "console", "cout", "puts",
];

/// What the fix has in one place, and what the buggy program has there.
pub(super) struct Edit<'a> {
    pub(super) right: Piece<'a>,
    pub(super) wrong: Piece<'a>,
}

impl Edit<'_> {
    fn tokens(&self) -> impl Iterator<Item = &Token<'_>> {
        self.right.own.iter().chain(self.wrong.own)
    }

    pub(super) fn all(&self, is_so: impl Fn(&Token<'_>) -> bool) -> bool {
        self.tokens().all(is_so)
    }

    /// `input` for `input()`.
    pub(super) fn adds_empty_call(&self) -> bool {
        [self.right.own, self.wrong.own]
            .iter()
            .any(|own| texts(own).starts_with(&["(", ")"]))
    }

    pub(super) fn kind(&self) -> ChangeKind {
        let is_bracket = |token: &Token<'_>| matches!(token.text, "(" | ")");
        let is_arithmetic = |token: &Token<'_>| {
            token.kind == TokenKind::Number || is_operator(token) || is_bracket(token)
        };
        if self.is_about_output_text() {
            ChangeKind::OutputText
        } else if self.all(|token| ORDERINGS.contains(&token.text)) && self.keeps_direction() {
            ChangeKind::Bound
        } else if self.all(|token| is_operator(token) || is_bracket(token))
            && !self.adds_empty_call()
            && !self.is_sign_of_number()
        {
            ChangeKind::Operator
        } else if self.all(is_arithmetic) && !self.adds_empty_call() {
            self.kind_of_arithmetic()
        } else if self.all(is_constant) {
            ChangeKind::Constant
        } else if self.right.has_call() || self.wrong.has_call() || self.adds_empty_call() {
            ChangeKind::Call
        } else if self.replaces_one_value() {
            ChangeKind::Variable
        } else if self.is_an_argument() {
            ChangeKind::Call
        } else {
            ChangeKind::Other
        }
    }

    /// `<` for `<=` moves a bound, and `<` for `>` is another comparison.
    fn keeps_direction(&self) -> bool {
        self.all(|token| token.text.starts_with('<'))
            || self.all(|token| token.text.starts_with('>'))
    }

    /// `1` for `-1`.
    fn is_sign_of_number(&self) -> bool {
        let is_before_number = self
            .right
            .after
            .first()
            .is_some_and(|next| next.kind == TokenKind::Number);
        self.tokens().count() == 1 && is_before_number && self.all(|token| token.text == "-")
    }

    /// For an edit of numbers and operators alone.
    fn kind_of_arithmetic(&self) -> ChangeKind {
        if self.right.is_at_a_bound() || self.tokens().any(|token| ORDERINGS.contains(&token.text))
        {
            ChangeKind::Bound
        } else {
            ChangeKind::Constant
        }
    }

    /// A string that is printed, assigned or returned, and not one that is looked for.
    fn is_about_output_text(&self) -> bool {
        let piece = &self.right;
        let is_printed = piece.is_in_statement_with(&PRINTING);
        if is_printed
            && self
                .tokens()
                .any(|token| matches!(token.text, "sep" | "end"))
        {
            return true;
        }
        let is_looked_for = [piece.previous(), piece.next()]
            .iter()
            .any(|word| matches!(*word, "==" | "!=" | "in"));
        let is_stored_in_list = texts(piece.before).ends_with(&["]", "="]);
        let is_answer = !is_stored_in_list
            && matches!(piece.previous(), "=" | "return" | "else")
            && piece.surroundings().0.is_empty();
        let is_argument = piece
            .callee()
            .is_some_and(|name| !(PRINTING.contains(&name) || is_printed && name == "log"));
        let is_text =
            |token: &Token<'_>| token.kind == TokenKind::String || matches!(token.text, "," | "+");
        self.all(is_text)
            && self.tokens().any(|token| token.kind == TokenKind::String)
            && !is_looked_for
            && !is_argument
            && (is_printed || is_answer)
    }

    /// One name stands for another, or for a constant.
    fn replaces_one_value(&self) -> bool {
        let is_value = |token: &Token<'_>| is_name(token) || is_constant(token);
        self.right.own.len() == 1 && self.wrong.own.len() == 1 && self.all(is_value)
    }

    /// A whole argument is added or taken away.
    fn is_an_argument(&self) -> bool {
        self.right.callee().is_some()
            && (self.right.own.is_empty() || self.wrong.own.is_empty())
            && (self.tokens().any(|token| token.text == ",")
                || (self.right.previous() == "(" && self.right.next() == ")"))
    }
}
