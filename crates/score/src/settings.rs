//! The choices that a user makes about a scoring.

use std::time::Duration;

use bugsmith_records::Shard;

/// How samples are judged.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The flat CPU limit. By default a function gets 3 s, and a contest program gets its problem's
    /// limit.
    pub timeout: Option<Duration>,
    /// The model of samples that name none.
    pub model: Option<String>,
    /// The mode of samples that name none: `clean` or `buggy`.
    pub mode: Option<String>,
    /// The method of samples that name none.
    pub method: Option<String>,
    /// Judge only the samples of this shard's problems.
    pub shard: Option<Shard>,
    /// Go on after a sample's first failure, and count the tests that it passes. Only a contest's
    /// tests and the inputs of HumanEval+ and MBPP+ can be counted.
    pub count_tests: bool,
    /// Leave out the samples of rows that reviewers have excluded. Otherwise they are an error.
    pub skip_excluded: bool,
}
