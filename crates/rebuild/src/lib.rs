//! What it takes to make a data set again from its manifest: a [`Search`] finds the inputs by their
//! hashes, and [`compare()`] says how the new folder differs.

mod compare;
mod earlier_fields;
mod search;

pub use compare::{Differences, compare};
pub use search::Search;
