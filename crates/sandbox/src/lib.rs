//! Runs a program against tests, confined, and gives a verdict.
//!
//! A [`Sandbox`] hands work to [`Runner`]s. Each owns CPython fork servers under Landlock and seccomp, and each run
//! is a fresh child of one. `Err` always means that the sandbox failed; whatever the program does is a verdict.
//! A [`Jail`] starts other commands under the same protections.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("bugsmith's sandbox needs Linux on x86-64 or AArch64");

mod cache;
mod compiler;
mod confine;
mod error;
mod filter;
mod helper;
mod job;
mod judge;
mod log;
mod policy;
mod pool;
mod process;
mod protection;
mod python;
mod runner;
mod scratch;
mod server;
mod suite;
mod watch;

pub use error::{Error, StageError};
pub use job::{Job, Limits, Outcome, Tests};
pub use policy::{Baseline, Policy};
pub use pool::{Options, Sandbox};
pub use process::{Answer, Jail, Permit, Process};
pub use protection::Protection;
pub use python::Python;
pub use runner::Runner;
pub use scratch::Scratch;
pub use suite::Suites;
