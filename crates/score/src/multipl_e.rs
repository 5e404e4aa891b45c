//! MultiPL-E's files of completions, which have one record for all samples of a problem.

use std::collections::VecDeque;

use bugsmith_files::Record;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Completions {
    name: String,
    language: String,
    completions: Vec<String>,
}

/// A record for each completion, if this `record` is such a one.
pub(crate) fn samples_in(record: &Record) -> Option<VecDeque<Record>> {
    if !record.text().contains("\"completions\"") {
        return None;
    }
    let Completions {
        name,
        language,
        completions,
    } = record.parse().ok()?;
    let as_sample =
        |completion| json!({"task_id": name, "language": language, "completion": completion});
    Some(
        completions
            .into_iter()
            .map(|completion| record.with_text(as_sample(completion).to_string()))
            .collect(),
    )
}
