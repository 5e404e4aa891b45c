//! Runs a Python project's own tests with pytest, on a copy in which one file may be changed.

mod editables;
mod function;
mod order;
mod report;
mod servers;
mod workplace;

pub(crate) use editables::{Editable, Siblings};
pub use function::{FunctionInProject, Manner};
pub use order::{Haste, Observe, PytestOrder};
pub use report::{
    ImportedModule, PytestReport, ROOT_IN_ID, Reach, TestOutcome, TestResult, Uncollected,
};
pub(crate) use servers::PytestServers;
pub(crate) use workplace::InProject;
