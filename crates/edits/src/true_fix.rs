//! The edits that mend each bug of a repair row.

use crate::program::Program;
use crate::statement_edit::StatementEdit;

/// The edits of a buggy program that make the clean one, bug by bug.
pub struct TrueFix<'a> {
    pub of_each_bug: Vec<Vec<StatementEdit<'a>>>,
}

impl<'a> TrueFix<'a> {
    /// `mended` has a program for each bug, in which that bug alone is mended.
    ///
    /// It is `None` if two bugs are in one statement or one gap, or if their fixes do not add up to
    /// the `clean` program. No edit could then be said to be for one of them.
    pub fn of(buggy: &Program<'a>, mended: &[Program<'a>], clean: &Program<'a>) -> Option<Self> {
        let mut of_each_bug: Vec<Vec<StatementEdit<'a>>> = Vec::new();
        for program in mended {
            let edits = buggy.edits_to(program);
            let last_place = of_each_bug
                .iter()
                .flatten()
                .last()
                .map(StatementEdit::place);
            if edits
                .first()
                .is_some_and(|first| Some(first.place()) <= last_place)
            {
                return None;
            }
            of_each_bug.push(edits);
        }
        let fix = Self { of_each_bug };
        (buggy.edited_from(0, &fix.all()) == clean.statements).then_some(fix)
    }

    /// The edits for all bugs, in order.
    pub fn all(&self) -> Vec<&StatementEdit<'a>> {
        self.of_each_bug.iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use bugsmith_records::Language;

    use super::*;

    fn can_be_told_apart(buggy: &str, mended: [&str; 2], clean: &str) -> bool {
        let mended = mended.map(|text| Program::read(Language::Python, text));
        TrueFix::of(
            &Program::read(Language::Python, buggy),
            &mended,
            &Program::read(Language::Python, clean),
        )
        .is_some()
    }

    #[test]
    fn bugs_need_a_statement_or_a_gap_each() {
        assert!(can_be_told_apart("A\nB", ["a\nB", "A\nb"], "a\nb"));
        assert!(can_be_told_apart("f(B)", ["a\nf(B)", "f(b)"], "a\nf(b)"));
        assert!(!can_be_told_apart(
            "f(A,\nB)",
            ["f(a,\nB)", "f(A,\nb)"],
            "f(a,\nb)"
        ));
        assert!(!can_be_told_apart("c", ["a\nc", "b\nc"], "a\nb\nc"));
    }
}
