//! Decides what a verdict is: suites, limits, probes and the cache.
//!
//! A [`Sandbox`] hands each [`Job`] to one of its [`Runner`]s, which has the language's runtime run
//! it. A [`Policy`] says which [`Limits`] a program gets beside its reference.
//!
//! `Err` always means that nothing could be judged. Whatever the program does is a verdict.
//!
//! To follow one run through the source, read `runner.rs`, `execute.rs` and `ruling.rs` in that
//! order. `compiled.rs` is the `execute.rs` of the languages other than Python.
//! `mutants.rs`, `contest.rs`, `trial.rs` and `project/hunt.rs` judge the programs that take
//! more than one run.

mod arrangement;
mod baseline;
mod cache;
mod compiled;
mod contest;
mod counting;
mod error;
mod execute;
mod inspection;
mod job;
mod log;
mod mutants;
mod outcome;
mod parts;
mod policy;
mod prefixes;
mod project;
mod recording;
mod repeatable;
mod reply;
mod ruling;
mod runner;
mod sandbox;
mod shared;
mod shared_parts;
mod source_hashes;
mod suite;
mod suites;
mod toolchains;
mod trial;

pub use baseline::Baseline;
pub use bugsmith_jail::Limits;
pub use bugsmith_python::Looks;
pub use bugsmith_toolchain::Tools;
pub use contest::{Finding, TimeLimit};
pub use counting::TestCount;
pub use error::Error;
pub use job::{Job, RunMode};
pub use mutants::MutantLimits;
pub use outcome::{Doubt, Outcome};
pub use policy::Policy;
pub use prefixes::PrefixProbe;
pub use project::{Coverage, CoveredTest, Hunter, PytestRun, Quarry};
pub use reply::Reply;
pub use ruling::as_evidence;
pub use runner::Runner;
pub use sandbox::{Options, Sandbox};
pub use suite::Suite;
pub use suites::Suites;
pub use trial::{KeyedProblem, Ruling, Trial};
