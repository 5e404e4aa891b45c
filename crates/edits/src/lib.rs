//! Says what differs between two programs, in tokens.
//!
//! A build asks where a bug is and of which kind. A scoring reads both programs as a [`Program`],
//! lists the [`StatementEdit`]s between them, and makes new programs from some of those.

mod align;
mod bugs;
mod change;
mod common_ends;
mod kind;
mod plain_words;
mod program;
mod renaming;
mod statement_edit;
mod true_fix;

pub use bugs::{bugs_fit, proper_subsets, with_bugs, with_change};
pub use change::LocatedChange;
pub use common_ends::{CommonEnds, texts};
pub use kind::kind_of;
pub use program::Program;
pub use statement_edit::{StatementEdit, size_of};
pub use true_fix::TrueFix;
