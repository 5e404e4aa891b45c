//! Java's runtime: a JDK, a compiler that stays warm, and the harness in `java/Run.java`.
//!
//! `repro` uses the same JDK, JVMs and compiler for a project's tests.

mod javac;
mod jdk;
mod jvm;
mod runtime;
mod source;

pub use javac::{Complaint, Javac, JavacRequest};
pub use jdk::Jdk;
pub use jvm::{Jvm, Launcher, Reply, path_list, timeout_message};
pub use runtime::Java;

/// The class by which a program of ours answers a [`Jvm`]'s requests. It goes after that program.
pub const CHANNEL: &str = include_str!("../java/Channel.java");

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
