//! A Python project to problems: each function or method, with the tests that reach it.
//!
//! 1. [`take_snapshot`] copies the project's files.
//! 2. [`Layout::find`] says which of them are its sources, and how they are imported.
//! 3. [`Survey::take`] runs its tests, sets aside those that prove nothing, and sees what the
//!    others reach. An [`Overview`] tells the user.
//! 4. [`problems()`] makes a problem of each function, which is then mutated as any other is.
//!
//! [`swe_smith`] turns the kept mutants back into patches of the project.

mod error;
mod layout;
mod metadata;
mod overview;

mod problems;
mod snapshot;
mod survey;
pub mod swe_smith;
#[cfg(test)]
mod testing;

pub use error::Error;
pub use layout::Layout;
pub use metadata::Metadata;
pub use overview::Overview;
pub use problems::problems;
pub use snapshot::{relative_paths, take_format_1_snapshot, take_snapshot};
pub use survey::Survey;
