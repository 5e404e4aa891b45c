//! A problem's two sets of tests: the real ones and the generated ones.

use std::sync::Arc;

use bugsmith_judge::Suite;
use bugsmith_records::{Comparison, IoTest};

pub(crate) struct TestSet {
    pub(crate) list: Arc<[IoTest]>,
    /// The same tests for the sandbox. It is `None` if there are none.
    pub(crate) runnable: Option<Suite>,
}

impl TestSet {
    /// The samples, and then the judge's tests that repeat no earlier one.
    pub(crate) fn real(
        samples: &[IoTest],
        judge_tests: Vec<IoTest>,
        comparison: Comparison,
    ) -> Self {
        let mut list = samples.to_vec();
        for test in judge_tests {
            if !list.iter().any(|earlier| is_same_test(earlier, &test)) {
                list.push(test);
            }
        }
        Self::new(list, comparison)
    }

    fn new(list: Vec<IoTest>, comparison: Comparison) -> Self {
        let list: Arc<[IoTest]> = list.into();
        Self {
            runnable: Suite::stdio(Arc::clone(&list), comparison),
            list,
        }
    }
}

/// What came of generating tests.
pub(crate) struct GeneratedTests {
    pub(crate) tests: TestSet,
    /// The accepted programs that gave the answers, one for each user.
    pub(crate) witnesses: Vec<String>,
    /// Why there are no tests.
    pub(crate) obstacle: Option<String>,
}

impl GeneratedTests {
    pub(crate) fn new(tests: Vec<IoTest>, witnesses: Vec<String>, comparison: Comparison) -> Self {
        Self {
            tests: TestSet::new(tests, comparison),
            witnesses,
            obstacle: None,
        }
    }

    pub(crate) fn none(obstacle: String) -> Self {
        Self {
            tests: TestSet::new(Vec::new(), Comparison::default()),
            witnesses: Vec::new(),
            obstacle: Some(obstacle),
        }
    }
}

fn is_same_test(one: &IoTest, other: &IoTest) -> bool {
    has_same_words(&one.input, &other.input) && has_same_words(&one.output, &other.output)
}

fn has_same_words(one: &str, other: &str) -> bool {
    one.split_ascii_whitespace()
        .eq(other.split_ascii_whitespace())
}
