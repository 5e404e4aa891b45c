//! The names of the files in a built data set.

/// An [`Instance`](super::Instance) a line.
pub const INSTANCES: &str = "instances.jsonl";
/// The [`Evidence`](super::Evidence) for each instance, in the same order.
pub const EVIDENCE: &str = "evidence.jsonl";
/// A [`Dropped`](super::Dropped) candidate a line.
pub const DROPPED: &str = "dropped.jsonl";
/// In a set of contest problems: a [`TestedProblem`](super::TestedProblem) a line.
pub const PROBLEMS: &str = "problems.jsonl";
/// In a set of contest problems: a [`TestRow`](super::TestRow) a line.
pub const TESTS: &str = "tests.jsonl";
/// In a set from a project: its files, as a [`Snapshot`](crate::Snapshot).
pub const SNAPSHOT: &str = "snapshot.tar";
/// In a set from a project: a [`SuiteTest`](super::SuiteTest) a line.
pub const SUITE: &str = "suite.jsonl";
/// The files that describe a whole project. Each shard and each subset has them as they are.
pub const OF_PROJECT: [&str; 2] = [SNAPSHOT, SUITE];
/// A reviewer's [`Decision`](super::Decision) a line. A build reads it, and never writes it.
pub const DECISIONS: &str = "decisions.jsonl";
/// In a shard: where its rows belong in the whole.
pub const ORDER: &str = "order.json";
/// The [`Manifest`](super::Manifest).
pub const MANIFEST: &str = "manifest.json";
/// The data set's card, for people.
pub const CARD: &str = "README.md";
