//! The paper's experiment: completion methods, pass@k and reports.

pub mod complete;
mod estimate;
pub mod report;
pub mod score;
mod subject;

pub use subject::Subject;
