//! Properties of the mutants and cuts of random programs.

use std::collections::HashSet;

use bugsmith_records::{Language, Problem, Tests};
use bugsmith_syntax::Syntax;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const FLIPS: [(&str, &str); 7] = [
    ("+", "-"),
    ("*", "/"),
    ("+=", "-="),
    ("*=", "/="),
    ("==", "!="),
    ("<", ">="),
    (">", "<="),
];

const OPERANDS: &[&str] = &["a", "é", "-1", "'x+y<é'", "f(*a)", "a[-1]"];
const OPERATORS: &[&str] = &[
    "+", "-", "*", "/", "//", "%", "==", "!=", "<", "<=", ">", ">=", "and",
];
const LINE_STARTS: &[&str] = &["a =", "a +=", "a -=", "a *=", "a /=", "a %=", "return"];
const LINE_ENDS: &[&str] = &["\n", "\r\n", "\n\n", "  # 1+2\n", "\n  \n"];

fn is_site(word: &str) -> bool {
    FLIPS
        .iter()
        .any(|&(one, other)| word == one || word == other)
}

/// Expressions in which spaces surround the operators, and nothing else that looks like one.
fn expressions() -> impl Strategy<Value = String> {
    let operands = select(OPERANDS).prop_map(String::from);
    operands.prop_recursive(4, 12, 2, |inner| {
        let parts = (inner.clone(), select(OPERATORS), inner, any::<bool>());
        parts.prop_map(|(left, operator, right, is_bracketed)| {
            if is_bracketed {
                format!("({left} {operator} {right})")
            } else {
                format!("{left} {operator} {right}")
            }
        })
    })
}

fn problems() -> impl Strategy<Value = Problem> {
    let line = (select(LINE_STARTS), expressions(), select(LINE_ENDS))
        .prop_map(|(start, expression, end)| format!("    {start} {expression}{end}"));
    prop::collection::vec(line, 1..6).prop_map(|lines| Problem {
        task_id: "t".into(),
        language: Language::Python,
        prompt: "def helper(a):\n    return a+1\n\n\ndef f(a, é):\n".into(),
        canonical_solution: lines.concat(),
        buggy_solution: None,
        tests: Tests::function("f".into(), String::new()),
    })
}

fn reference_of(problem: &Problem, recipe: &Recipe) -> Reference {
    Reference::new(&problem.task_id, Sites::find(problem, recipe, None), recipe)
}

proptest! {
    #[test]
    fn each_operator_has_one_mutant_that_differs_in_it_alone(problem in problems()) {
        let reference = reference_of(&problem, &Recipe::paper());
        let clean: Vec<&str> = reference.program.split(' ').collect();

        let mut changed = Vec::new();
        for mutant in &reference.mutants {
            let program = mutant.apply_to(&reference.program);
            let buggy: Vec<&str> = program.split(' ').collect();
            prop_assert_eq!(buggy.len(), clean.len());

            let differences: Vec<usize> =
                (0..clean.len()).filter(|&at| clean[at] != buggy[at]).collect();
            prop_assert_eq!(differences.len(), 1);

            let at = differences[0];
            let from = clean[at];
            let to = buggy[at];
            prop_assert!(FLIPS.contains(&(from, to)) || FLIPS.contains(&(to, from)));
            changed.push(at);
        }

        changed.sort_unstable();
        let sites: Vec<usize> = (0..clean.len()).filter(|&at| is_site(clean[at])).collect();
        prop_assert_eq!(changed, sites);
    }

    #[test]
    fn a_wide_cut_holds_the_bug_and_leaves_code(problem in problems()) {
        let reference = reference_of(&problem, &Recipe::wide());
        let mut prefixes = HashSet::new();
        for mutant in reference.mutants.iter().filter(|mutant| !mutant.is_repeat) {
            let program = mutant.apply_to(&reference.program);
            for cut in mutant.cuts.to_vec() {
                let (_, suffix) = cut.split(&reference.program);
                let (buggy, buggy_suffix) = cut.split(&program);
                prop_assert_eq!(suffix, buggy_suffix);
                prop_assert!(!reference.program.starts_with(buggy));
                prop_assert!(!Language::Python.without_comments(suffix).is_empty());
                prop_assert!(prefixes.insert(buggy.to_owned()));
            }
        }
    }

    #[test]
    fn prefix_plus_suffix_is_the_program(problem in problems(), published in any::<bool>()) {
        let recipe = if published { Recipe::published() } else { Recipe::paper() };
        let reference = reference_of(&problem, &recipe);
        for mutant in &reference.mutants {
            let program = mutant.apply_to(&reference.program);
            prop_assert_eq!(mutant.cuts.len(), mutant.position.lines - mutant.position.line);
            for cut in mutant.cuts.to_vec() {
                let (clean, suffix) = cut.split(&reference.program);
                let (buggy, _) = cut.split(&program);
                prop_assert_eq!(format!("{clean}{suffix}"), &*reference.program);
                prop_assert_eq!(format!("{buggy}{suffix}"), &*program);
                prop_assert_ne!(clean, buggy);
                prop_assert!(suffix.starts_with('\n'));
                prop_assert!(!suffix.trim().is_empty());
            }
        }
    }
}
