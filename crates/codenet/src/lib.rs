//! Reads the inputs of buggy-FixEval: CodeNet, FixEval, RunBugRun, statements and AtCoder's test
//! folders.
//!
//! [`Corpus::read`] is the way in. It reads each input once, in whatever order its entries come,
//! and puts the texts in a temporary file. Memory then holds only an index, from which the
//! [`Corpus`] serves one problem at a time.

mod catalog;
mod corpus;
mod first_tasks;
mod inputs;
mod java_tokens;
mod layout;
mod listed;
mod metadata;
mod problem;
mod program;
mod roles;
mod saved;
mod scan;
mod spool;
mod submission;
mod table;
mod test_file;
mod test_folders;
#[cfg(test)]
mod testing;
mod tokens;
mod tree;
mod voters;

pub use corpus::Corpus;
pub use inputs::Inputs;
pub use listed::ListedPair;
pub use listed::settled::digest_of_input;
pub use problem::{ContestProblem, is_from_contest};
pub use program::Program;
pub use submission::{Id, Status, Submission};
pub use voters::{Languages, Voter};
