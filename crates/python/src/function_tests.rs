//! The tests of a function, and what a child does with them.
//!
//! Tests with an oracle define these functions besides `check`:
//!
//! - `_cases(part, watch)` yields the arguments and the expected value of each input in a part. It
//!   calls the reference through `watch(reference)`.
//! - `_packed(value)` gives what stands for an expected value.
//! - `_replay(candidate, pairs)` raises an exception unless the candidate passes. It takes a
//!   marshalled list with the arguments and that stand-in for each input.
//!
//! A *recording* is `+` if all expected values are plain data or else `-`, and then a marshalled
//! list of the cases in `python/bugsmith_parts.py`. It is empty if the part holds no test.

use std::sync::Arc;

use bugsmith_files::content_key;
use serde::Serialize;

use crate::imports::Imports;

/// What `mark_each` in `python/bugsmith_parts.py` writes for an input that passes.
pub const PASSED_MARK: u8 = b'+';

/// The message of an isolated run whose tests patch what the program sees, or watch its process.
pub const MUST_SHARE: &str = "the tests must share the program's process";

/// The recording of an isolated sample that has changed an argument, and not as its answer.
pub const CHANGED_ARGUMENT: &[u8] = b"changed an argument";

/// Code that defines `check`, hashed once so that many runs can share it.
#[derive(Debug, Clone)]
pub struct FunctionTests {
    pub code: Arc<str>,
    /// Stands for all the rest.
    pub key: String,
    pub(crate) entry_point: String,
    pub(crate) imports: Imports,
    /// The reference's two halves, from which a sample's tests take their helpers.
    pub(crate) prompt: Arc<str>,
    pub(crate) solution: Arc<str>,
}

impl FunctionTests {
    /// `check` is called with the function named `entry_point`.
    pub fn new(code: &str, entry_point: &str) -> Self {
        Self {
            code: code.into(),
            key: content_key(&[code, entry_point]),
            entry_point: entry_point.to_owned(),
            imports: Imports::of(code),
            prompt: "".into(),
            solution: "".into(),
        }
    }

    /// The same tests for samples of the problem that has this `prompt`. The `solution` is empty if
    /// the problem has none.
    pub fn with_reference(self, prompt: &str, solution: &str) -> Self {
        Self {
            key: content_key(&[&self.key, prompt, solution]),
            imports: self.imports.max(Imports::of(prompt)),
            prompt: prompt.into(),
            solution: solution.into(),
            ..self
        }
    }
}

/// Where a function's tests run, from the nearest to its program to the furthest. The Python half
/// knows these numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum Placement {
    /// In the program's module, with no guard. This is for programs that we have made ourselves.
    #[default]
    Plain = 0,
    /// In the program's module, with a guard around its code.
    SameModule = 1,
    /// The same in a module of their own, with the built-ins and the reference's helpers.
    OwnNames = 2,
    /// In another process, to which only data travels.
    Isolated = 3,
    /// The same, but the tests do not see what the program does to its arguments.
    IsolatedWithCopies = 4,
}

impl Placement {
    pub fn is_isolated(self) -> bool {
        matches!(self, Self::Isolated | Self::IsolatedWithCopies)
    }
}

/// What the reference did under its tests, which a sample may then do too.
/// `python/bugsmith_precedent.py` says what that is about.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub enum Precedent<'a> {
    /// The problem has no reference that passes.
    #[default]
    Unknown,
    /// The program is the reference, and the run's recording is its precedent.
    LearnedNow,
    Learned(&'a str),
}

impl Precedent<'_> {
    pub(crate) fn encode(self) -> String {
        match self {
            Self::Unknown => "U".to_owned(),
            Self::LearnedNow => "L".to_owned(),
            Self::Learned(deeds) => format!("F{deeds}"),
        }
    }
}

/// Which of a function's tests are run. A `recording` follows from the code and the `part`, so a
/// key need not cover it.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub enum Stage<'a> {
    /// Call `check`.
    #[default]
    Whole,
    /// Have the reference compute the expected values of one part of the inputs.
    Record { part: u64 },
    /// Test the program against those, up to its first failure, which is always explained.
    Replay {
        part: u64,
        #[serde(skip)]
        recording: &'a [u8],
    },
    /// The same from the `first` input on, but go on after a failure, and mark each input.
    Mark {
        part: u64,
        #[serde(skip)]
        recording: &'a [u8],
        first: usize,
    },
}

/// Whether a recording's expected values are all numbers, texts and the built-in containers.
pub fn has_plain_values(recording: &[u8]) -> bool {
    !recording.starts_with(b"-")
}

/// The number of inputs in a recording. A marshalled list starts with a byte for its type, and its
/// length.
pub fn count_inputs(recording: &[u8]) -> usize {
    match *recording {
        [_, _, a, b, c, d, ..] => u32::from_le_bytes([a, b, c, d]) as usize,
        _ => 0,
    }
}
