//! What to run, and what came of it.

use std::sync::Arc;
use std::time::Duration;

use bugsmith_records::{Failure, IoTest, Verdict, content_key};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a str,
    pub tests: &'a Tests,
    pub limits: Limits,
}

/// The limits of one run. A contest program gets them anew for each test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    pub cpu: Duration,
    /// Loop iterations and calls of the program's own functions, for each call of the candidate.
    /// They are counted only when limited. A call with a large argument gets more: ten for each unit, up to a million.
    pub steps: Option<u64>,
    /// Bytes of address space beyond the interpreter's own.
    pub memory: u64,
    /// Bytes in standard output, or in any one file.
    pub output: u64,
}

impl Default for Limits {
    /// Flat and generous, for programs whose cost is not known.
    fn default() -> Self {
        Self {
            cpu: Duration::from_secs(3),
            steps: None,
            memory: 2 << 30,
            output: 16 << 20,
        }
    }
}

impl Limits {
    /// For the few problems whose reference needs more than the default.
    pub const LARGE_MEMORY: u64 = 8 << 30;

    pub fn with_cpu(self, cpu: Duration) -> Self {
        Self { cpu, ..self }
    }

    pub fn with_steps(self, steps: u64) -> Self {
        Self {
            steps: Some(steps),
            ..self
        }
    }

    pub fn with_memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }
}

/// Tests, hashed once so that many jobs can share them cheaply.
#[derive(Debug, Clone)]
pub struct Tests {
    pub(crate) kind: Kind,
    pub(crate) key: String,
    pub(crate) imports: Imports,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Compile,
    Function {
        code: Arc<str>,
        entry_point: String,
        explain: bool,
    },
    Stdio(Arc<[IoTest]>),
}

impl Tests {
    /// Passes any program that compiles, and runs none of it.
    pub fn compile_only() -> Self {
        Self {
            kind: Kind::Compile,
            key: "compile".to_owned(),
            imports: Imports::None,
        }
    }

    /// `code` defines `check`, which is called with the function named `entry_point`.
    pub fn function(code: &str, entry_point: &str) -> Self {
        let kind = Kind::Function {
            code: code.into(),
            entry_point: entry_point.to_owned(),
            explain: false,
        };
        Self {
            kind,
            key: content_key(&["function", code, entry_point]),
            imports: Imports::of(code),
        }
    }

    /// Makes a failure of function tests name its statement and values, which takes a little longer.
    pub fn explained(mut self) -> Self {
        if let Kind::Function { explain, .. } = &mut self.kind {
            *explain = true;
            self.key.push_str("+explained");
        }
        self
    }

    /// Tests by standard input and output. `None` if there are none, since that would pass every program.
    pub fn stdio(tests: impl Into<Arc<[IoTest]>>) -> Option<Self> {
        let tests = tests.into();
        let parts: Vec<&String> = tests
            .iter()
            .flat_map(|test| [&test.name, &test.input, &test.output])
            .collect();
        let key = content_key(&parts) + "+stdio";
        (!tests.is_empty()).then_some(Self {
            kind: Kind::Stdio(tests),
            key,
            imports: Imports::None,
        })
    }
}

/// What a fork server has loaded. Loading costs once, but makes every fork dearer, so there is a server for each need.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Imports {
    None,
    Common,
    Numpy,
}

impl Imports {
    pub(crate) fn of(code: &str) -> Self {
        match code.contains("import") {
            false => Self::None,
            true if code.contains("numpy") || code.contains("scipy") => Self::Numpy,
            true => Self::Common,
        }
    }

    pub(crate) fn modules(self) -> String {
        const COMMON: &str =
            "bisect collections copy functools heapq math operator random re string typing";
        match self {
            Self::None => String::new(),
            Self::Common => COMMON.to_owned(),
            Self::Numpy => format!("{COMMON} numpy numpy.random"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    pub verdict: Verdict,
    /// Empty for a pass.
    pub failure: Failure,
    /// The most that one call of the candidate took. Zero unless steps were limited.
    pub steps: u64,
    /// The one field that varies between runs, so it stays out of data sets.
    pub cpu: Duration,
}

impl Outcome {
    /// Of a program that was not run.
    pub(crate) fn unrun(verdict: Verdict, failure: Failure) -> Self {
        Self {
            verdict,
            failure,
            steps: 0,
            cpu: Duration::ZERO,
        }
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }
}
