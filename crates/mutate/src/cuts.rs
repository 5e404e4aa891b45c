//! Where a mutant is cut into a buggy prefix and a suffix.
//!
//! A prefix must show the bug, and a suffix must hold code. All offsets are bytes of the reference.

use std::sync::Arc;

use bugsmith_records::{Cut, Language};
use bugsmith_syntax::{Edit, Syntax, Token, TokenKind, line_ends};

use crate::Recipe;

/// The cuts of one mutant. Those at line ends are shared with the other mutants of its reference,
/// since a list for each would grow with the square of the program.
pub(crate) struct Cuts {
    inline: Option<Cut>,
    at_line_ends: Arc<[Cut]>,
    /// The index of the first of those that is this mutant's.
    first_line: usize,
    /// Those whose buggy prefix an earlier mutant has too, in order.
    repeats: Vec<Cut>,
    /// Whether a cut was refused for leaving only closing brackets to write.
    pub(crate) has_closing_cut: bool,
}

impl Cuts {
    /// A program to repair has one instance, in which it is whole.
    pub(crate) fn at_end() -> Self {
        Self {
            inline: Some(Cut::AT_END),
            at_line_ends: Arc::default(),
            first_line: 0,
            repeats: Vec::new(),
            has_closing_cut: false,
        }
    }

    /// The cuts in the order of the text, without the repeats.
    pub(crate) fn to_vec(&self) -> Vec<Cut> {
        let own_lines = &self.at_line_ends[self.first_line..];
        let mut repeats = self.repeats.iter().peekable();
        let mut cuts = Vec::new();
        for cut in self.inline.iter().chain(own_lines) {
            if repeats.next_if_eq(&cut).is_none() {
                cuts.push(*cut);
            }
        }
        cuts
    }

    pub(crate) fn len(&self) -> usize {
        let own_lines = self.at_line_ends.len() - self.first_line;
        usize::from(self.inline.is_some()) + own_lines - self.repeats.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Leaves out `repeats`, which are some of these cuts, in order.
    pub(crate) fn leave_out(&mut self, repeats: Vec<Cut>) {
        self.repeats = repeats;
    }
}

/// Finds the cuts of the mutants of one reference.
pub(crate) struct Cutter<'a> {
    language: Language,
    clean: &'a str,
    cuts_inside_lines: bool,
    code: Vec<Token<'a>>,
    /// A cut must lie before this offset.
    task_end: usize,
    /// The line breaks at which a mutant may be cut.
    line_ends: Vec<usize>,
    /// A cut for each of `line_ends`.
    line_cuts: Arc<[Cut]>,
}

impl<'a> Cutter<'a> {
    pub(crate) fn new(language: Language, clean: &'a str, recipe: &Recipe) -> Self {
        let code = language.code_tokens(clean);
        // Closing braces are to the other languages what the end of the last line is to Python.
        let refuses_closing = recipe.refuses_closing_cuts() || !language.is_python();
        let is_task = |token: &&Token<'_>| !(token.is_closing() && refuses_closing);
        let task_end = code
            .iter()
            .rfind(is_task)
            .map_or(0, |token| token.range.end);

        let mut ends = Vec::new();
        for (line, end) in clean.split('\n').zip(line_ends(clean, 0)) {
            // A blank line is inside a string, and a cut after it would repeat the one before.
            if end < task_end && !line.trim().is_empty() {
                ends.push(end);
            }
        }
        if recipe.inline_cuts {
            remove_ends_that_add_no_token(language, &mut ends, clean);
        }

        Self {
            language,
            clean,
            cuts_inside_lines: recipe.inline_cuts,
            code,
            task_end,
            line_cuts: ends.iter().map(|&end| cut_at(clean, end)).collect(),
            line_ends: ends,
        }
    }

