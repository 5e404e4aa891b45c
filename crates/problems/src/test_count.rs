//! Counts a function's tests from their code, without running it.

use bugsmith_sandbox::Tests;
use bugsmith_syntax::{Token, tokens};

use crate::evalplus::INPUTS_ASSIGNMENT;
use crate::named_tests::RUNNER_NAME;

/// How many tests the code of a problem's `test` holds.
///
/// They are the inputs of HumanEval+ and MBPP+, in either form, or the functions and methods whose
/// names start with `test`. Elsewhere they are the calls of `candidate` that are written out, so a
/// loop counts once.
pub fn count_tests(test: &str) -> usize {
    if test.starts_with(Tests::IN_PARTS)
        && let Some(literal) = test
            .lines()
            .find_map(|line| line.strip_prefix(INPUTS_ASSIGNMENT))
        && let Ok(base_and_plus) = serde_json::from_str::<String>(literal)
    {
        return count_lists(tokens(&base_and_plus), 3);
    }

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
        assert_eq!(count_tests(plain), 2);

        let listed = "inputs = [[1], [[2], 3], ['[']]\nfor row in inputs: candidate(*row)";
        assert_eq!(count_tests(listed), 3);

        let in_parts = format!("{}_INPUTS = \"[[[1]], [[NaN], [[2]]]]\"\n", Tests::IN_PARTS);
        assert_eq!(count_tests(&in_parts), 3);
    }
}
