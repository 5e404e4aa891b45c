//! Says why the other data set lacks a row that only one has.

use std::collections::{HashMap, HashSet};

use bugsmith_files::{Error, RecordReader};
use bugsmith_records::{Dataset, Reason, files};
use serde::{Deserialize, Serialize};

use super::brief::Brief;

/// A row that only one side has.
#[derive(Debug, Serialize)]
pub struct OneSided {
    #[serde(flatten)]
    pub row: Brief,
    /// Why the other side dropped its mutant or pair, if it says.
    pub reason: Option<Reason>,
}

/// The part of a line of `dropped.jsonl` that matters here.
#[derive(Deserialize)]
struct DroppedKey {
    key: String,
    reason: Reason,
}

/// Adds to each row the reason for which `other` dropped it.
pub(super) fn with_reasons(rows: Vec<Brief>, other: &Dataset) -> Result<Vec<OneSided>, Error> {
    let keys = rows.iter().filter_map(|row| row.key.as_deref()).collect();
    let reasons = read_reasons(other, &keys)?;

    let mut one_sided = Vec::new();
    for row in rows {
        let reason = row.key.as_ref().and_then(|key| reasons.get(key)).copied();
        one_sided.push(OneSided { row, reason });
    }
    Ok(one_sided)
}

/// The reason for each of the `keys` that `dataset` dropped.
fn read_reasons(dataset: &Dataset, keys: &HashSet<&str>) -> Result<HashMap<String, Reason>, Error> {
    let mut reasons = HashMap::new();
    let is_bare_file = dataset.manifest().is_none();
    if is_bare_file || keys.is_empty() {
        return Ok(reasons);
    }

    for record in RecordReader::open(&dataset.path().join(files::DROPPED))?.allow_empty() {
        let DroppedKey { key, reason } = record?.parse()?;
        if !keys.contains(key.as_str()) {
            continue;
        }
        // A key can have several lines. The first counts, unless it says only that it is a copy.
        let known = reasons.entry(key).or_insert(reason);
        if *known == Reason::Duplicate {
            *known = reason;
        }
    }
    Ok(reasons)
}
