//! The one reader and the one writer of the strings that stand for [`Tests`] in a file.
//!
//! The published rows have no field for the kind of tests, so `entry_point` and `test` tell it:
//!
//! | Tests | `entry_point` | `test` |
//! | --- | --- | --- |
//! | `Function` | The function | Code |
//! | `Oracle` | The function | Code that starts with a comment of ours |
//! | `Stdio` | Empty | Where the tests are |
//! | `Pytest` | The function, after its classes | JSON |
//!
//! Nor have they one for the language. In any but Python, `test` starts with a comment of ours.

use serde::{Deserialize, Serialize};

use super::{Language, Problem, ProjectTests, TestCode, Tests, files};

const ORACLE_START: &str = "# bugsmith: base inputs, and plus inputs in 4 parts\n";
const LANGUAGE_START: &str = "// bugsmith: ";
const PYTEST_START: &str = "{\"pytest\":";

/// A problem in HumanEval's format.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredProblem {
    #[serde(deserialize_with = "bugsmith_files::deserialize_id")]
    pub task_id: String,
    pub prompt: String,
    pub entry_point: String,
    pub canonical_solution: String,
    pub test: String,
}

impl StoredProblem {
    pub fn of(problem: &Problem) -> Self {
        let (entry_point, mut test) = match &problem.tests {
            Tests::Function(tests) => (tests.entry_point.clone(), tests.code.clone()),
            Tests::Oracle(tests) => (
                tests.entry_point.clone(),
                format!("{ORACLE_START}{}", tests.code),
            ),
            Tests::Stdio => (
                String::new(),
                format!("{}#{}", files::TESTS, problem.task_id),
            ),
            Tests::Pytest(tests) => (
                tests.entry_point.clone(),
                serde_json::json!(tests).to_string(),
            ),
        };
        if !problem.language.is_python() {
            test = format!("{LANGUAGE_START}{}\n{test}", problem.language);
        }
        Self {
            task_id: problem.task_id.clone(),
            prompt: problem.prompt.clone(),
            entry_point,
            canonical_solution: problem.canonical_solution.clone(),
            test,
        }
    }

    /// Whether this `test` starts with the comment that names its language.
    pub fn names_language(test: &str) -> bool {
        test.starts_with(LANGUAGE_START)
    }

    /// The error says what is wrong with the row.
    pub fn parse(mut self) -> Result<Problem, &'static str> {
        let mut language = Language::Python;
        if let Some(rest) = self.test.strip_prefix(LANGUAGE_START) {
            let (name, test) = rest.split_once('\n').unwrap_or((rest, ""));
            language = Language::named(name).ok_or("its `test` names an unknown language")?;
            self.test = test.to_owned();
        }

        let entry_point = self.entry_point;
        let tests = if entry_point.is_empty() {
            Tests::Stdio
        } else if !language.is_python() {
            Tests::function(entry_point, self.test)
        } else if let Some(code) = self.test.strip_prefix(ORACLE_START) {
            let code = code.to_owned();
            Tests::Oracle(TestCode { entry_point, code })
        } else if self.test.starts_with(PYTEST_START) {
            let Ok(tests) = serde_json::from_str(&self.test) else {
                return Err("its `test` names no file and tests of a project");
            };
            Tests::Pytest(ProjectTests {
                entry_point,
                ..tests
            })
        } else {
            Tests::function(entry_point, self.test)
        };
        Ok(Problem {
            task_id: self.task_id,
            language,
            prompt: self.prompt,
            canonical_solution: self.canonical_solution,
            buggy_solution: None,
            tests,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_tests_is_read_as_it_was_written() {
        let code = TestCode {
            entry_point: "f".into(),
            code: "def check(candidate): pass".into(),
        };
        let in_project = ProjectTests {
            entry_point: "A.f".into(),
            pytest: vec!["test_a.py::test_f".into()],
            ..ProjectTests::default()
        };
        for tests in [
            Tests::Function(code.clone()),
            Tests::Oracle(code),
            Tests::Stdio,
            Tests::Pytest(in_project),
        ] {
            let problem = Problem {
                language: Language::Python,
                buggy_solution: None,
                task_id: "id".into(),
                prompt: "prompt".into(),
                canonical_solution: "solution".into(),
                tests,
            };
            assert_eq!(StoredProblem::of(&problem).parse(), Ok(problem));
        }
    }
}
