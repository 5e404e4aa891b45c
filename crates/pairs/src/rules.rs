//! The rules that need no run.

use bugsmith_codenet::Status;
use bugsmith_records::Reason;
use bugsmith_syntax::{code_tokens, tokens};

use crate::Recipe;
use crate::cut::{CutPair, visible_lines};
use crate::pairing::Pair;
use crate::problem::PreparedProblem;
use crate::renaming::is_renaming;

/// A rule that drops a pair by looking at it. [`Reason::explain`] puts each into words.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    JudgeFault,
    Python2,
    NoStatement,
    NotFirstTask,
    RuntimeError,
    NotLastRejection,
    SystemCall,
    SamePrefix,
    LastLine,
    Distance,
    NoBugInPrefix,
    NoControlFlow,
    Renaming,
    SeveralAnswers,
    NoTests,
}

impl Rule {
    /// The rules in the order in which they apply, which is the cheapest first.
    pub(crate) const ALL: [Self; 15] = [
        Self::JudgeFault,
        Self::Python2,
        Self::NoStatement,
        Self::NotFirstTask,
        Self::RuntimeError,
        Self::NotLastRejection,
        Self::SystemCall,
        Self::SamePrefix,
        Self::LastLine,
        Self::Distance,
        Self::NoBugInPrefix,
        Self::NoControlFlow,
        Self::Renaming,
        Self::SeveralAnswers,
        Self::NoTests,
    ];

    /// What is recorded for a pair that breaks the rule.
    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::JudgeFault => Reason::JudgeFault,
            Self::Python2 => Reason::Python2,
            Self::NoStatement => Reason::NoStatement,
            Self::NotFirstTask => Reason::NotFirstTask,
            Self::RuntimeError => Reason::RuntimeError,
            Self::NotLastRejection => Reason::NotLastRejection,
            Self::SystemCall => Reason::SystemCall,
            Self::SamePrefix => Reason::SamePrefix,
            Self::LastLine => Reason::LastLine,
            Self::Distance => Reason::Distance,
            Self::NoBugInPrefix => Reason::NoBugInPrefix,
            Self::NoControlFlow => Reason::NoControlFlow,
            Self::Renaming => Reason::Renaming,
            Self::SeveralAnswers => Reason::SeveralAnswers,
            Self::NoTests => Reason::NoTests,
        }
    }

    /// The reasons of the recipe's rules that a pair breaks at this cut, in order.
    pub(crate) fn broken(
        problem: &PreparedProblem<'_>,
        pair: &Pair,
        cut: &CutPair,
        recipe: &Recipe,
    ) -> impl Iterator<Item = Reason> {
        Self::ALL
            .into_iter()
            .filter(|rule| recipe.applies(rule.reason()))
            .filter(move |rule| rule.is_broken_by(problem, pair, cut, recipe))
            .map(Self::reason)
    }

    /// The first of those reasons that no reviewer can overrule. It does not go through
    /// [`broken`](Self::broken), which would also try the costly heuristics on every dropped pair.
    pub(crate) fn first_broken_for_good(
        problem: &PreparedProblem<'_>,
        pair: &Pair,
        cut: &CutPair,
        recipe: &Recipe,
    ) -> Option<Reason> {
        Self::ALL
            .into_iter()
            .filter(|rule| recipe.applies(rule.reason()) && !rule.reason().is_heuristic())
            .find(|rule| rule.is_broken_by(problem, pair, cut, recipe))
            .map(Self::reason)
    }

    fn is_broken_by(
        self,
        problem: &PreparedProblem<'_>,
        pair: &Pair,
        cut: &CutPair,
        recipe: &Recipe,
    ) -> bool {
        match self {
            Self::JudgeFault => pair.status == Status::JudgeFault,
            Self::Python2 => pair.is_python2,
            Self::NoStatement => problem.row.statement.is_empty(),
            Self::NotFirstTask => !problem.is_first_task,
            Self::RuntimeError => {
                matches!(pair.status, Status::RuntimeError | Status::CompileError)
            }
            Self::NotLastRejection => pair.is_last_rejection == Some(false),
            Self::SystemCall => uses_system(&cut.rejected.code) || uses_system(&cut.accepted.code),
            Self::SamePrefix => cut.distance == 0,
            Self::LastLine => code_tokens(cut.accepted.suffix()).is_empty(),
            Self::Distance => cut.distance >= recipe.max_distance,
            Self::NoBugInPrefix => accepted_starts_with_buggy_prefix(cut),
            Self::NoControlFlow => !has_control_flow(cut.rejected.prefix()),
            Self::Renaming => is_renaming(cut),
            Self::SeveralAnswers => problem.statement.several_answers.is_some(),
            Self::NoTests => !problem.has_tests(),
        }
    }
}

/// Whether the code calls `exit` or `quit`, or names `sys` or `os`.
fn uses_system(code: &str) -> bool {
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
    visible_lines(&cut.accepted.code).starts_with(&visible_lines(cut.rejected.prefix()))
}

/// Output counts as control flow here.
fn has_control_flow(code: &str) -> bool {
    const KEYWORDS: [&str; 6] = ["if", "for", "while", "try", "print", "stdout"];
    tokens(code).any(|token| KEYWORDS.contains(&token.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_in_strings_and_longer_names_do_not_count() {
        assert!(uses_system("from sys import stdin"));
        assert!(uses_system("exit ()"));
        assert!(!uses_system("pos = 'sys'; exit = cos(1)"));
        assert!(has_control_flow("if a:"));
        assert!(!has_control_flow("diff = 'print'"));
    }
}
