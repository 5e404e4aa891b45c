//! Where a pair is cut inside a line.

use std::ops::Range;

use bugsmith_diffs::{DiffOp, DiffTag};
use bugsmith_edits::{CommonEnds, texts};
use bugsmith_records::Language;
use bugsmith_syntax::{Syntax, Token, TokenKind};

use crate::spacing::Spacing;

/// How many bytes each prefix has.
pub(super) struct PrefixBytes {
    pub(super) rejected: usize,
    pub(super) accepted: usize,
}

/// The first token ends after which the two programs agree, and by which a reader could see the
/// bug.
pub(super) fn cut(
    language: Language,
    rejected: &str,
    accepted: &str,
    spacing: Spacing,
) -> Option<PrefixBytes> {
    let rejected_tokens: Vec<Token<'_>> = language.tokens(rejected).collect();
    let accepted_tokens: Vec<Token<'_>> = language.tokens(accepted).collect();
    let common = CommonEnds::of_tokens(&rejected_tokens, &accepted_tokens);
    let shown = tokens_until_shown(&rejected_tokens, &accepted_tokens)?;
    let most_left_over = common.at_end.min(rejected_tokens.len() - shown);
    let accepted_text = spacing.visible(accepted);

    for left_over in (1..=most_left_over).rev() {
        let last_buggy = rejected_tokens[..rejected_tokens.len() - left_over].last()?;
        let last_clean = accepted_tokens[..accepted_tokens.len() - left_over].last()?;
        let buggy_text = spacing.visible(&rejected[..last_buggy.range.end]);
        if let Some(ends) = cut_after(last_buggy, last_clean, &buggy_text, &accepted_text) {
            return Some(ends);
        }
    }
    None
}

/// The first token ends by which a reader could see a bug, though more changes follow.
pub(super) fn early_cut(
    language: Language,
    rejected: &str,
    accepted: &str,
    spacing: Spacing,
) -> Option<PrefixBytes> {
    let rejected_tokens: Vec<Token<'_>> = language.tokens(rejected).collect();
    let accepted_tokens: Vec<Token<'_>> = language.tokens(accepted).collect();
    let shown = tokens_until_shown(&rejected_tokens, &accepted_tokens)?;

    let changes = bugsmith_diffs::changes(&texts(&rejected_tokens), &texts(&accepted_tokens), None);
    let is_at_cut = |change: &&DiffOp| {
        change.tag() == DiffTag::Equal
            && (change.old_range().start..=change.old_range().end).contains(&shown)
    };
    let same = changes.iter().find(is_at_cut)?;
    let clean_count = same.new_range().start + shown - same.old_range().start;
    let last_buggy = rejected_tokens[..shown].last()?;
    let last_clean = accepted_tokens[..clean_count].last()?;

    let buggy_text = spacing.visible(&rejected[..last_buggy.range.end]);
    cut_after(
        last_buggy,
        last_clean,
        &buggy_text,
        &spacing.visible(accepted),
    )
}

/// The cut after these two tokens, if the bug shows by then and they end no line. The texts are the
/// visible ones of the buggy prefix and of the whole accepted program.
fn cut_after(
    last_buggy: &Token<'_>,
    last_clean: &Token<'_>,
    buggy_text: &str,
    accepted_text: &str,
) -> Option<PrefixBytes> {
    // `a /` is how `a // b` starts.
    let departs = !accepted_text.starts_with(buggy_text);
    let ends_line = [last_buggy.kind, last_clean.kind].contains(&TokenKind::Newline);
    (departs && !ends_line).then_some(PrefixBytes {
        rejected: last_buggy.range.end,
        accepted: last_clean.range.end,
    })
}

/// How many of the rejected tokens it takes to see one of the changes.
///
/// As with mutants, most changes do not show at once: `print(r` could go on as right code does. So
/// they need what closes the changed expression.
fn tokens_until_shown(rejected: &[Token<'_>], accepted: &[Token<'_>]) -> Option<usize> {
    let mut counts = Vec::new();
    for change in bugsmith_diffs::changes(&texts(rejected), &texts(accepted), None) {
        let written = change.old_range();
        if change.tag() == DiffTag::Equal {
            continue;
        }
        if shows_at_once(rejected, written.clone()) {
            counts.push(written.end);
        } else {
            counts.extend(end_of_expression(rejected, written.end));
        }
    }
    counts.into_iter().min()
}

/// Whether the `written` tokens end in a literal, an operator, or the right side of an operator.
fn shows_at_once(tokens: &[Token<'_>], written: Range<usize>) -> bool {
    let [.., before, last] = &tokens[..written.end] else {
        return false;
    };
    let is_literal = matches!(last.kind, TokenKind::Number | TokenKind::String);
    !written.is_empty() && (is_literal || is_operator(last) || is_operator(before))
}

fn is_operator(token: &Token<'_>) -> bool {
    let is_sign = token
        .text
        .starts_with(['+', '-', '*', '/', '%', '<', '>', '=', '!', '&', '|', '^']);
    is_sign || matches!(token.text, "and" | "or" | "not")
}

/// The number of tokens up to the one that closes what is being written at `start`.
fn end_of_expression(tokens: &[Token<'_>], start: usize) -> Option<usize> {
    let mut open_brackets = 0_usize;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" if open_brackets > 1 => open_brackets -= 1,
            ")" | "]" | "}" => return Some(index + 1),
            "," | ":" | "else" | "\n" if open_brackets == 0 => return Some(index + 1),
            _ => {}
        }
    }
    None
}
