//! Reads candidates that were sampled earlier.

use std::collections::HashSet;
use std::path::Path;

use bugsmith_records::{Error, FileDigest, RecordReader};
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    n: Option<u64>,
    test: Option<String>,
    bug_id: Option<String>,
    samples: Option<Vec<Row>>,
}

/// Each candidate with its number. A line is one candidate, or a bug's `samples` as in `runs.jsonl`.
pub fn read_samples(path: &Path, bug_id: &str) -> Result<(Vec<(u64, String)>, FileDigest), Error> {
    let mut reader = RecordReader::open(path)?;
    let mut rows = Vec::new();
    for record in &mut reader {
        let record = record?;
        rows.push((record.parse::<Row>()?, record));
    }
    // A file about one bug need not know it by the report's id.
    if rows
        .iter()
        .filter_map(|(row, _)| row.bug_id.as_ref())
        .collect::<HashSet<_>>()
        .len()
        > 1
    {
        rows.retain(|(row, _)| row.bug_id.as_deref() == Some(bug_id));
    }
    let (mut samples, mut seen) = (Vec::new(), HashSet::new());
    for (mut row, record) in rows {
        for sample in row.samples.take().unwrap_or_else(|| vec![row]) {
            let n = sample.n.unwrap_or(samples.len() as u64 + 1);
            if !seen.insert(n) {
                return Err(
                    record.error(format!("repeats sample {n}; give the samples of one run"))
                );
            }
            let test = sample
                .test
                .ok_or_else(|| record.error("missing field `test`"))?;
            samples.push((n, unfenced(&test).to_owned()));
        }
    }
    if samples.is_empty() {
        return Err(Error::input(
            path,
            format!("has no samples for the bug {bug_id:?}"),
        ));
    }
    Ok((samples, reader.digest()))
}

/// The code of a candidate that opens with Markdown's fence, as one copied from a chat does.
fn unfenced(test: &str) -> &str {
    let inside = test
        .trim_start()
        .strip_prefix("```")
        .and_then(|rest| rest.split_once('\n'));
    inside.map_or(test, |(_, code)| {
        code.split_once("\n```").map_or(code, |(code, _)| code)
    })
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
