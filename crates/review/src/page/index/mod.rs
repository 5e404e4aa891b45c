//! What is held in memory of a data set: enough to filter and search, and where the rest is.
//!
//! Each line of the `files` becomes a `fragment`, with the help of some `shortcuts`. Then `groups`
//! joins the fragments of one key into a `record`, and `orders` sorts the records.

mod content;
mod files;
mod fragment;
mod groups;
mod orders;
mod record;
mod shortcuts;
mod text;

use std::path::Path;

use bugsmith_files::Error;
use bugsmith_records::{Funnel, Manifest};
use files::Files;
use groups::Groups;
use orders::Orders;

pub(super) use content::Content;
pub(super) use record::{ProblemEntry, Record};

/// A larger limit is shown as this one, so that sums of distances cannot overflow.
const MAX_DISTANCE_LIMIT: u64 = 1 << 24;

/// A record's *place* is its position in `records`.
pub(super) struct Index {
    pub(super) manifest: Manifest,
    pub(super) funnel: Funnel,
    pub(super) records: Vec<Record>,
    pub(super) problems: Vec<ProblemEntry>,
    pub(super) orders: Orders,
    pub(super) files: Files,
}

impl Index {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        // A missing folder is reported as such, and not as a missing manifest.
        folder.metadata().map_err(Error::reading(folder))?;
        let manifest = Manifest::read(folder)?;
        let Some(funnel) = manifest.funnel.clone() else {
            let kind = manifest.kind;
            let cause = format!("is no data set, but another kind of output ({kind})");
            return Err(Error::input(folder, cause));
        };

        let files = Files::open(folder)?;
        let Groups { records, problems } = Groups::read(&files)?;
        Ok(Self {
            orders: Orders::new(&records, &problems),
            manifest,
            funnel,
            records,
            problems,
            files,
        })
    }

    /// The place of the record with this key.
    pub(super) fn find(&self, key: &str) -> Option<usize> {
        let by_key = &self.orders.by_key;
        let rank = by_key.binary_search_by_key(&key, |&place| &self.records[place].key);
        Some(by_key[rank.ok()?])
    }

    pub(super) fn problem_of(&self, record: &Record) -> &ProblemEntry {
        &self.problems[record.problem]
    }

    /// The edit distance that pairs must stay under. Mutants have none.
    pub(super) fn distance_limit(&self) -> Option<usize> {
        let limit = self.manifest.settings.get("max_distance")?.as_u64()?;
        Some(limit.min(MAX_DISTANCE_LIMIT) as usize)
    }
}
