//! Writes the `check` function for formats that have none.

use bugsmith_syntax::Source;

/// Test code that defines `check` with `body`, which is indented already.
pub(crate) fn check_function(body: &str, solution: &str, entry_point: &str) -> String {
    let solution_has_check = Source::parse(solution).bound_names().contains("check");
    if !solution_has_check {
        return format!("def check(candidate):\n{body}\n");
    }

    check_beside_another(body, entry_point)
}

/// The same where the name `check` is taken. The function that has it is saved, and put back before
/// the body runs.
pub(crate) fn check_beside_another(body: &str, entry_point: &str) -> String {
    let mut code = String::new();
    code.push_str("_solutions_check = globals().get('check')\n\n\n");
    code.push_str("def check(candidate):\n");
    code.push_str("    globals()['check'] = _solutions_check\n");
    if entry_point == "check" {
        code.push_str("    candidate = _solutions_check\n");
    }
    code.push_str(body);
    code.push('\n');
    code
}

/// One of our Python files without its first lines. Those are there for the type checker, and would
/// be out of place after a program.
pub(crate) fn without_header(file: &str) -> &str {
    match file.split_once("\n\n\n") {
        Some((_header, functions)) => functions,
        None => file,
    }
}
