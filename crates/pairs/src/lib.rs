//! buggy-FixEval: submissions to pairs to instances.
//!
//! A *pair* is a rejected and an accepted submission of one user to one problem. Each is cut into a
//! prefix and a suffix, and the *splice* is the rejected prefix followed by the accepted suffix.
//!
//! [`build()`] takes each pair through the rules that need no run, and runs the programs of those
//! that are left. A pair is proved if its accepted program passes the problem's tests, while its
//! rejected program and its splice do not. `align` makes sure that the splice fails for the bug,
//! and `generate` adds tests to those that the contest gave.

mod align;
mod build;
mod collect;
mod cut;
mod distance;
mod examined;
mod generate;
mod notes;
mod pairing;
mod prefix_groups;
mod problem;
mod prove;
mod recipe;
mod renaming;
mod rules;
mod settle;
mod spacing;
mod test_sets;

use bugsmith_judge::Error;

pub use build::{build, funnel};

pub use notes::caveats;
pub use recipe::{Recipe, TestGeneration};
