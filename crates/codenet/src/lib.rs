//! Reads the inputs of buggy-FixEval: CodeNet, FixEval, RunBugRun, statements and AtCoder's test folders.
//!
//! Each input is read once, in whatever order its entries come, and its texts wait in a temporary file. Memory then
//! holds only an index, from which a [`Corpus`] serves one problem at a time.

mod catalog;
mod corpus;
mod layout;
mod listed;
mod program;
mod saved;
mod spool;
mod statement;
mod submission;
mod table;
mod test_folders;
mod tokens;
mod tree;

pub use corpus::{ContestProblem, Corpus, Inputs};
pub use listed::ListedPair;
pub use program::Program;
pub use statement::Statement;
pub use submission::{Id, Status, Submission};
