//! What to run, and what came of it.

use std::sync::Arc;
use std::time::Duration;

use bugsmith_files::content_key;
use bugsmith_records::{Comparison, Failure, IoTest, Verdict};
use serde::{Deserialize, Serialize};

use crate::Limits;
use crate::imports::Imports;
use crate::project::FunctionInProject;

/// A program to run against tests.
#[derive(Debug, Clone, Copy)]
pub struct Job<'a> {
    /// Python source.
    pub program: &'a str,
    pub tests: &'a Tests,
    pub limits: Limits,
}

/// Tests, hashed once so that many jobs can share them cheaply.
#[derive(Debug, Clone)]
pub struct Tests {
    pub(crate) kind: TestKind,
    /// Stands for the tests in the cache.
    pub(crate) key: String,
    pub(crate) imports: Imports,
    /// Unless it is zero, objects get their addresses in an order that is drawn from it.
    pub(crate) heap_seed: u64,
}

#[derive(Debug, Clone)]
pub(crate) enum TestKind {
    Compile,
    Function(FunctionTests),
    Stdio(StdioTests),
    /// Inputs of a contest program, for which `replies.rs` collects what it prints.
    Unanswered(Arc<[String]>),
    Project(FunctionInProject),
}

#[derive(Debug, Clone)]
pub(crate) struct StdioTests {
    pub(crate) list: Arc<[IoTest]>,
    pub(crate) comparison: Comparison,
    /// Whether the program is a prefix, which a probe of `prefixes.rs` may end.
    pub(crate) is_probed: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct FunctionTests {
    /// Defines `check(candidate)`.
    pub(crate) code: Arc<str>,
    /// Stands for the compiled code.
    pub(crate) code_key: String,
    pub(crate) entry_point: String,
    pub(crate) stage: Stage,
    /// Whether a failure names its statement and values.
    pub(crate) explain: bool,
}

/// Which of a function's tests are run. `parts.rs` and `counting.rs` explain all but the first.
#[derive(Debug, Clone)]
pub(crate) enum Stage {
    Whole,
    Record { part: u64 },
    Replay { recording: Arc<[u8]> },
    Mark { recording: Arc<[u8]>, first: usize },
}

impl Tests {
    /// The first line of test code that can be [run in parts](crate::Runner::run_in_parts).
    pub const IN_PARTS: &str = "# bugsmith: base inputs, and plus inputs in 4 parts\n";

    /// Passes any program that compiles, and runs none of it.
    pub fn compile_only() -> Self {
        Self {
            kind: TestKind::Compile,
            key: "compile".to_owned(),
            imports: Imports::None,
            heap_seed: 0,
        }
    }

    /// `code` defines `check`, which is called with the function named `entry_point`.
    pub fn function(code: &str, entry_point: &str) -> Self {
        let key = content_key(&["function", code, entry_point]);
        Self {
            kind: TestKind::Function(FunctionTests {
                code: code.into(),
                code_key: key.clone(),
                entry_point: entry_point.to_owned(),
                stage: Stage::Whole,
                explain: false,
            }),
            key,
            imports: Imports::of(code),
            heap_seed: 0,
        }
    }

    /// Makes a failure of function tests name its statement and values, which takes a little
    /// longer.
    pub fn explained(mut self) -> Self {
        if let TestKind::Function(function) = &mut self.kind {
            function.explain = true;
            function.code_key.push_str("+explained");
            self.key.push_str("+explained");
        }
        self
    }

    /// Tests by standard input and output. Returns `None` if there are none, since every program
    /// would pass them.
    pub fn stdio(tests: impl Into<Arc<[IoTest]>>) -> Option<Self> {
        let tests = tests.into();
        if tests.is_empty() {
            return None;
        }

        let mut parts = Vec::new();
        for test in tests.iter() {
            parts.extend([&test.name, &test.input, &test.output]);
        }
        Some(Self {
            key: content_key(&parts) + "+stdio",
            kind: TestKind::Stdio(StdioTests {
                list: tests,
                comparison: Comparison::default(),
                is_probed: false,
            }),
            imports: Imports::None,
            heap_seed: 0,
        })
    }

