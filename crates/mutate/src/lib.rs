//! buggy-HumanEval: problems to mutants to instances.
//!
//! [`read_problems`] reads, [`Plan::new`] lists the mutants without running anything, and [`Plan::prove`] runs them.

mod cap;
mod formats;
mod limits;
mod mutant;
mod prove;
mod recipe;

pub use bugsmith_syntax::Family;
pub use formats::read_problems;
pub use prove::{Plan, Proved};
pub use recipe::{PUBLISHED_SHA256, Recipe, RepeatedOperator};
