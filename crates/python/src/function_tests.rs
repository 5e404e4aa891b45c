//! The tests of a function, and what a child does with them.
//!
//! Tests with an oracle define two functions besides `check`:
//!
//! - `_record(watch, part)` returns the bytes of a recording, which are empty if the part holds no
//!   test. It calls the reference through `watch(reference)`. A recording is a marshalled list with
//!   a pair for each input: its arguments, and the marshalled expected value unless that is large.
//! - `_replay(candidate, recording)` raises an exception unless the candidate passes.

use std::sync::Arc;

use bugsmith_files::content_key;
use serde::Serialize;

use crate::imports::Imports;

/// What `mark_each` in `python/bugsmith_parts.py` writes for an input that passes.
pub const PASSED_MARK: u8 = b'+';

/// Code that defines `check`, hashed once so that many runs can share it.
#[derive(Debug, Clone)]
pub struct FunctionTests {
    pub code: Arc<str>,
    /// Stands for the code and the entry point.
    pub key: String,
    pub(crate) entry_point: String,
    pub(crate) imports: Imports,
}

impl FunctionTests {
    /// `check` is called with the function named `entry_point`.
    pub fn new(code: &str, entry_point: &str) -> Self {
        Self {
            code: code.into(),
            key: content_key(&[code, entry_point]),
            entry_point: entry_point.to_owned(),
            imports: Imports::of(code),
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

/// The number of inputs in a recording. A marshalled list starts with a byte for its type, and its
/// length.
pub fn count_inputs(recording: &[u8]) -> usize {
    match *recording {
        [_, a, b, c, d, ..] => u32::from_le_bytes([a, b, c, d]) as usize,
        _ => 0,
    }
}
