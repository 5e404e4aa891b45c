//! Which rows of a built data set its reviewers have excluded since.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use bugsmith_files::RecordReader;
use bugsmith_messages::{JobError as Error, Progress, counted};
use bugsmith_records::{Choice, Dataset, Decisions, TestRow, files, problem_key};

/// The reason for each of the `dataset`'s keys that the `decisions` exclude.
///
/// An excluded test takes all rows of its problem along. They would still be scored on it, and only
/// a run can prove them without it.
pub fn errata_of(
    dataset: &Path,
    decisions: &Decisions,
    progress: &dyn Progress,
) -> Result<BTreeMap<String, Option<String>>, Error> {
    let dataset = Dataset::open(dataset)?;
    let mut known_keys = HashSet::new();
    let faulty_tests = faulty_tests(&dataset, decisions, &mut known_keys)?;

    let mut errata = BTreeMap::new();
    for row in dataset.rows()? {
        let Some(evidence) = row?.evidence else {
            continue;
        };
        // A combination goes with each of its bugs.
        let mut keys = vec![&evidence.key];
        keys.extend(evidence.bugs.iter().map(|bug| &bug.key));
        let mut standing = keys
            .iter()
            .filter_map(|key| decisions.for_record(&evidence.task_id, key));
        if let Some(decision) = standing.find(|it| it.decision == Choice::Exclude) {
            errata.insert(evidence.key.clone(), decision.reason.clone());
        } else if let Some(fault) = faulty_tests.get(&evidence.task_id) {
            errata.insert(evidence.key.clone(), Some(fault.clone()));
        }
        known_keys.insert(problem_key(&evidence.task_id));
        known_keys.extend(keys.into_iter().cloned());
    }

    if !faulty_tests.is_empty() {
        progress.warn(&format!(
            "left out all rows of {} with an excluded test; a build proves them again without it",
            counted(faulty_tests.len(), "problem", "problems")
        ));
    }
    warn_of_unheeded(decisions, &known_keys, progress);
    Ok(errata)
}

/// For each problem that has an excluded test, what is wrong with the first. The keys of all
/// generated tests are added to `known_keys`.
fn faulty_tests(
    dataset: &Dataset,
    decisions: &Decisions,
    known_keys: &mut HashSet<String>,
) -> Result<HashMap<String, String>, Error> {
    let mut faults = HashMap::new();
    let manifest = dataset.manifest();
    if !manifest.is_some_and(|manifest| manifest.outputs.contains_key(files::TESTS)) {
        return Ok(faults);
    }

    let tests = RecordReader::open(&dataset.path().join(files::TESTS))?;
    for record in tests.without_digest().allow_empty() {
        let row: TestRow = record?.parse()?;
        let Some(key) = row.key() else {
            continue;
        };
        if let Some(decision) = decisions.get(&key)
            && decision.decision == Choice::Exclude
        {
            let mut fault = format!("its problem's test {} is faulty", row.test.name);
            if let Some(reason) = &decision.reason {
                fault += &format!(": {reason}");
            }
            faults.entry(row.task_id).or_insert(fault);
        }
        known_keys.insert(key);
    }
    Ok(faults)
}

fn warn_of_unheeded(decisions: &Decisions, known_keys: &HashSet<String>, progress: &dyn Progress) {
    let mut unmatched = 0;
    let mut disputed = 0;
    for key in decisions.keys() {
        if !known_keys.contains(key) {
            unmatched += 1;
        } else if decisions.is_disputed(key) {
            disputed += 1;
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
}
