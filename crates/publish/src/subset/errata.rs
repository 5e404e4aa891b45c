//! Which rows of a built data set its reviewers have excluded since.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use bugsmith_messages::{JobError as Error, Progress, counted};
use bugsmith_records::{Choice, Dataset, Decisions};

/// The reason for each of the `dataset`'s keys that the `decisions` exclude.
pub fn errata_of(
    dataset: &Path,
    decisions: &Decisions,
    progress: &dyn Progress,
) -> Result<BTreeMap<String, Option<String>>, Error> {
    let mut keys = HashSet::new();
    for row in Dataset::open(dataset)?.rows()? {
        keys.extend(row?.evidence.map(|evidence| evidence.key));
    }

    let mut errata = BTreeMap::new();
    let mut unmatched = 0;
    let mut disputed = 0;
    for key in decisions.keys() {
        if !keys.contains(key) {
            unmatched += 1;
            continue;
        }
        disputed += usize::from(decisions.is_disputed(key));
        if let Some(last) = decisions.get(key)
            && last.decision == Choice::Exclude
        {
            errata.insert(key.to_owned(), last.reason.clone());
        }
    }

    if unmatched > 0 {
        progress.warn(&format!(
            "{} no row of this data set; only a build can bring a dropped record back",
            counted(unmatched, "decision matches", "decisions match")
        ));
    }
    if disputed > 0 {
        progress.warn(&format!(
            "{} disputed between reviewers, and the last word holds",
            counted(disputed, "decision is", "decisions are")
        ));
    }
    Ok(errata)
}
