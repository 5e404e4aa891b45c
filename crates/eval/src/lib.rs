//! The paper's experiment, in three steps that meet through files.
//!
//! 1. [`complete`] has a model complete a data set's prefixes, and writes samples.
//! 2. [`score`] runs the samples against their tests, and estimates pass@k.
//! 3. [`report`] makes the paper's tables and figures from the scores.

pub mod complete;
mod estimate;
mod kind;
mod marks;
mod method;
mod mode;
pub mod report;
pub mod score;
mod subject;
#[cfg(test)]
mod testing;

pub use subject::Subject;
