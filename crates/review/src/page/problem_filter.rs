//! The addresses of the pages of problems, and their queries.

use bugsmith_files::content_key;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::query;

/// A slash is escaped too, or a browser would resolve the `..` in an id.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The query of the list of problems.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProblemFilter {
    pub(super) show: Option<ShownProblems>,
    /// A part of an id or a title.
    pub(super) q: Option<String>,
    /// By default, the weakest come first.
    pub(super) order: Option<ProblemOrder>,
    pub(super) page: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ShownProblems {
    /// Those that have an instance.
    Kept,
    /// Those with a decision on themselves or on a test.
    Decided,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ProblemOrder {
    Weakest,
    Problem,
}

impl ProblemFilter {
    pub(super) fn address(&self) -> String {
        query::address("/problems", self)
    }
}

/// The query of one problem's page.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProblemView {
    /// The name of the one test to show, in full.
    pub(super) test: Option<String>,
    /// The key of the generated test that a post is about.
    pub(super) key: Option<String>,
    /// For a reviewer who comes from an audit: the key of their record, with the audit's query. The
    /// page then hides what others decided, and leads only back to that record.
    pub(super) from: Option<String>,
}

impl ProblemView {
    pub(super) fn is_blind(&self) -> bool {
        self.from.is_some()
    }

    pub(super) fn address(&self, task_id: &str) -> String {
        let path = format!("/problems/{}", utf8_percent_encode(task_id, ESCAPED));
        query::address(&path, self)
    }
}

/// The id of a test's part of its problem's page. A name may be a whole statement.
pub(super) fn anchor_of_test(name: &str) -> String {
    format!("test-{}", content_key(&[name]))
}
