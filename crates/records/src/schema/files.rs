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
/// A reviewer's [`Decision`](super::Decision) a line. A build reads it, and never writes it.
pub const DECISIONS: &str = "decisions.jsonl";
/// In a shard: where its rows belong in the whole.
pub const ORDER: &str = "order.json";
/// The [`Manifest`](super::Manifest).
pub const MANIFEST: &str = "manifest.json";
/// The data set's card, for people.
pub const CARD: &str = "README.md";
