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

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("bugsmith's sandbox needs Linux on x86-64 or AArch64");

mod cache;
mod compare;
mod compiler;
mod confine;
mod error;
mod filter;
mod helper;
mod imports;
mod jail;
mod job;
mod judge;
mod limits;
mod lock;
mod log;
mod memory_file;
mod policy;
mod pool;
mod process;
mod protection;
mod python;
mod ruleset;
mod runner;
mod scratch;
mod server;
mod suite;
mod watch;

pub use error::{Error, StageError};
pub use jail::{Jail, Permit};
pub use job::{Job, Outcome, Tests};
pub use limits::Limits;
pub use policy::{Baseline, Policy};
pub use pool::{Options, Sandbox};
pub use process::{Answer, Process};
pub use protection::Protection;
pub use python::Python;
pub use runner::Runner;
pub use scratch::Scratch;
pub use suite::Suites;
