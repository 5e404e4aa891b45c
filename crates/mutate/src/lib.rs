//! Problems to mutants to instances, for buggy-HumanEval and for projects.
//!
//! A *site* is a place in a problem's reference program at which one small change can be made, and
//! the *mutant* is the program with that change. A build has two steps:
//!
//! 1. [`Plan::of`] lists the mutants and their cuts, without running anything.
//! 2. [`Plan::prove`] runs them, and keeps those that fail their problem's tests. For repair, it may
//!    then put several of them into one program, which is a *combination*.

mod cap;
mod combination;
mod combine;
mod cuts;
mod draw;
mod mutant;
mod plan;
mod problem;
mod prove;
mod recipe;
mod reference;
mod repeats;
mod schedule;
mod settle;
mod sites;
mod size;

pub use bugsmith_syntax::Family;
pub use plan::Plan;
pub use recipe::{PUBLISHED_SHA256, Recipe, RepeatedOperator};
