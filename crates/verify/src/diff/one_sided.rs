//! Says why the other data set lacks a row that only one has.

use std::collections::{HashMap, HashSet};

use bugsmith_files::{Error, RecordReader};
use bugsmith_records::{Dataset, Decisions, Manifest, Reason, files};
use serde::{Deserialize, Serialize};

use super::brief::Brief;

/// A row that only one side has.
#[derive(Debug, Serialize)]
pub struct OneSided {
    #[serde(flatten)]
    pub row: Brief,
    /// Why the other side dropped its mutant or pair, if it says.
    pub reason: Option<Reason>,
    /// Why a reviewer excluded it there, in their own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewers_reason: Option<String>,
}

/// The part of a line of `dropped.jsonl` that matters here.
#[derive(Deserialize)]
struct DroppedKey {
    key: String,
    task_id: String,
    reason: Reason,
}

/// Adds to each row the reason for which `other` dropped it.
pub(super) fn with_reasons(rows: Vec<Brief>, other: &Dataset) -> Result<Vec<OneSided>, Error> {
    let keys = rows.iter().filter_map(|row| row.key.as_deref()).collect();
    let reasons = read_reasons(other, &keys)?;
    let errata = other.manifest().map(Manifest::errata).unwrap_or_default();
    let mut decisions = Decisions::default();
    if reasons.values().any(|it| it.reason == Reason::Excluded) {
        decisions = Decisions::read_if_present(&other.path().join(files::DECISIONS))?;
    }

    let mut one_sided = Vec::new();
    for row in rows {
        let key = row.key.as_deref().unwrap_or_default();
        let dropped = reasons.get(key);
        let mut reason = dropped.map(|it| it.reason);
        let mut reviewers_reason = None;
        if let Some(given) = errata.get(key) {
            reason = Some(Reason::Excluded);
            reviewers_reason = given.map(str::to_owned);
        } else if let Some(dropped) = dropped.filter(|it| it.reason == Reason::Excluded) {
            let decision = decisions.for_record(&dropped.task_id, key);
            reviewers_reason = decision.and_then(|it| it.reason.clone());
        }
        one_sided.push(OneSided {
            row,
            reason,
            reviewers_reason,
        });
    }
    Ok(one_sided)
}

/// The line for each of the `keys` that `dataset` dropped.
fn read_reasons(
    dataset: &Dataset,
    keys: &HashSet<&str>,
) -> Result<HashMap<String, DroppedKey>, Error> {
    let mut reasons: HashMap<String, DroppedKey> = HashMap::new();
    let is_bare_file = dataset.manifest().is_none();
    if is_bare_file || keys.is_empty() {
        return Ok(reasons);
    }

    for record in RecordReader::open(&dataset.path().join(files::DROPPED))?.allow_empty() {
        let line: DroppedKey = record?.parse()?;
        // A key can have several lines. The first counts, unless it says only that it is a copy.
        let is_known = reasons
            .get(&line.key)
            .is_some_and(|known| known.reason != Reason::Duplicate);
        if keys.contains(line.key.as_str()) && !is_known {
            reasons.insert(line.key.clone(), line);
        }
    }
    Ok(reasons)
}
