//! The rules that need no run.

use std::collections::HashMap;

use bugsmith_codenet::Status;
use bugsmith_records::Reason;
use bugsmith_syntax::{Source, Token, TokenKind, tokens};

use crate::Recipe;
use crate::cut::{CutPair, visible_lines};
use crate::pairing::Pair;
use crate::task::Task;

/// In the order in which they apply: the cheapest first.
pub(crate) const RULES: [Reason; 14] = [
    Reason::JudgeFault,
    Reason::Python2,
    Reason::NoStatement,
    Reason::NotFirstTask,
    Reason::RuntimeError,
    Reason::NotLastRejection,
    Reason::SystemCall,
    Reason::SamePrefix,
    Reason::LastLine,
    Reason::Distance,
    Reason::NoBugInPrefix,
    Reason::NoControlFlow,
    Reason::Renaming,
    Reason::NoTests,
];

pub(crate) fn breaks(
    rule: Reason,
    task: &Task<'_>,
    pair: &Pair,
    cut: &CutPair,
    recipe: &Recipe,
) -> bool {
    match rule {
        Reason::JudgeFault => pair.status == Status::JudgeFault,
        Reason::Python2 => pair.is_python2,
        Reason::NoStatement => task.row.statement.is_empty(),
        Reason::NotFirstTask => !task.is_first,
        Reason::RuntimeError => matches!(pair.status, Status::RuntimeError | Status::CompileError),
        Reason::NotLastRejection => pair.is_last == Some(false),
        Reason::SystemCall => uses_system(&cut.rejected.code) || uses_system(&cut.accepted.code),
        Reason::SamePrefix => cut.distance == 0,
        Reason::LastLine => cut.accepted.suffix().is_empty(),
        Reason::Distance => cut.distance >= recipe.max_distance,
        // Programs of different lengths have different halves even where every line agrees.
        Reason::NoBugInPrefix => {
            visible_lines(&cut.accepted.code).starts_with(&visible_lines(cut.rejected.prefix()))
        }
        Reason::NoControlFlow => !has_control_flow(cut.rejected.prefix()),
        Reason::Renaming => is_renaming(cut),
        Reason::NoTests => !task.has_tests(),
        _ => false,
    }
}

fn uses_system(code: &str) -> bool {
    let mut previous = "";
    tokens(code).any(|Token { text, .. }| {
        matches!(
            (std::mem::replace(&mut previous, text), text),
            ("exit" | "quit", "(") | (_, "sys" | "os")
        )
    })
}

fn has_control_flow(code: &str) -> bool {
    tokens(code).any(|token| {
        matches!(
            token.text,
            "if" | "for" | "while" | "try" | "print" | "stdout"
        )
    })
}

/// Whether one renaming of the author's own names, the same throughout, turns one prefix into the other. `min` for
/// `max`, or one attribute for another, is a real change.
fn is_renaming(cut: &CutPair) -> bool {
    let (buggy, clean): (Vec<_>, Vec<_>) = (
        tokens(cut.rejected.prefix()).collect(),
        tokens(cut.accepted.prefix()).collect(),
    );
    let alike = |(a, b): (&Token<'_>, &Token<'_>)| {
        a.text == b.text || (a.kind == TokenKind::Name && b.kind == TokenKind::Name)
    };
    if buggy.len() != clean.len() || !buggy.iter().zip(&clean).all(alike) {
        return false;
    }
    let (buggy_names, clean_names) = (
        Source::parse(&cut.rejected.code).bound_names(),
        Source::parse(&cut.accepted.code).bound_names(),
    );
    let (mut forth, mut back) = (HashMap::new(), HashMap::new());
    buggy.iter().zip(&clean).enumerate().all(|(index, (a, b))| {
        if index > 0 && buggy[index - 1].text == "." {
            return a.text == b.text;
        }
        let is_free =
            a.text == b.text || (buggy_names.contains(a.text) && clean_names.contains(b.text));
        is_free
            && *forth.entry(a.text).or_insert(b.text) == b.text
            && *back.entry(b.text).or_insert(a.text) == a.text
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_consistent_change_of_bound_names_is_a_renaming() {
        let renames = |buggy: &str, clean: &str| {
            is_renaming(&CutPair::new(
                &format!("{buggy}\npass"),
                &format!("{clean}\npass"),
                false,
            ))
        };
        assert!(renames(
            "a, b = f(); print(a - b)",
            "x, y = f(); print(x - y)"
        ));
        assert!(renames("sum = 0", "total = 0"));
        assert!(!renames(
            "a, b = f(); print(a - b)",
            "a, b = f(); print(b - a)"
        ));
        assert!(!renames("N = f(); print(n)", "n = f(); print(n)"));
        assert!(!renames("a = min(b)", "a = max(b)"));
        assert!(!renames("upper = s.upper()", "lower = s.lower()"));
    }

    #[test]
    fn words_in_strings_and_longer_names_do_not_count() {
        assert!(uses_system("from sys import stdin") && uses_system("exit ()"));
        assert!(!uses_system("pos = 'sys'; exit = cos(1)"));
        assert!(has_control_flow("if a:") && !has_control_flow("diff = 'print'"));
    }
}
