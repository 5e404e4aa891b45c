//! The one change that spans all that differs between a clean and a buggy program.

use std::ops::Range;

use bugsmith_records::Language;
use bugsmith_syntax::{Edit, Syntax, Token, line_and_column};

use crate::common_ends::CommonEnds;

/// The bytes of each program that the other lacks.
pub struct LocatedChange {
    pub in_clean: Range<usize>,
    pub in_buggy: Range<usize>,
}

impl LocatedChange {
    /// From the first token that differs to the last. Outside it, spacing may differ too.
    pub fn of_tokens(language: Language, clean: &str, buggy: &str) -> Self {
        let clean_tokens: Vec<Token<'_>> = language.tokens(clean).collect();
        let buggy_tokens: Vec<Token<'_>> = language.tokens(buggy).collect();
        let common = CommonEnds::of_tokens(&clean_tokens, &buggy_tokens);
        let range_in = |code: &str, all: &[Token<'_>]| {
            let start = all
                .get(common.at_start)
                .map_or(code.len(), |it| it.range.start);
            start..common.middle(all).last().map_or(start, |it| it.range.end)
        };
        Self {
            in_clean: range_in(clean, &clean_tokens),
            in_buggy: range_in(buggy, &buggy_tokens),
        }
    }

    /// The two are the same outside it, byte for byte. It splits no token, and lines that only one
    /// program has are taken whole, with the break before them.
    pub fn exact(language: Language, clean: &str, buggy: &str) -> Self {
        let lines = Self::of_pieces(&lines_after_breaks(clean), &lines_after_breaks(buggy));
        if lines.in_clean.is_empty() || lines.in_buggy.is_empty() {
            return lines;
        }
        Self::of_pieces(
            &tokens_and_gaps(language, clean),
            &tokens_and_gaps(language, buggy),
        )
    }

    /// Each list of pieces makes up its program.
    fn of_pieces(clean: &[&str], buggy: &[&str]) -> Self {
        let common = CommonEnds::of(clean, buggy);
        let bytes = |pieces: &[&str]| pieces.iter().map(|piece| piece.len()).sum::<usize>();
        let start = bytes(&clean[..common.at_start]);
        Self {
            in_clean: start..start + bytes(common.middle(clean)),
            in_buggy: start..start + bytes(common.middle(buggy)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.in_clean.is_empty() && self.in_buggy.is_empty()
    }

    /// As an edit of the clean program.
    pub fn to_edit(&self, buggy: &str) -> Edit {
        Edit {
            range: self.in_clean.clone(),
            replacement: buggy[self.in_buggy.clone()].to_owned(),
        }
    }

    /// The first line of `buggy` that is wrong, or else the one before which lines are missing.
    pub fn buggy_line(&self, clean: &str, buggy: &str) -> usize {
        let written = &buggy[self.in_buggy.clone()];
        let mut offset = self.in_buggy.end - written.trim_start().len();
        let missing = clean[self.in_clean.clone()].trim_start_matches([' ', '\t']);
        if written.is_empty() && missing.starts_with('\n') {
            offset += 1;
        }
        let (line, _) = line_and_column(buggy, offset);
        line
    }
}

fn lines_after_breaks(code: &str) -> Vec<&str> {
    split_at_offsets(code, code.match_indices('\n').map(|(offset, _)| offset))
}

fn tokens_and_gaps(language: Language, code: &str) -> Vec<&str> {
    let edges = language
        .tokens(code)
        .flat_map(|token| [token.range.start, token.range.end]);
    split_at_offsets(code, edges)
}

/// No piece is empty.
fn split_at_offsets(code: &str, offsets: impl Iterator<Item = usize>) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for end in offsets.chain([code.len()]) {
        if end > start {
            pieces.push(&code[start..end]);
            start = end;
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_exact_change_has_whole_tokens_or_whole_lines() {
        for (clean, buggy, from, to, buggy_line) in [
            (
                "a = 1\nb = total",
                "a = 1\nb = totals",
                "total",
                "totals",
                2,
            ),
            ("if a <= b: c", "if a < b: c", "<=", "<", 1),
            ("f(1)\ng(2)", "f(1)\nh(1)\ng(2)", "", "\nh(1)", 2),
            ("f(1)\nh(1)\ng(2)", "f(1)\ng(2)", "\nh(1)", "", 2),
            ("if a:\n  b\nc", "if a:\n  b\n  c", "", "  ", 3),
        ] {
            let change = LocatedChange::exact(Language::Python, clean, buggy);
            assert_eq!(&clean[change.in_clean.clone()], from);
            assert_eq!(&buggy[change.in_buggy.clone()], to);
            assert_eq!(change.buggy_line(clean, buggy), buggy_line, "{buggy}");
        }
    }

    proptest! {
        #[test]
        fn an_exact_change_makes_the_buggy_text(clean in "[aé(' \n]{0,12}", buggy in "[aé(' \n]{0,12}") {
            let change = LocatedChange::exact(Language::Python, &clean, &buggy);
            let edit = change.to_edit(&buggy);
            let mut changed = clean.clone();
            changed.replace_range(edit.range, &edit.replacement);
            prop_assert_eq!(&changed, &buggy);
            prop_assert!(change.buggy_line(&clean, &buggy) <= buggy.split('\n').count());
        }
    }
}
