//! Runs a program against tests, confined, and gives a verdict.
//!
//! A [`Sandbox`] hands each [`Job`] to one of its [`Runner`]s. A runner owns CPython fork servers
//! under Landlock and seccomp, and each run is a fresh child of one of them. A [`Policy`] says
//! which [`Limits`] a program gets, and a [`Jail`] starts other commands under the same
//! protections.
//!
//! `Err` always means that the sandbox failed. Whatever the program does is a verdict.
//!
//! To follow one run through the source, read `runner.rs`, `server.rs` and `judge.rs` in that
//! order. What a process may do is decided in `confine.rs`, `ruleset.rs` and `filter.rs`.
//! `mutants.rs`, `contest.rs` and `parts.rs` judge the programs that take more than one run.
//! `project/` runs the tests of a whole project with pytest.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("bugsmith's sandbox needs Linux on x86-64 or AArch64");

mod cache;
mod compiler;
mod confine;
mod contest;
mod counting;
mod error;
mod filter;
mod helper;
mod imports;
mod inspection;
mod interference;
mod jail;
mod job;
mod judge;
mod limits;
mod lock;
mod log;
mod memory_file;
mod mutants;
mod packages;
mod parts;
mod policy;
mod pool;
mod prefixes;
mod process;
mod project;
mod protection;
mod python;
mod recording;
mod refusals;
mod repeatable;
mod replies;
mod report;
mod request;
mod room;
mod ruleset;
mod runner;

mod server;
mod servers;
mod shared;
mod source_hashes;
mod suite;
mod variable_types;
mod warden;
mod watch;

pub use contest::{Finding, TimeLimit};
pub use counting::TestCount;
pub use error::{Error, StageError};
pub use jail::{Jail, Permit};
pub use job::{Job, Outcome, Tests, string_literal};
pub use limits::Limits;
pub use mutants::MutantLimits;
pub use parts::PartsOutcome;
pub use policy::{Baseline, Policy};
pub use pool::{Options, Sandbox};
pub use prefixes::PrefixProbe;
pub use process::{Answer, Process};
pub use project::{
    Call, ImportedModule, Observe, Project, PytestOrder, PytestReport, TestOutcome, TestResult,
    Uncollected,
};
pub use protection::Protection;
pub use python::Python;
pub use replies::Reply;
pub use runner::Runner;

pub use suite::Suites;
pub use variable_types::VariableTypes;
pub use warden::Warden;
