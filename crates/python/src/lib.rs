//! Runs Python programs in confined CPython processes. It knows no data set, and gives no verdict.
//!
//! Workers share a [`Runtime`], and each has its own [`Interpreters`]: a compiler and fork servers.
//! Each run is a child of one of those. To follow one through the source, read
//! `interpreters.rs`, `server.rs` and `python/bugsmith_server.py` in that order. A model's sample
//! runs apart from its tests, which starts at `examiner.rs`.
//!
//! [`probes`], an [`Inspector`] and `pytest/` are what only Python can do.

mod compiler;
mod desk;
mod examiner;
pub mod exceptions;
mod function_tests;
mod guard;
mod helper;
mod imports;
mod inspection;
mod interpreters;
mod last_words;
mod looks;
mod numeric_loop;
mod packages;
pub mod probes;
mod pytest;
mod python;
mod report;
mod request;
mod runtime;
mod series;
mod server;
mod servers;
mod socket;
mod variable_types;

pub use compiler::Rejected;
pub use function_tests::{
    CHANGED_ARGUMENT, FunctionTests, MUST_SHARE, PASSED_MARK, Placement, Precedent, Stage,
    count_inputs, has_plain_values,
};
pub use guard::GUARD_MODULES;
pub use inspection::Inspector;
pub use interpreters::{Check, Interpreters, Program};
pub use looks::Looks;
pub use packages::ImportLog;
pub use pytest::{
    FunctionInProject, Haste, ImportedModule, Manner, Observe, PytestOrder, PytestReport,
    ROOT_IN_ID, Reach, TestOutcome, TestResult, Uncollected,
};
pub use python::{Python, Unusable};
pub use runtime::Runtime;
pub use variable_types::VariableTypes;

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
