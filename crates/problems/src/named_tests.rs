//! Tests that are written as `test_*` functions or as `unittest` classes, and have no `check`.

use bugsmith_syntax::{Source, tokens};

use crate::test_code::{check_beside_another, check_function, without_header};

/// This is copied into each such test, so a change to it changes data sets.
const RUNNER: &str = include_str!("../python/bugsmith_named_tests.py");
pub(crate) const RUNNER_NAME: &str = "_run_named_tests";

/// `test` with a `check` that runs its tests, if it has such tests and no `check` that
/// takes the candidate.
pub(crate) fn with_check(test: &str, reference: &str, entry_point: &str) -> Option<String> {
    // Tests can be a megabyte of literals, which are parsed only if there is a need.
    if !test.contains("def test") {
        return None;
    }
    let source = Source::parse(test);

    let mut names = source.function_names();
    names.retain(|name| name.starts_with("test"));
    names.extend(source.class_names());
    let has_check = source.function_names().contains(&"check");
    if has_check && (names.is_empty() || !uses_check_as_helper(test, entry_point)) {
        return None;
    }

    let mut code = String::new();
    // That would end the program before `check` is called.
    for line in test
        .lines()
        .filter(|line| !line.starts_with("unittest.main("))
    {
        code += line;
        code.push('\n');
    }
    let body = format!("    {RUNNER_NAME}(candidate, [{}])", names.join(", "));
    let check = if has_check {
        check_beside_another(&body, entry_point)
    } else {
        check_function(&body, reference, entry_point)
    };
    Some(format!("{code}\n\n{}\n\n{check}", without_header(RUNNER)))
}

/// Whether the tests call their `check` with anything but the function that is tested.
fn uses_check_as_helper(test: &str, entry_point: &str) -> bool {
    let mut previous = "";
    for token in tokens(test) {
        if token.text == "check"
            && !matches!(previous, "def" | ".")
            && let Some(arguments) = test[token.range.end..].strip_prefix('(')
        {
            let is_given = |name: &str| arguments.trim_start().starts_with(&format!("{name})"));
            if !is_given(entry_point) && !is_given("candidate") {
                return true;
            }
        }
        previous = token.text;
    }
    false
}
