//! What a model is told about a program to repair, besides the program.

use bugsmith_records::{Method, Project, Row};
use bugsmith_replies::repair;
use bugsmith_syntax::code_of_test;
use serde::Deserialize;

/// What a model is told about a program to repair. Its statement is always in its docstring.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    None,
    /// The test that it fails, with the expected and the actual result.
    Test,
}

impl Hint {
    /// Each hint has a method of its own, so that its samples are never averaged with the other's.
    pub fn method(self) -> Method {
        match self {
            Self::None => Method::Repair,
            Self::Test => Method::RepairWithTest,
        }
    }
}

/// The failing test of a `row` in words. A row without evidence has none.
pub(crate) fn failing_test_of(row: &Row, project: Option<&Project>) -> Option<String> {
    let failure = &row.evidence.as_ref()?.failing_test;
    let mut code = None;
    if let (Some(project), Some(test)) = (project, &failure.test) {
        code = code_of_test(test, |path| project.snapshot().text(path));
    }
    Some(repair::hint(&row.problem.tests, failure, code.as_deref()))
}