    /// Cuts at the end of each line, from the one that shows the change on. If the recipe asks for
    /// it, there is also a cut inside that line.
    pub(crate) fn cuts(&self, edit: &Edit) -> Cuts {
        let shown_at = self.shown_at(edit);
        let mut first_line = self.line_ends.partition_point(|&end| end < shown_at);
        let line_end = self.line_ends.get(first_line).copied();

        let mut inline = None;
        let mut has_closing_cut = false;
        if self.cuts_inside_lines
            && let Some(last) = self.last_token_of_inline_prefix(edit, shown_at, line_end)
            && let Some(next) = self.code.get(last + 1)
        {
            let end = self.code[last].range.end;
            has_closing_cut = end >= self.task_end;
            if !has_closing_cut {
                inline = Some(cut_at(self.clean, end));
            }
            // A cut at the end of this line would only add white space or a comment.
            if line_end.is_some_and(|end| end <= next.range.start) {
                first_line += 1;
            }
        }

        Cuts {
            inline,
            at_line_ends: Arc::clone(&self.line_cuts),
            first_line,
            repeats: Vec::new(),
            has_closing_cut,
        }
    }

    /// The first offset at which the buggy prefix is not also how the reference starts. For a
    /// removal, that takes some of the code that follows it.
    fn shown_at(&self, edit: &Edit) -> usize {
        let same_bytes = departure(self.clean, edit).offset - edit.range.start;
        let Some(same_after_change) = same_bytes.checked_sub(edit.replacement.len()) else {
            return edit.range.end;
        };
        let index = self.first_token_to_reach(edit.range.end + same_after_change + 1);
        match self.code.get(index) {
            Some(token) => token.range.end,
            None => self.clean.len(),
        }
    }

    /// The index of the first token at whose end a reader could see the bug.
    ///
    /// Most changes do not show in their first token: `if n` or `result` could go on as right code
    /// does. So the prefix goes on to what closes the changed expression, or to the end of the
    /// line.
    fn last_token_of_inline_prefix(
        &self,
        edit: &Edit,
        shown_at: usize,
        line_end: Option<usize>,
    ) -> Option<usize> {
        let shows_at_once = self.shows_at_once(edit);
        let mut open_brackets = 0_usize;
        let mut last = None;

        for index in self.first_token_to_reach(edit.range.end)..self.code.len() {
            let token = &self.code[index];
            if line_end.is_some_and(|end| token.range.end > end) {
                break;
            }

            let mut closes = false;
            if token.range.start >= edit.range.end {
                closes = open_brackets == 0
                    && matches!(token.text, ")" | "]" | "}" | ":" | ";" | "else");
                match token.text {
                    "(" | "[" | "{" => open_brackets += 1,
                    ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
                    _ => {}
                }
            }

            if token.range.end >= shown_at {
                last = Some(index);
                if shows_at_once || closes {
                    break;
                }
            }
        }
        last
    }

    /// Whether `edit` writes an operator, a number, or the right side of an operator.
    fn shows_at_once(&self, edit: &Edit) -> bool {
        let written: Vec<Token<'_>> = self.language.tokens(&edit.replacement).collect();
        let tokens_before = self.first_token_to_reach(edit.range.start + 1);
        let previous = self.code[..tokens_before].last();

        match written.as_slice() {
            [] => false,
            [token] if token.kind == TokenKind::Number => true,
            [_] if previous.is_some_and(takes_operand) => true,
            _ => written.iter().all(is_operator),
        }
    }

    /// The index of the first token of code that ends at or after `offset`.
    fn first_token_to_reach(&self, offset: usize) -> usize {
        self.code.partition_point(|token| token.range.end < offset)
    }
}

/// Where a mutant first differs from its reference.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Departure {
    offset: usize,
    /// What the mutant has there, unless it ends there.
    byte: Option<u8>,
}

pub(crate) fn departure(clean: &str, edit: &Edit) -> Departure {
    let after_change = clean[edit.range.end..].bytes();
    let mut offset = edit.range.start;
    for byte in edit.replacement.bytes().chain(after_change) {
        if clean.as_bytes().get(offset) != Some(&byte) {
            return Departure {
                offset,
                byte: Some(byte),
            };
        }
        offset += 1;
    }
    Departure { offset, byte: None }
}

