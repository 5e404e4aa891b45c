//! Counts a problem's tests, without running them.

use bugsmith_records::{Problem, Row, Tests};
use bugsmith_syntax::braces::CheckMarks;
use bugsmith_syntax::{Syntax, Token, tokens};

use crate::evalplus::INPUTS_ASSIGNMENT;
use crate::named_tests::RUNNER_NAME;

/// How many tests a row's problem has.
pub fn count_tests(row: &Row) -> usize {
    let pair = row.evidence.as_ref().and_then(|it| it.pair.as_ref());
    count_own_tests(&row.problem).unwrap_or(pair.map_or(1, |pair| pair.tests.len()))
}

/// How many tests a problem holds itself. Those of a contest problem lie elsewhere.
pub fn count_own_tests(problem: &Problem) -> Option<usize> {
    match &problem.tests {
        Tests::Function(tests) => Some(match problem.language.table() {
            Some(table) => {
                let no_marks = CheckMarks {
                    start: "",
                    result: "",
                };
                let checks = table
                    .with_marks(&tests.code, &tests.entry_point, &no_marks)
                    .checks;
                // Java's last check only looks at the results of the others.
                checks
                    .iter()
                    .filter(|check| !check.contains(".contains(false)"))
                    .count()
                    .max(1)
            }
            None => count_in_code(&tests.code),
        }),
        Tests::Oracle(tests) => Some(count_inputs(&tests.code).unwrap_or(1)),
        Tests::Stdio => None,
        Tests::Pytest(tests) => Some(tests.pytest.len()),
    }
}

/// The base inputs and the plus inputs in the code of tests with an oracle.
fn count_inputs(test: &str) -> Option<usize> {
    let literal = test
        .lines()
        .find_map(|line| line.strip_prefix(INPUTS_ASSIGNMENT))?;
    let base_and_plus: String = serde_json::from_str(literal).ok()?;
    Some(count_lists(tokens(&base_and_plus), 3))
}

/// The tests are a list of inputs, or the functions and methods whose names start with `test`.
/// Elsewhere they are the calls of `candidate` that are written out, so a loop counts once.
fn count_in_code(test: &str) -> usize {
    if test.contains(RUNNER_NAME) {
        return test.matches("def test").count();
    }

    let mut calls = 0;
    let mut previous = "";
    let mut code = tokens(test).peekable();
    while let Some(token) = code.next() {
        let next = code.peek().map_or("", |next| next.text);
        if previous == "inputs" && token.text == "=" && next == "[" {
            // The one call in the loop over them is counted below.
            calls += count_lists(code.by_ref(), 2).saturating_sub(1);
        } else if token.text == "candidate" && next == "(" {
            calls += 1;
        }
        previous = token.text;
    }
    calls.max(1)
}

/// Reads one list, and counts the lists that stand at this `depth` in it. Its own depth is 1.
fn count_lists<'a>(code: impl Iterator<Item = Token<'a>>, depth: usize) -> usize {
    let mut lists = 0;
    let mut open = 0_usize;
    for token in code {
        match token.text {
            "[" | "(" | "{" => {
                open += 1;
                lists += usize::from(open == depth);
            }
            "]" | ")" | "}" => open = open.saturating_sub(1),
            _ => {}
        }
        if open == 0 {
            break;
        }
    }
    lists
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_and_listed_inputs_count_and_fillers_do_not() {
        let plain = "def check(candidate):\n assert True\n assert candidate(1) == candidate(2)";
        assert_eq!(count_in_code(plain), 2);

        let listed = "inputs = [[1], [[2], 3], ['[']]\nfor row in inputs: candidate(*row)";
        assert_eq!(count_in_code(listed), 3);

        let in_parts = "_INPUTS = \"[[[1]], [[NaN], [[2]]]]\"\n";
        assert_eq!(count_inputs(in_parts), Some(3));
    }
}
