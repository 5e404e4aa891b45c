//! Checks a data set: [`verify`] proves its rows again, and [`diff()`] compares it with another.

mod diff;
mod programs;
mod report;
mod rows;

pub use diff::{Brief, Changed, Difference, OneSided, Setting, diff};
pub use report::{Check, Finding, Verification};
pub use rows::verify;
