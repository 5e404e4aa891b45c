//! A problem's reference program, and its mutants.

use std::ops::Range;

use bugsmith_records::{Change, Cut, Position, Problem};
use bugsmith_syntax::{Source, line_and_column, line_ends, without_blank_lines};

use crate::{Recipe, RepeatedOperator};

/// A reference program as it will be cut, and the mutant of each of its sites.
pub(crate) struct Reference {
    pub(crate) program: String,
    pub(crate) mutants: Vec<Mutant>,
    /// Whether the grammar stumbled, so that sites may be missing.
    pub(crate) parsed_in_part: bool,
}

pub(crate) struct Mutant {
    /// The bytes of the reference that change.
    range: Range<usize>,
    pub(crate) change: Change,
    pub(crate) position: Position,
}

impl Reference {
    pub(crate) fn new(problem: &Problem, recipe: &Recipe) -> Self {
        let program = without_blank_lines(&format!("{}{}", problem.prompt, problem.canonical_solution));
        // Helpers in the prompt are given to the model as correct, so they hold no sites.
        let solution_start = without_blank_lines(&problem.prompt).len();
        let source = Source::parse(&program);
        let header_line = line_and_column(&program, source.function_start(&problem.entry_point).unwrap_or(0)).0;
        let lines = program.lines().count();
        let sites = source.operator_sites().into_iter().filter(|site| site.range.start >= solution_start);
        let mutants = sites.map(|site| {
            let range = match recipe.repeated_operator {
                RepeatedOperator::First if site.first_of_run.start >= solution_start => site.first_of_run,
                _ => site.range,
            };
            let (line, column) = line_and_column(&program, range.start);
            let (from, to) = (site.operator.text().to_owned(), site.operator.opposite().text().to_owned());
            let change = Change { family: "flip".to_owned(), from, to };
            Mutant { range, change, position: Position { line, column, header_line, lines } }
        });
        Self { mutants: mutants.collect(), parsed_in_part: source.has_error(), program }
    }

    pub(crate) fn mutated(&self, mutant: &Mutant) -> String {
        [&self.program[..mutant.range.start], &mutant.change.to, &self.program[mutant.range.end..]].concat()
    }

    /// From the end of the mutated line to the end of the last line but one.
    pub(crate) fn cuts(&self, mutant: &Mutant) -> Vec<Cut> {
        line_ends(&self.program, mutant.range.end).map(|end| Cut { suffix_bytes: self.program.len() - end }).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const FLIPS: [(&str, &str); 7] =
        [("+", "-"), ("*", "/"), ("+=", "-="), ("*=", "/="), ("==", "!="), ("<", ">="), (">", "<=")];

    fn is_site(word: &str) -> bool {
        FLIPS.iter().any(|&(one, other)| word == one || word == other)
    }

    /// Solutions in which spaces surround operators and nothing else that looks like one.
    fn problems() -> impl Strategy<Value = Problem> {
        let operand = prop::sample::select(vec!["a", "é", "-1", "'x+y<é'", "f(*a)", "a[-1]"]).prop_map(String::from);
        let operator =
            prop::sample::select(vec!["+", "-", "*", "/", "//", "%", "==", "!=", "<", "<=", ">", ">=", "and"]);
        let expression = operand.prop_recursive(4, 12, 2, move |inner| {
            (inner.clone(), operator.clone(), inner, any::<bool>()).prop_map(|(left, operator, right, bracketed)| {
                if bracketed { format!("({left} {operator} {right})") } else { format!("{left} {operator} {right}") }
            })
        });
        let start = prop::sample::select(vec!["a =", "a +=", "a -=", "a *=", "a /=", "a %=", "return"]);
        let end = prop::sample::select(vec!["\n", "\r\n", "\n\n", "  # 1+2\n", "\n  \n"]);
        let line =
            (start, expression, end).prop_map(|(start, expression, end)| format!("    {start} {expression}{end}"));
        prop::collection::vec(line, 1..6).prop_map(|lines| Problem {
            task_id: "t".into(),
            prompt: "def helper(a):\n    return a+1\n\n\ndef f(a, é):\n".into(),
            entry_point: "f".into(),
            canonical_solution: lines.concat(),
            test: String::new(),
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn each_operator_has_one_mutant_that_differs_in_it_alone(problem in problems()) {
            let reference = Reference::new(&problem, &Recipe::paper());
            let clean: Vec<&str> = reference.program.split(' ').collect();
            let mut changed = Vec::new();
            for mutant in &reference.mutants {
                let program = reference.mutated(mutant);
                let buggy: Vec<&str> = program.split(' ').collect();
                prop_assert_eq!(buggy.len(), clean.len());
                let differences: Vec<usize> = (0..clean.len()).filter(|&at| clean[at] != buggy[at]).collect();
                prop_assert_eq!(differences.len(), 1);
                let (from, to) = (clean[differences[0]], buggy[differences[0]]);
                prop_assert!(FLIPS.contains(&(from, to)) || FLIPS.contains(&(to, from)));
                changed.push(differences[0]);
            }
            changed.sort_unstable();
            prop_assert_eq!(changed, (0..clean.len()).filter(|&at| is_site(clean[at])).collect::<Vec<_>>());
        }

        #[test]
        fn prefix_plus_suffix_is_the_program(problem in problems(), published in any::<bool>()) {
            let reference = Reference::new(&problem, &if published { Recipe::published() } else { Recipe::paper() });
            for mutant in &reference.mutants {
                let (program, cuts) = (reference.mutated(mutant), reference.cuts(mutant));
                prop_assert_eq!(cuts.len(), mutant.position.lines - mutant.position.line);
                for cut in cuts {
                    let (clean, suffix) = cut.split(&reference.program);
                    let buggy = cut.split(&program).0;
                    prop_assert_eq!(format!("{clean}{suffix}"), &*reference.program);
                    prop_assert_eq!(format!("{buggy}{suffix}"), &*program);
                    prop_assert!(clean != buggy && suffix.starts_with('\n') && !suffix.trim().is_empty());
                }
            }
        }
    }
}
