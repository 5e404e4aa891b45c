//! Java, JavaScript and C++.

mod builds;
mod contests;
mod real;
mod refusals;
mod samples;
mod styles;

use std::path::Path;

use serde_json::Value;

use crate::support::Scratch;
use crate::support::{CASES, read_records};

const BUILD: &str = "build humaneval --input problems.jsonl";

/// The rows of a file of cases that are in this `language`.
fn cases(name: &str, language: &str) -> Vec<Value> {
    let mut rows = read_records(&Path::new(CASES).join(name));
    rows.retain(|row| row["language"] == language);
    rows
}

/// A folder whose `problems.jsonl` has one problem in this `language`.
fn with_problem(language: &str) -> Scratch {
    Scratch::of_problems(&cases("languages.jsonl", language))
}

/// Makes a test of a function for each language, since each needs its own toolchain.
macro_rules! in_each_language {
    ($check:ident) => {
        mod $check {
            #[test]
            #[ignore = "needs a JDK"]
            fn in_java() {
                super::$check("java");
            }

            #[test]
            #[ignore = "needs node"]
            fn in_javascript() {
                super::$check("javascript");
            }

            #[test]
            #[ignore = "needs g++"]
            fn in_cpp() {
                super::$check("cpp");
            }
        }
    };
}
use in_each_language;
