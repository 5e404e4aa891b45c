//! Tells from its syntax what kind of mistake a person's fix mends.

mod edit;
mod piece;
mod words;

use bugsmith_diffs::DiffTag;
use bugsmith_records::{ChangeKind, Language};
use bugsmith_syntax::{Syntax, Token, TokenKind, indents, tokens};

use self::edit::Edit;
use self::piece::Piece;
use self::words::is_name;
use crate::common_ends::{CommonEnds, texts};

/// The time to compare two programs can grow with the square of their size.
const MAX_TOKENS: usize = 5_000;

/// The kind of all that differs between two whole programs.
pub fn kind_of(language: Language, clean: &str, buggy: &str) -> ChangeKind {
    let clean = statements(language, clean);
    let buggy = statements(language, buggy);
    let [clean_texts, buggy_texts] =
        [&clean, &buggy].map(|all| Vec::from_iter(all.iter().map(|one| texts(one).join(" "))));
    let common = CommonEnds::of(&clean_texts, &buggy_texts);
    let changed = common.middle(&clean).iter().chain(common.middle(&buggy));
    if changed.map(Vec::len).sum::<usize>() > MAX_TOKENS {
        return ChangeKind::Several;
    }

    let mut kinds = Vec::new();
    for change in bugsmith_diffs::changes(&clean_texts, &buggy_texts, None) {
        let (tag, right, wrong) = change.as_tag_tuple();
        match tag {
            DiffTag::Equal => {}
            DiffTag::Delete => kinds.push(ChangeKind::MissingStatement),
            DiffTag::Insert => kinds.push(ChangeKind::ExtraStatement),
            DiffTag::Replace if right.len() != wrong.len() => kinds.push(ChangeKind::Several),
            DiffTag::Replace => {
                for (right, wrong) in clean[right].iter().zip(&buggy[wrong]) {
                    kinds.extend(kinds_in_statement(right, wrong));
                }
            }
        }
    }
    kinds.dedup();
    match kinds[..] {
        // Only the indentation differs.
        [] => ChangeKind::Other,
        [only] => only,
        _ => ChangeKind::Several,
    }
}

/// The tokens of each statement that starts a line.
fn statements(language: Language, program: &str) -> Vec<Vec<Token<'_>>> {
    if let Some(table) = language.table() {
        return table.statements(program);
    }
    let mut starts = indents(program)
        .into_iter()
        .map(|indent| indent.start)
        .peekable();
    let mut statements: Vec<Vec<Token<'_>>> = Vec::new();
    let is_code =
        |token: &Token<'_>| !matches!(token.kind, TokenKind::Newline | TokenKind::Comment);
    for token in tokens(program).filter(is_code) {
        if starts
            .next_if(|&start| start <= token.range.start)
            .is_some()
        {
            statements.push(Vec::new());
        }
        if let Some(statement) = statements.last_mut() {
            statement.push(token);
        }
    }
    statements
}

fn kinds_in_statement(right: &[Token<'_>], wrong: &[Token<'_>]) -> Vec<ChangeKind> {
    if swaps_names(right, wrong) {
        return vec![ChangeKind::Variable];
    }
    let mut kinds = Vec::new();
    let mut has_moved_brackets = false;
    for change in bugsmith_diffs::changes(&plain_texts(right), &plain_texts(wrong), None) {
        let (tag, in_right, in_wrong) = change.as_tag_tuple();
        let edit = Edit {
            right: Piece::of(right, in_right),
            wrong: Piece::of(wrong, in_wrong),
        };
        if tag == DiffTag::Equal {
            continue;
        }
        // Such a bracket mostly belongs to a call that another edit adds.
        if edit.all(|token| matches!(token.text, "(" | ")")) && !edit.adds_empty_call() {
            has_moved_brackets = true;
        } else {
            kinds.push(edit.kind());
        }
    }
    if kinds.is_empty() && has_moved_brackets {
        kinds.push(ChangeKind::Operator);
    }
    kinds
}

/// `c / b` for `b / c`, which a diff takes for a removal and an addition.
fn swaps_names(right: &[Token<'_>], wrong: &[Token<'_>]) -> bool {
    let changed = Vec::from_iter(
        right
            .iter()
            .zip(wrong)
            .filter(|(one, other)| one.text != other.text),
    );
    let [(first, second), (third, fourth)] = changed[..] else {
        return false;
    };
    let is_swap = first.text == fourth.text && second.text == third.text;
    right.len() == wrong.len() && is_swap && is_name(first) && is_name(second)
}

/// The kind of quotes is no change.
fn plain_texts(tokens: &[Token<'_>]) -> Vec<String> {
    tokens
        .iter()
        .map(|token| token.text.replace('\'', "\""))
        .collect()
}

#[cfg(test)]
mod tests {
    use ChangeKind::*;

    use super::*;

    #[test]
    fn each_mistake_gets_its_kind() {
        for (clean, buggy, kind) in [
            ("a = b // 2", "a = b / 2", Operator),
            ("if a < b: c", "if a > b: c", Operator),
            ("a = (b + c) * d", "a = b + c * d", Operator),
            ("if a < b: c", "if a <= b: c", Bound),
            ("if a < 10: c", "if a < 9: c", Bound),
            (
                "for i in range(1, (n + 1)): c",
                "for i in range(1, n): c",
                Bound,
            ),
            ("a = s[1:n - 1]", "a = s[1:n]", Bound),
            ("a = s[1]", "a = s[0]", Constant),
            ("a = -1", "a = 1", Constant),
            ("if s == 'FRI': c", "if s == 'FRi': c", Constant),
            ("a = ceil(b / c)", "a = ceil(c / b)", Variable),
            ("a = int(input())", "a = input()", Call),
            ("a = input().split()", "a = input.split()", Call),
            ("a.sort(reverse=True)", "a.sort()", Call),
            (
                "print('Yes')\nprint('No')",
                "print(\"YES\")\nprint('NO')",
                OutputText,
            ),
            ("import math\na = 1", "a = 1", MissingStatement),
            ("a = 1\nb = 2", "a = 1\nprint(a)\nb = 2", ExtraStatement),
            ("a = 1\nb = c + d", "a = 0\nb = c - d", Several),
            ("if a: break", "if a: continue", Other),
        ] {
            assert_eq!(kind_of(Language::Python, clean, buggy), kind, "{buggy}");
        }
    }
}
