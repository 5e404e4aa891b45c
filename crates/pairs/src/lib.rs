//! buggy-FixEval: submissions to pairs to instances.
//!
//! A pair is a rejected and an accepted submission of one user. [`build`] takes each through the cheap rules, and
//! proves by running those that are left.

mod build;
mod cut;
mod distance;
mod notes;
mod pairing;
mod prove;
mod recipe;
mod rules;
mod settle;
mod task;
mod twins;

use bugsmith_sandbox::StageError as Error;
pub use build::{Output, build, funnel};
pub use notes::caveats;
pub use recipe::Recipe;
