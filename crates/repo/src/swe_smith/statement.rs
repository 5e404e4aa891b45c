//! Writes a task's `problem_statement` from what a user would see: the tests that fail.
//!
//! It is made of the tests alone, so it cannot give away the patch.

use bugsmith_judge::as_evidence;
use bugsmith_messages::counted;
use bugsmith_python::PytestReport;
use bugsmith_records::Snapshot;
use bugsmith_syntax::code_of_test;

const MAX_NAMED_TESTS: usize = 5;
const MAX_TEST_LINES: usize = 60;

/// The `failing` tests are among those of the `report`.
pub(super) fn write(failing: &[String], report: &PytestReport, snapshot: &Snapshot) -> String {
    let count = counted(failing.len(), "test fails", "tests fail");
    let mut text = format!("{count} on a bug in this project's code.\n");
    for test in failing.iter().take(MAX_NAMED_TESTS) {
        text += &format!("\n    {test}\n");
        let result = report.results.iter().find(|result| &result.test == test);
        if let Some(summary) = result.and_then(|result| result.summary.as_deref()) {
            text += &format!("        {}\n", as_evidence(summary));
        }
    }
    if failing.len() > MAX_NAMED_TESTS {
        text += &format!("\n    and {} more\n", failing.len() - MAX_NAMED_TESTS);
    }

    if let Some(first) = failing.first()
        && let Some(code) = code_of_test(first, |path| snapshot.text(path))
    {
        text += "\nThe first of them is:\n\n";
        for line in code.lines().take(MAX_TEST_LINES) {
            text += format!("    {line}").trim_end();
            text.push('\n');
        }
    }
    text + "\nMend the code, and leave the tests as they are.\n"
}
