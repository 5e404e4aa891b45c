//! buggy-HumanEval: problems to mutants to instances.
//!
//! A *site* is a place in a problem's reference program at which one small change can be made, and
//! the *mutant* is the program with that change. A build has three steps:
//!
//! 1. [`read_problems`] reads a problem set.
//! 2. [`Plan::new`] lists the mutants and their cuts, without running anything.
//!    [`Plan::with_size_limit`] first refuses a problem that would take too much room.
//! 3. [`Plan::prove`] runs them, and keeps those that fail their problem's tests.

mod cap;
mod cuts;
mod mutant;
mod plan;
mod problem;
mod prove;
mod recipe;
mod repeats;
mod schedule;
mod settle;
mod sites;
mod size;

pub use bugsmith_syntax::Family;
pub use plan::{Plan, Proved};
pub use recipe::{PUBLISHED_SHA256, Recipe, RepeatedOperator};
pub use size::TooLarge;
