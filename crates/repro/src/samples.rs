//! Reads candidates that were sampled earlier.

use std::collections::HashSet;
use std::path::Path;

use bugsmith_files::{Error, FileDigest, Record, RecordReader};
use serde::Deserialize;

/// Either one candidate, or a bug with its `samples`.
#[derive(Deserialize)]
struct SampleFields {
    n: Option<u64>,
    test: Option<String>,
    bug_id: Option<String>,
    samples: Option<Vec<SampleFields>>,
}

/// A row with its record, which can name the line in an error.
struct NumberedSample {
    row: SampleFields,
    record: Record,
}

/// Reads the candidates for a bug, each with its number, and gives the file's digest too. A line is
/// one candidate, or a bug's `samples` as in `runs.jsonl`.
pub fn read_samples(path: &Path, bug_id: &str) -> Result<(Vec<(u64, String)>, FileDigest), Error> {
    let mut reader = RecordReader::open(path)?;
    let mut lines = Vec::new();
    for record in &mut reader {
        let record = record?;
        let row = record.parse()?;
        lines.push(NumberedSample { row, record });
    }

    // A file about one bug need not know it by the report's id.
    if names_several_bugs(&lines) {
        lines.retain(|line| line.row.bug_id.as_deref() == Some(bug_id));
    }

    let candidates = numbered_candidates(lines)?;
    if candidates.is_empty() {
        let cause = format!("has no samples for the bug {bug_id:?}");
        return Err(Error::input(path, cause));
    }
    Ok((candidates, reader.digest()))
}

fn names_several_bugs(lines: &[NumberedSample]) -> bool {
    let ids: HashSet<&String> = lines
        .iter()
        .filter_map(|line| line.row.bug_id.as_ref())
        .collect();
    ids.len() > 1
}

/// A candidate without an `n` is numbered by its place, from 1.
fn numbered_candidates(lines: Vec<NumberedSample>) -> Result<Vec<(u64, String)>, Error> {
    let mut candidates = Vec::new();
    let mut numbers = HashSet::new();
    for NumberedSample { row, record } in lines {
        let samples = match row.samples {
            Some(samples) => samples,
            None => vec![row],
        };
        for sample in samples {
            let n = sample.n.unwrap_or(candidates.len() as u64 + 1);
            if !numbers.insert(n) {
                let cause = format!("repeats sample {n}; give the samples of one run");
                return Err(record.error(cause));
            }
            let Some(test) = sample.test else {
                return Err(record.error("missing field `test`"));
            };
            candidates.push((n, unfenced(&test).to_owned()));
        }
    }
    Ok(candidates)
}

/// The code of a candidate that opens with Markdown's fence, as one copied from a chat does.
///
/// A stored candidate is normally code already, so a fence counts only at its very start. That
/// whole line goes, and the closing fence must start a line. [`Template::candidate`] differs: a
/// reply may open with prose, so it takes the first fence wherever that is.
///
/// [`Template::candidate`]: super::Template::candidate
fn unfenced(test: &str) -> &str {
    let Some(fenced) = test.trim_start().strip_prefix("```") else {
        return test;
    };
    let Some((_language, rest)) = fenced.split_once('\n') else {
        return test;
    };
    match rest.split_once("\n```") {
        Some((code, _)) => code,
        None => rest,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fence_around_the_candidate_is_taken_off() {
        assert_eq!(
            unfenced("\n```java\nvoid a() {}\n```\nIt fails."),
            "void a() {}"
        );
        assert_eq!(unfenced("void a() {\n```\n}"), "void a() {\n```\n}");
    }
}
