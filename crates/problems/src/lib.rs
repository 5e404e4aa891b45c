//! Reads a set of problems: HumanEval, MBPP, their Plus versions, HumanEvalPack, MultiPL-E,
//! BigCodeBench or LeetCodeDataset. Each format has a file, and [`read_problems`] tells them apart.

mod bigcodebench;
mod comparison;
mod docstring;
mod evalplus;
mod humanevalpack;
mod in_braces;
mod language;
mod leetcode;
mod mbpp;
mod named_tests;
mod read;
mod subject;
mod test_code;
mod test_count;

pub use read::read_problems;
pub use subject::Subject;
pub use test_count::{count_own_tests, count_tests};
