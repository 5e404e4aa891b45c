//! A problem's reference program, and its mutants.

use std::collections::HashSet;
use std::ops::Range;

use bugsmith_records::{Change, Cut, Position, Problem};
use bugsmith_syntax::{
    Edit, Family, Source, TokenKind, line_and_column, line_ends, tokens, without_blank_lines,
};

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
    pub(crate) family: Family,
    pub(crate) change: Change,
    /// Empty if nothing is left to complete.
    pub(crate) cuts: Vec<Cut>,
    /// Whether an earlier site makes the same program.
    pub(crate) is_repeat: bool,
    pub(crate) position: Position,
}

impl Reference {
    pub(crate) fn new(problem: &Problem, recipe: &Recipe) -> Self {
        let program =
            without_blank_lines(&format!("{}{}", problem.prompt, problem.canonical_solution));
        // Helpers in the prompt are given to the model as correct, so they hold no sites.
        let solution_start = without_blank_lines(&problem.prompt).len();
        let source = Source::parse(&program);
        let header_line = line_and_column(
            &program,
            source.function_start(&problem.entry_point).unwrap_or(0),
        )
        .0;
        let lines = program.lines().count();
        let token_ends = || {
            tokens(&program)
                .filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline))
                .map(|token| token.range.end)
        };
        let token_ends: Option<Vec<usize>> = recipe.inline_cuts.then(|| token_ends().collect());
        let (mut mutants, mut seen) = (Vec::new(), HashSet::new());
        for &family in &recipe.bugs {
            let has_defect =
                family == Family::Flip && recipe.repeated_operator == RepeatedOperator::First;
            let edits = if has_defect {
                first_of_each_run(&source, solution_start)
            } else {
                source.edits(family)
            };
            for Edit { range, replacement } in edits
                .into_iter()
                .filter(|edit| edit.range.start >= solution_start)
            {
                let buggy = [&program[..range.start], &replacement, &program[range.end..]].concat();
                let from = &program[range.clone()];
                // A removed line starts with the break before it.
                let (line, column) = line_and_column(&program, range.end - from.trim_start().len());
                mutants.push(Mutant {
                    family,
                    change: Change {
                        family: family.name().to_owned(),
                        from: from.to_owned(),
                        to: replacement,
                    },
                    position: Position {
                        line,
                        column,
                        header_line,
                        lines,
                    },
                    cuts: cuts(&program, &buggy, range.end, token_ends.as_deref()),
                    is_repeat: !seen.insert(buggy) && !has_defect,
                    range,
                });
            }
        }
        Self {
            mutants,
            parsed_in_part: source.has_error(),
            program,
        }
    }

    pub(crate) fn mutated(&self, mutant: &Mutant) -> String {
        [
            &self.program[..mutant.range.start],
            &mutant.change.to,
            &self.program[mutant.range.end..],
        ]
        .concat()
    }
}

/// The flips of the published file.
fn first_of_each_run(source: &Source<'_>, solution_start: usize) -> Vec<Edit> {
    let edits = source.operator_sites().into_iter().map(|site| Edit {
        range: if site.first_of_run.start >= solution_start {
            site.first_of_run
        } else {
            site.range
        },
        replacement: site.operator.opposite().text().to_owned(),
    });
    edits.collect()
}

/// From the end of the changed line to the end of the last line but one. Given the ends of the clean program's
/// tokens, also at the first of those after the change.
fn cuts(clean: &str, buggy: &str, change_end: usize, token_ends: Option<&[usize]>) -> Vec<Cut> {
    let cut = |end: usize| Cut {
        suffix_bytes: clean.len() - end,
    };
    // A removal shows only once something follows it: until then the buggy prefix is how the reference starts too.
    let shows_bug = |&end: &usize| !clean.starts_with(cut(end).split(buggy).0);
    let mut ends: Vec<usize> = line_ends(clean, change_end).filter(shows_bug).collect();
    if let Some(token_ends) = token_ends {
        ends.extend(
            token_ends
                .iter()
                .copied()
                .filter(|&end| end >= change_end)
                .find(shows_bug),
        );
        ends.sort_unstable();
        // Cuts with no token between them are as good as one, and after the last token only comments are left.
        ends.dedup_by_key(|end| token_ends.partition_point(|token_end| token_end <= end));
        ends.retain(|end| token_ends.last().is_some_and(|last| end < last));
    }
    ends.into_iter().map(cut).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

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

    fn is_site(word: &str) -> bool {
        FLIPS
            .iter()
            .any(|&(one, other)| word == one || word == other)
    }

    /// Solutions in which spaces surround operators and nothing else that looks like one.
    fn problems() -> impl Strategy<Value = Problem> {
        let operand = prop::sample::select(vec!["a", "é", "-1", "'x+y<é'", "f(*a)", "a[-1]"])
            .prop_map(String::from);
        let operator = prop::sample::select(vec![
            "+", "-", "*", "/", "//", "%", "==", "!=", "<", "<=", ">", ">=", "and",
        ]);
        let expression = operand.prop_recursive(4, 12, 2, move |inner| {
            (inner.clone(), operator.clone(), inner, any::<bool>()).prop_map(
                |(left, operator, right, bracketed)| {
                    if bracketed {
                        format!("({left} {operator} {right})")
                    } else {
                        format!("{left} {operator} {right}")
                    }
                },
            )
        });
        let start = prop::sample::select(vec![
            "a =", "a +=", "a -=", "a *=", "a /=", "a %=", "return",
        ]);
        let end = prop::sample::select(vec!["\n", "\r\n", "\n\n", "  # 1+2\n", "\n  \n"]);
        let line = (start, expression, end)
            .prop_map(|(start, expression, end)| format!("    {start} {expression}{end}"));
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
        fn a_wide_cut_holds_the_bug_and_leaves_code(problem in problems()) {
            let reference = Reference::new(&problem, &Recipe::wide());
            let mut rows = HashSet::new();
            for mutant in reference.mutants.iter().filter(|mutant| !mutant.is_repeat) {
                let program = reference.mutated(mutant);
                for cut in &mutant.cuts {
                    let ((clean, suffix), (buggy, rest)) = (cut.split(&reference.program), cut.split(&program));
                    prop_assert_eq!(suffix, rest);
                    prop_assert!(!reference.program.starts_with(buggy) && !bugsmith_syntax::without_comments(suffix).is_empty());
                    prop_assert!(rows.insert((clean.to_owned(), buggy.to_owned())));
                }
            }
        }

        #[test]
        fn prefix_plus_suffix_is_the_program(problem in problems(), published in any::<bool>()) {
            let reference = Reference::new(&problem, &if published { Recipe::published() } else { Recipe::paper() });
            for mutant in &reference.mutants {
                let (program, cuts) = (reference.mutated(mutant), mutant.cuts.clone());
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
