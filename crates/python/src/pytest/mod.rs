//! Runs a Python project's own tests with pytest, on a copy in which one file may be changed.

mod checkout;
mod function;
mod order;
mod report;
mod servers;

pub(crate) use checkout::Checkout;
pub use function::{FunctionInProject, Manner};
pub use order::{Observe, PytestOrder};
pub use report::{Call, ImportedModule, PytestReport, TestOutcome, TestResult, Uncollected};
pub(crate) use servers::PytestServers;
