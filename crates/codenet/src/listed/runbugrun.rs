//! What RunBugRun's fields mean, in its database and in its files of rows.

use std::path::Path;

use bugsmith_files::Error;
use bugsmith_messages::{Progress, counted};
use serde_json::Value;

use super::pair_file::PairFile;
use crate::submission::Status;

/// Python's number among RunBugRun's languages.
pub(super) const PYTHON: i64 = 5;

/// An export has the language's number or its name.
pub(super) fn is_python(language: &Value) -> bool {
    let text = plain_text(language);
    text.parse() == Ok(PYTHON as f64)
        || matches!(
            text.to_ascii_lowercase().as_str(),
            "python" | "python3" | "py"
        )
}

/// Whether a cell such as `active` says no.
pub(super) fn is_no(cell: &str) -> bool {
    matches!(
        cell.to_ascii_lowercase().as_str(),
        "0" | "0.0" | "false" | "f"
    )
}

/// RunBugRun keeps no verdict, only the exceptions that it saw. They are JSON, or JSON as text.
pub(super) fn status(errors: &Value) -> Status {
    match plain_text(errors).as_str() {
        "" | "null" | "[]" | "{}" => Status::Rejected,
        _ => Status::RuntimeError,
    }
}

/// A string without its quotes, or any other value as JSON.
pub(super) fn plain_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    }
}

/// Counts the rows that are no pairs for a build.
#[derive(Default)]
pub(super) struct LeftOut {
    pub(super) other_languages: usize,
    pub(super) inactive: usize,
}

impl LeftOut {
    /// Warns of them, or fails if nothing else was in the `file`.
    pub(super) fn report(
        &self,
        path: &Path,
        file: &PairFile,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        if file.by_problem.is_empty() {
            return Err(Error::input(path, "holds no active pair in Python"));
        }
        for (count, what) in [
            (self.other_languages, "in other languages than Python"),
            (self.inactive, "that RunBugRun marks as not active"),
        ] {
            if count > 0 {
                progress.warn(&format!(
                    "left out {} {what}",
                    counted(count, "pair", "pairs")
                ));
            }
        }
        Ok(())
    }
}
