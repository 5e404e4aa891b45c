//! Where a mutant is cut into a buggy prefix and a suffix.

use bugsmith_records::Cut;
use bugsmith_syntax::{TokenKind, line_ends, tokens};

use crate::Recipe;

/// Finds the cuts of the mutants of one reference. All offsets are bytes of that reference.
pub(crate) struct Cutter<'a> {
    clean: &'a str,
    /// Where each token of code ends. It is `None` unless the recipe asks for cuts inside lines.
    token_ends: Option<Vec<usize>>,
}

impl<'a> Cutter<'a> {
    pub(crate) fn new(clean: &'a str, recipe: &Recipe) -> Self {
        let token_ends = if recipe.inline_cuts {
            Some(code_token_ends(clean))
        } else {
            None
        };
        Self { clean, token_ends }
    }

    /// Cuts at the end of each line, from the changed line to the last line but one. If the recipe
    /// asks for it, there is also a cut at the end of the first token that shows the change.
    pub(crate) fn cuts(&self, buggy: &str, change_end: usize) -> Vec<Cut> {
        let mut ends: Vec<usize> = line_ends(self.clean, change_end)
            .filter(|&end| self.shows_bug(buggy, end))
            .collect();

        if let Some(token_ends) = &self.token_ends {
            let inline_end = token_ends
                .iter()
                .find(|&&end| end >= change_end && self.shows_bug(buggy, end));
            if let Some(&end) = inline_end {
                ends.push(end);
                ends.sort_unstable();
            }
            remove_needless_ends(&mut ends, token_ends);
        }

        ends.into_iter().map(|end| self.cut_at(end)).collect()
    }

    /// A removal shows only once something follows it. Until then, the buggy prefix is also how the
    /// reference starts.
    fn shows_bug(&self, buggy: &str, end: usize) -> bool {
        let (buggy_prefix, _) = self.cut_at(end).split(buggy);
        !self.clean.starts_with(buggy_prefix)
    }

    fn cut_at(&self, end: usize) -> Cut {
        Cut {
            suffix_bytes: self.clean.len() - end,
        }
    }
}

fn code_token_ends(program: &str) -> Vec<usize> {
    tokens(program)
        .filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline))
        .map(|token| token.range.end)
        .collect()
}

/// Both lists are in ascending order.
fn remove_needless_ends(ends: &mut Vec<usize>, token_ends: &[usize]) {
    // Of several cuts that have the same number of tokens before them, the first is enough.
    ends.dedup_by_key(|end| token_ends.partition_point(|token_end| token_end <= end));

    // After the last token, only comments are left to complete.
    let code_end = token_ends.last().copied().unwrap_or(0);
    ends.retain(|&end| end < code_end);
}
