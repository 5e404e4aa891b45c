//! The page on which reviewers audit a data set, and decide which records it keeps.

pub mod page;
