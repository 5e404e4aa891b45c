//! A problem's two sets of tests: the real ones and the generated ones.

use std::collections::HashMap;
use std::sync::Arc;

use bugsmith_judge::Suite;
use bugsmith_records::{Comparison, Failure, IoTest, Votes};

#[derive(Default)]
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

    pub(crate) fn new(list: Vec<IoTest>, comparison: Comparison) -> Self {
        let list: Arc<[IoTest]> = list.into();
        Self {
            runnable: Suite::stdio(Arc::clone(&list), comparison),
            list,
        }
    }
}

/// What came of generating tests.
#[derive(Default)]
pub(crate) struct GeneratedTests {
    pub(crate) tests: TestSet,
    /// Those that reviewers have excluded, on which no program is run.
    pub(crate) excluded: Vec<IoTest>,
    /// The keys under which reviewers decide on the tests, with those of the excluded.
    pub(crate) keys: Vec<String>,
    /// Who gave the answers, by input.
    pub(crate) votes: HashMap<String, Votes>,
    /// The number of users whose accepted programs gave the answers.
    pub(crate) users: usize,
    /// The programs that have given each of these answers already, under tighter limits.
    pub(crate) known_right: Vec<String>,
    /// The sentences about the answer to which the answers were held.
    pub(crate) promises: Vec<String>,
    /// An input on which accepted programs differ, with no majority.
    pub(crate) dispute: Option<Failure>,
    /// Why there are no tests.
    pub(crate) obstacle: Option<String>,
}

impl GeneratedTests {
    pub(crate) fn none(obstacle: String) -> Self {
        Self {
            obstacle: Some(obstacle),
            ..Self::default()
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