    /// Makes tests by standard input and output compare answers in this way.
    pub fn compared_by(mut self, comparison: Comparison) -> Self {
        if let TestKind::Stdio(stdio) = &mut self.kind {
            stdio.comparison = comparison;
            self.key += &format!("+{comparison:?}");
        }
        self
    }

    /// The same tests for a contest program's prefix, which need only start its answer well.
    pub(crate) fn up_to_a_probe(&self) -> Self {
        let mut tests = self.clone();
        if let TestKind::Stdio(stdio) = &mut tests.kind {
            stdio.is_probed = true;
            tests.key += "+probed";
        }
        tests
    }

    pub(crate) fn unanswered(inputs: &[String]) -> Self {
        Self {
            key: content_key(inputs) + "+unanswered",
            kind: TestKind::Unanswered(inputs.into()),
            imports: Imports::None,
            heap_seed: 0,
        }
    }

    /// Whether these are inputs that can be [run in parts](crate::Runner::run_in_parts).
    pub fn are_in_parts(&self) -> bool {
        self.code().starts_with(Self::IN_PARTS)
    }

    /// The code of a function's tests. Other tests have none.
    pub(crate) fn code(&self) -> &str {
        match &self.kind {
            TestKind::Function(function) => &function.code,
            _ => "",
        }
    }

    pub(crate) fn with_shuffled_heap(&self, seed: u64) -> Self {
        let mut tests = self.clone();
        tests.heap_seed = seed;
        tests.key += &format!("+shuffled {seed}");
        // The child shuffles with `random`.
        tests.imports = tests.imports.max(Imports::Common);
        tests
    }

    pub(crate) fn to_record(&self, part: u64) -> Self {
        self.at_stage(Stage::Record { part }, &format!("+record {part}"))
    }

    /// The `recording` follows from the code and the `part`, so the key need not cover it.
    pub(crate) fn to_replay(&self, part: u64, recording: &Arc<[u8]>) -> Self {
        let recording = Arc::clone(recording);
        self.at_stage(Stage::Replay { recording }, &format!("+replay {part}"))
    }

    pub(crate) fn to_mark(&self, part: u64, recording: &Arc<[u8]>, first: usize) -> Self {
        let recording = Arc::clone(recording);
        let name = format!("+mark {part} from {first}");
        self.at_stage(Stage::Mark { recording, first }, &name)
    }

    fn at_stage(&self, stage: Stage, name: &str) -> Self {
        let mut tests = self.clone();
        if let TestKind::Function(function) = &mut tests.kind {
            function.stage = stage;
            tests.key += name;
        }
        tests
    }
}

/// A Python string literal, for code that holds other code. Each escape that serde writes for JSON
/// means the same in Python.
pub fn string_literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// What came of a [`Job`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    /// It is empty for a pass.
    pub failure: Failure,
    /// The most steps that one call of the candidate took. It is zero unless steps were limited.
    pub steps: u64,
    /// CPU time, which for a contest program is that of its slowest test, and for any other has
    /// its time asleep too. It varies between runs, so it stays out of data sets.
    pub cpu: Duration,
    /// The CPU time of the slowest call of the candidate. It is zero for calls of a few
    /// milliseconds, and unless that time was limited.
    #[serde(default)]
    pub(crate) slowest_call: Duration,
    /// Whether it timed out in a loop that came no closer to its end.
    #[serde(default)]
    pub(crate) is_stuck: bool,
}

impl Outcome {
    /// The outcome of a program that was judged without being run.
    pub(crate) fn without_run(verdict: Verdict, failure: Failure) -> Self {
        Self {
            verdict,
            failure,
            steps: 0,
            cpu: Duration::ZERO,
            slowest_call: Duration::ZERO,
            is_stuck: false,
        }
    }

    /// The module that the program could not import, if that is how it failed.
    pub fn missing_module(&self) -> Option<&str> {
        let message = self.failure.message.as_deref()?;
        let name = message.strip_prefix("ModuleNotFoundError: No module named '")?;
        name.split('\'').next()
    }

    /// Whether the program passed every test.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }
}