fn is_operator(token: &Token<'_>) -> bool {
    takes_operand(token) || matches!(token.text, "and" | "or" | "not" | "&&" | "||")
}

/// Whether a value follows `token`, and not a whole new expression as it does after `=` or `and`.
fn takes_operand(token: &Token<'_>) -> bool {
    match token.text {
        "in" | "is" => true,
        "(" | ")" | "[" | "]" | "{" | "}" | "," | ":" | ";" | "=" | ":=" | "&&" | "||" => false,
        _ => token.kind == TokenKind::Symbol,
    }
}

fn cut_at(clean: &str, end: usize) -> Cut {
    Cut {
        suffix_bytes: clean.len() - end,
    }
}

/// Of several line ends that have the same number of tokens before them, the first is enough.
fn remove_ends_that_add_no_token(language: Language, ends: &mut Vec<usize>, program: &str) {
    let token_ends: Vec<usize> = language
        .tokens(program)
        .filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline))
        .map(|token| token.range.end)
        .collect();
    ends.dedup_by_key(|end| token_ends.partition_point(|token_end| token_end <= end));
}

#[cfg(test)]
mod tests {
    use bugsmith_syntax::{Family, Source};

    use super::*;

    /// For each mutant that has a cut, the last line of its first buggy prefix under `wide`.
    fn first_prefixes(family: Family, clean: &str) -> Vec<String> {
        let cutter = Cutter::new(Language::Python, clean, &Recipe::wide());
        let mut lines = Vec::new();
        for edit in Source::parse(clean).edits(family) {
            let mut buggy = clean.to_owned();
            buggy.replace_range(edit.range.clone(), &edit.replacement);
            if let Some(cut) = cutter.cuts(&edit).to_vec().first() {
                let (prefix, _) = cut.split(&buggy);
                lines.push(prefix.lines().last().unwrap().trim().to_owned());
            }
        }
        lines
    }

    #[test]
    fn an_operator_or_a_number_shows_at_once() {
        assert_eq!(first_prefixes(Family::Flip, "n + 1"), ["n -"]);
        assert_eq!(first_prefixes(Family::Operator, "a in b"), ["a not in"]);
        assert_eq!(first_prefixes(Family::Constant, "g(0, n)"), ["g(1"]);
        assert_eq!(first_prefixes(Family::Boundary, "a <= b[0]"), ["a < b"]);
    }

    #[test]
    fn a_variable_shows_once_it_is_used() {
        let clean = "def f(m, n):\n  if m < n: g(m, h(1))\n  m.sort()\n  pass";
        assert_eq!(
            first_prefixes(Family::Variable, clean),
            ["if n < n:", "if m < m", "if m < n: g(n, h(1))", "n.sort()"]
        );
    }

    #[test]
    fn a_removal_shows_once_what_follows_it_is_whole() {
        let clean = "if a: b\n# note\nif n == 0: c\nordered = g(a)\nend";
        assert_eq!(
            first_prefixes(Family::Branch, clean),
            ["if n == 0:", "ordered = g(a)"]
        );
        assert_eq!(
            first_prefixes(Family::Operator, "if not g(n): a"),
            ["if g(n):"]
        );
        assert_eq!(
            first_prefixes(Family::WhileToIf, "while a[:1]: b"),
            ["if a[:1]:"]
        );
    }

    #[test]
    fn no_cut_leaves_only_closing_brackets() {
        assert_eq!(first_prefixes(Family::Flip, "g([a + b])"), ["g([a -"]);
        assert!(first_prefixes(Family::Constant, "g([a + 1])").is_empty());
        assert!(first_prefixes(Family::Constant, "g(\n  1,\n)").is_empty());
    }

    #[test]
    fn a_change_that_shows_only_at_the_end_has_no_cut() {
        assert!(first_prefixes(Family::Keyword, "return sum(a)").is_empty());
        assert!(first_prefixes(Family::Constant, "a + 1; # done\n'''The end.'''").is_empty());
    }
}
