//! What the runtimes of Java, JavaScript and C++ have in common.
//!
//! A language implements [`Toolchain`]: it compiles a [`Unit`], and names the command that runs it.
//! That command starts a *harness* in the language, which `host.rs` speaks to. The rest is here:
//! joining a program with its tests, counting steps, remembering what was compiled, and watching a
//! run. It knows no data set, and decides no verdict.

mod bench;
mod error;
mod guard;
mod host;
mod language;
mod report;
mod unit;

pub use bench::{Bench, Order, Sharing, Workshop};
pub use error::{Error, Missing};
pub use guard::tampering;
pub use host::{Ending, Host, MEMORY};
pub use language::{
    Build, COMPILE_LIMIT, Compiled, Compiler, Executable, Launch, Spelling, Toolchain, Tools,
    ask_tool, find_on_path,
};
pub use report::Report;
pub use unit::{Tests, Unit, with_words_replaced};

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
