//! Tests that are written as `test_*` functions or as `unittest` classes, and have no `check`.

use bugsmith_syntax::Source;

use crate::test_code::{check_function, without_header};

/// This is copied into each such test, so a change to it changes data sets.
const RUNNER: &str = include_str!("../python/bugsmith_named_tests.py");
pub(crate) const RUNNER_NAME: &str = "_run_named_tests";

/// `test` with a `check` that runs its tests, if it has such tests and no `check` of its own.
pub(crate) fn with_check(test: &str, reference: &str, entry_point: &str) -> Option<String> {
    // Tests can be a megabyte of literals, which are parsed only if there is a need.
    if !test.contains("def test") {
        return None;
    }
    let source = Source::parse(test);
    if source.function_names().contains(&"check") {
        return None;
    }
    let mut names = source.function_names();
    names.retain(|name| name.starts_with("test"));
    names.extend(source.class_names());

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
    let check = check_function(&body, reference, entry_point);
    Some(format!("{code}\n\n{}\n\n{check}", without_header(RUNNER)))
}
