//! A problem's tests, ready to be run.

use std::sync::Arc;

use bugsmith_files::content_key;
use bugsmith_jail::Limits;
use bugsmith_python::{FunctionInProject, FunctionTests};
use bugsmith_records::{Comparison, IoTest, Language, Problem};
use bugsmith_toolchain::Tests as Checks;

/// Tests, hashed once so that many jobs can share them cheaply.
#[derive(Debug, Clone)]
pub struct Suite {
    pub(crate) kind: Kind,
    /// That of the programs.
    pub language: Language,
    /// Stands for the tests in the cache.
    pub(crate) key: String,
    /// What a program usually gets. A contest program has its problem's time limit.
    pub limits: Limits,
}

/// There is a variant for each of [`Tests`](bugsmith_records::Tests), one for a function in another
/// language than Python, and two that check no answer.
#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Function(FunctionTests),
    Oracle(FunctionTests),
    Checks(Checks),
    Stdio(StdioTests),
    Pytest(FunctionInProject),
    Compile,
    /// Inputs of a contest program, whose answers are not known yet.
    Unanswered(Arc<[String]>),
}

#[derive(Debug, Clone)]
pub(crate) struct StdioTests {
    pub(crate) list: Arc<[IoTest]>,
    pub(crate) comparison: Comparison,
}

impl Suite {
    /// Passes any program that compiles, and runs none of it.
    pub fn compile_only() -> Self {
        Self::new(Kind::Compile)
    }

    /// `code` defines `check`, which is called with the function named `entry_point`.
    pub fn function(code: &str, entry_point: &str) -> Self {
        Self::new(Kind::Function(FunctionTests::new(code, entry_point)))
    }

    /// The same in any `language`. In the others, `code` follows the program in its file.
    pub fn function_in(language: Language, code: &str, entry_point: &str) -> Self {
        if language.is_python() {
            return Self::function(code, entry_point);
        }
        Self::new(Kind::Checks(Checks::new(code, entry_point))).in_language(language)
    }

    /// The same tests of a contest, or the same compiling, for programs in this `language`.
    pub fn in_language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// Whether a job's [`batch`](crate::RunMode::batch) saves any time.
    pub fn gains_by_batches(&self) -> bool {
        self.language == Language::Cpp
    }

    pub(crate) fn checks(&self) -> Option<&Checks> {
        match &self.kind {
            Kind::Checks(tests) => Some(tests),
            _ => None,
        }
    }

    /// Tests by standard input and output. Returns `None` if there are none, since every program
    /// would pass them.
    pub fn stdio(tests: impl Into<Arc<[IoTest]>>, comparison: Comparison) -> Option<Self> {
        let list = tests.into();
        (!list.is_empty()).then(|| Self::new(Kind::Stdio(StdioTests { list, comparison })))
    }

    pub(crate) fn new(kind: Kind) -> Self {
        Self {
            key: kind.key(),
            kind,
            language: Language::Python,
            limits: Limits::default(),
        }
    }

    /// Whether a wrong program is proved so only by a test that fails. A project's tests may reach
    /// a limit for many reasons of their own, so there that proves nothing.
    pub fn needs_failing_test(&self) -> bool {
        self.in_project().is_some()
    }

    /// The function, if these are a project's tests.
    pub fn in_project(&self) -> Option<&FunctionInProject> {
        match &self.kind {
            Kind::Pytest(function) => Some(function),
            Kind::Function(_)
            | Kind::Oracle(_)
            | Kind::Checks(_)
            | Kind::Stdio(_)
            | Kind::Compile
            | Kind::Unanswered(_) => None,
        }
    }

    /// The same tests as the samples of this `problem` meet them.
    pub(crate) fn for_samples_of(self, problem: &Problem) -> Self {
        let Kind::Function(tests) = self.kind else {
            return self;
        };
        let solution = if problem.has_reference() {
            &problem.canonical_solution
        } else {
            ""
        };
        Self::new(Kind::Function(
            tests.with_reference(&problem.prompt, solution),
        ))
    }

    /// The same with only the first test, if these are a contest's.
    pub(crate) fn with_first_test_only(&self) -> Option<Self> {
        let Kind::Stdio(tests) = &self.kind else {
            return None;
        };
        let suite = Self::stdio([tests.list.first()?.clone()], tests.comparison)?;
        Some(Self {
            limits: self.limits,
            language: self.language,
            ..suite
        })
    }

    /// About how much memory the tests take.
    pub(crate) fn bytes(&self) -> usize {
        match &self.kind {
            Kind::Function(tests) | Kind::Oracle(tests) => tests.code.len(),
            Kind::Checks(tests) => tests.code.len(),
            Kind::Stdio(tests) => {
                let tests = tests.list.iter();
                tests.map(|test| test.input.len() + test.output.len()).sum()
            }
            Kind::Pytest(function) => function.file_bytes(),
            Kind::Compile | Kind::Unanswered(_) => 0,
        }
    }

    /// The code of a function's tests. Other tests have none.
    pub(crate) fn code(&self) -> &str {
        match &self.kind {
            Kind::Function(tests) | Kind::Oracle(tests) => &tests.code,
            Kind::Checks(tests) => &tests.code,
            Kind::Stdio(_) | Kind::Pytest(_) | Kind::Compile | Kind::Unanswered(_) => "",
        }
    }
}

impl Kind {
    fn key(&self) -> String {
        match self {
            Self::Function(tests) | Self::Oracle(tests) => content_key(&["function", &tests.key]),
            Self::Checks(tests) => content_key(&["checks", &tests.key]),
            Self::Stdio(tests) => {
                let comparison = format!("{:?}", tests.comparison);
                let mut parts = vec!["stdio", &comparison];
                for test in tests.list.iter() {
                    parts.extend([test.name.as_str(), &test.input, &test.output]);
                }
                content_key(&parts)
            }
            Self::Pytest(function) => content_key(&["pytest", &function.key]),
            Self::Compile => "compile".to_owned(),
            Self::Unanswered(inputs) => content_key(&["unanswered", &content_key(inputs)]),
        }
    }
}
