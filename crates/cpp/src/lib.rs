//! C++'s runtime: g++, and the harness in `cpp/harness.cpp`.
//!
//! Each program has two builds. The checked one is at `-O0` with sanitizers, and fills new variables
//! with a pattern. The optimised one is at `-O2`, and fills them with zeros.

mod compiler;
mod gxx;
mod messages;
mod source;

pub use gxx::Gxx;
pub use messages::STOPPED_BY;

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
