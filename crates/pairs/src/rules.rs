//! The rules that need no run.

use bugsmith_codenet::Status;
use bugsmith_records::{Language, Reason};
use bugsmith_syntax::braces::first_phrase;
use bugsmith_syntax::{Syntax, tokens};

use crate::Recipe;
use crate::cut::CutPair;
use crate::pairing::Pair;
use crate::problem::PreparedProblem;
use crate::renaming::is_renaming;

/// A pair at one of its cuts, as the rules see it.
pub(crate) struct Case<'a> {
    pub(crate) problem: &'a PreparedProblem<'a>,
    pub(crate) pair: &'a Pair,
    pub(crate) cut: &'a CutPair,
    pub(crate) recipe: &'a Recipe,
}

/// The reason that is recorded for a pair, and whether a case breaks the rule.
type Rule = (Reason, fn(&Case<'_>) -> bool);

/// The rules in the order in which they apply, which is the cheapest first. [`Reason::explain`]
/// puts each into words.
pub(crate) const RULES: [Rule; 16] = [
    (Reason::JudgeFault, |case| {
        case.pair.status == Status::JudgeFault
    }),
    (Reason::Python2, |case| case.pair.is_python2),
    (Reason::NoStatement, |case| {
        case.problem.row.statement.is_empty()
    }),
    (Reason::NotFirstTask, |case| !case.problem.is_first_task),
    (Reason::RuntimeError, |case| {
        [Status::RuntimeError, Status::CompileError].contains(&case.pair.status)
    }),
    (Reason::NotLastRejection, |case| {
        case.pair.is_last_rejection == Some(false)
    }),
    (Reason::SystemCall, |case| {
        let uses_it = |code| uses_system(case.cut.language, code);
        uses_it(&case.cut.rejected.code) || uses_it(&case.cut.accepted.code)
    }),
    (Reason::SamePrefix, |case| case.cut.distance == 0),
    (Reason::LastLine, |case| {
        let (language, suffix) = (case.cut.language, case.cut.accepted.suffix());
        // Closing braces are to the other languages what the end of the last line is to Python.
        language.code_tokens(suffix).is_empty()
            || (!language.is_python() && language.only_closes(suffix))
    }),
    (Reason::Distance, |case| {
        case.cut.distance >= case.recipe.max_distance
    }),
    (Reason::NoBugInPrefix, |case| {
        accepted_starts_with_buggy_prefix(case.cut)
    }),
    (Reason::NoControlFlow, |case| {
        !has_control_flow(case.cut.language, case.cut.rejected.prefix())
    }),
    (Reason::Renaming, |case| is_renaming(case.cut)),
    (Reason::SeveralAnswers, |case| {
        case.problem.statement.several_answers.is_some()
    }),
    (Reason::OnlyClosing, |case| {
        case.cut.language.only_closes(case.cut.accepted.suffix())
    }),
    (Reason::NoTests, |case| !case.problem.has_tests()),
];

impl Case<'_> {
    /// The reasons of the recipe's rules that it breaks, in order.
    pub(crate) fn broken(&self) -> impl Iterator<Item = Reason> {
        RULES
            .into_iter()
            .filter(|(reason, is_broken)| self.recipe.applies(*reason) && is_broken(self))
            .map(|(reason, _)| reason)
    }

    /// The first of those reasons that no reviewer can overrule. It does not go through
    /// [`broken`](Self::broken), which would also try the costly heuristics on every dropped pair.
    pub(crate) fn first_broken_for_good(&self) -> Option<Reason> {
        RULES
            .into_iter()
            .filter(|(reason, _)| self.recipe.applies(*reason) && !reason.is_heuristic())
            .find(|(_, is_broken)| is_broken(self))
            .map(|(reason, _)| reason)
    }
}

/// Whether the code calls `exit` or `quit`, or names `sys` or `os`, or does the like in its language.
fn uses_system(language: Language, code: &str) -> bool {
    if let Some(table) = language.table() {
        return first_phrase(table, code, table.system_calls).is_some();
    }
    let mut previous = "";
    for token in tokens(code) {
        let calls_exit = matches!(previous, "exit" | "quit") && token.text == "(";
        if calls_exit || matches!(token.text, "sys" | "os") {
            return true;
        }
        previous = token.text;
    }
    false
}

/// Programs of different lengths are cut at different lines. So their prefixes can differ even
/// where every line of the buggy prefix is right.
fn accepted_starts_with_buggy_prefix(cut: &CutPair) -> bool {
    let buggy_lines = cut.spacing.visible_lines(cut.rejected.prefix());
    cut.spacing
        .visible_lines(&cut.accepted.code)
        .starts_with(&buggy_lines)
}

/// Output counts as control flow here.
fn has_control_flow(language: Language, code: &str) -> bool {
    const KEYWORDS: [&str; 6] = ["if", "for", "while", "try", "print", "stdout"];
    let output = language.table().map_or(&[][..], |table| table.output);
    language
        .tokens(code)
        .any(|token| KEYWORDS.contains(&token.text) || output.contains(&token.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_in_strings_and_longer_names_do_not_count() {
        assert!(uses_system(Language::Python, "from sys import stdin"));
        assert!(uses_system(Language::Python, "exit ()"));
        assert!(!uses_system(Language::Python, "pos = 'sys'; exit = cos(1)"));
        assert!(has_control_flow(Language::Python, "if a:"));
        assert!(!has_control_flow(Language::Python, "diff = 'print'"));
    }
}
