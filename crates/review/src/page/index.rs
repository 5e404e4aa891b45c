//! What is held in memory of a data set: enough to filter and search, and where the rest is.

use std::path::Path;

use bugsmith_records::{Error, Funnel, Manifest, files};

use super::groups::gather;
use super::lines::Lines;
use super::record::{Problem, Record};

pub(super) struct Index {
    pub(super) manifest: Manifest,
    pub(super) funnel: Funnel,
    pub(super) records: Vec<Record>,
    pub(super) problems: Vec<Problem>,
    /// Places in `records`, in three orders. None depends on a record's fate, so a rebuild moves nothing.
    pub(super) by_problem: Vec<usize>,
    pub(super) by_distance: Vec<usize>,
    pub(super) by_key: Vec<usize>,
    pub(super) instances: Lines,
    pub(super) evidence: Lines,
    pub(super) dropped: Lines,
    pub(super) statements: Option<Lines>,
}

impl Index {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        folder
            .metadata()
            .map_err(|cause| Error::input(folder, cause))?;
        let manifest = Manifest::read(folder)?;
        let other_kind = || {
            Error::input(
                folder,
                format!(
                    "is no data set, but another kind of output ({})",
                    manifest.kind
                ),
            )
        };
        let funnel = manifest.funnel.clone().ok_or_else(other_kind)?;
        let open = |name| Lines::open(&folder.join(name));
        let (instances, evidence, dropped) = (
            open(files::INSTANCES)?,
            open(files::EVIDENCE)?,
            open(files::DROPPED)?,
        );
        let statements = folder
            .join(files::PROBLEMS)
            .exists()
            .then(|| open(files::PROBLEMS))
            .transpose()?;

        let (records, problems) = gather(&instances, &evidence, &dropped, statements.as_ref())?;
        let mut by_key: Vec<usize> = (0..records.len()).collect();
        // The first bytes of a hash nearly always decide, and they spare a visit to the rest.
        by_key.sort_by_cached_key(|&place| (head(&records[place].key), &*records[place].key));
        let mut ids: Vec<usize> = (0..problems.len()).collect();
        ids.sort_by_key(|&place| natural(&problems[place].id));
        let mut ranks = vec![0; ids.len()];
        ids.iter()
            .enumerate()
            .for_each(|(rank, &place)| ranks[place] = rank);
        let mut by_problem = by_key.clone();
        by_problem
            .sort_by_cached_key(|&place| (ranks[records[place].problem], records[place].site));
        let mut by_distance = by_problem.clone();
        by_distance.sort_by_cached_key(|&place| records[place].distance.unwrap_or(usize::MAX));
        Ok(Self {
            manifest,
            funnel,
            records,
            problems,
            by_problem,
            by_distance,
            by_key,
            instances,
            evidence,
            dropped,
            statements,
        })
    }

    /// The place of the record with this key.
    pub(super) fn find(&self, key: &str) -> Option<usize> {
        self.by_key
            .binary_search_by_key(&key, |&place| &self.records[place].key)
            .ok()
            .map(|at| self.by_key[at])
    }

    /// The distance that pairs must stay under. Mutants have none.
    pub(super) fn limit(&self) -> Option<usize> {
        self.manifest
            .settings
            .get("max_distance")?
            .as_u64()
            .map(|limit| limit.min(1 << 24) as usize)
    }
}

/// A number that sorts as the first eight bytes of `key` do.
fn head(key: &str) -> u64 {
    key.bytes()
        .chain(std::iter::repeat(0))
        .take(8)
        .fold(0, |head, byte| head << 8 | u64::from(byte))
}

/// Puts `HumanEval/9` before `HumanEval/10`.
fn natural(id: &str) -> (&str, usize, &str) {
    (
        id.trim_end_matches(|next: char| next.is_ascii_digit()),
        id.len(),
        id,
    )
}
