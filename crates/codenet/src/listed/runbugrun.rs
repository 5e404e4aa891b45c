//! What RunBugRun's fields mean, in its database and in its files of rows.

use std::path::Path;

use bugsmith_files::Error;
use bugsmith_messages::{Progress, counted};
use bugsmith_records::Language;
use serde_json::Value;

use super::pair_file::PairFile;
use crate::submission::Status;

/// Python's number among RunBugRun's languages.
const PYTHON: f64 = 5.0;

/// The language that a `cell` names or numbers, if it can be run.
///
/// Only Python's number is known for sure. So for any other, the accepted `program` tells.
pub(super) fn language_of(cell: &str, program: &[u8]) -> Option<Language> {
    let Ok(number) = cell.parse::<f64>() else {
        return Language::named(cell);
    };
    let text = String::from_utf8_lossy(program);
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if number == PYTHON {
        Some(Language::Python)
    } else if has(&["#include", "# include"]) {
        has(&["std::", "namespace std", "<cstdio>", "<bits/"]).then_some(Language::Cpp)
    } else if has(&["void main"]) && has(&["class "]) {
        Some(Language::Java)
    } else {
        has(&["console.log", "process.std"]).then_some(Language::JavaScript)
    }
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
        language: Language,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        if file.by_problem.is_empty() {
            let advice = if self.other_languages > 0 {
                "; see --language"
            } else {
                ""
            };
            return Err(Error::input(
                path,
                format!("holds no active pair in {}{advice}", language.title()),
            ));
        }
        let in_others = format!("in other languages than {}", language.title());
        for (count, what) in [
            (self.other_languages, in_others.as_str()),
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
