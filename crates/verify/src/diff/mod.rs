//! Compares two data sets by content.

mod brief;
mod matching;
mod one_sided;
mod settings;

use bugsmith_files::Error;
use bugsmith_records::Dataset;
use serde::Serialize;

use self::brief::read_briefs;
use self::matching::{Match, match_rows};
use self::one_sided::with_reasons;
use self::settings::differing_settings;

pub use brief::Brief;
pub use one_sided::OneSided;
pub use settings::Setting;

/// How one data set differs from another.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// It is empty unless both sides have a manifest.
    pub settings: Vec<Setting>,
    /// The versions that the two cards have. They are absent unless both sides have a manifest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versions: Option<[String; 2]>,
    /// The number of rows with the same content, whatever their ids.
    pub unchanged: usize,
    /// How many of those have another id.
    pub renumbered: usize,
    pub changed: Vec<Changed>,
    pub removed: Vec<OneSided>,
    pub added: Vec<OneSided>,
    /// Whether one side is a bare file of contest problems, whose tests stayed in the folder that
    /// it came from.
    pub tests_are_not_compared: bool,
}

/// A row that both sides have, but with different content.
#[derive(Debug, Serialize)]
pub struct Changed {
    pub before: Brief,
    pub after: Brief,
    /// The names of the fields that differ.
    pub fields: Vec<&'static str>,
}

/// Finds which rows and settings differ between two data sets.
pub fn diff(before: &Dataset, after: &Dataset) -> Result<Difference, Error> {
    let mut difference = Difference::default();
    if let Some(old) = before.manifest()
        && let Some(new) = after.manifest()
    {
        difference.settings = differing_settings(old, new);
        difference.versions = Some([old.version(), new.version()]);
    }

    let old_tests = before.contest_tests()?;
    let new_tests = after.contest_tests()?;
    let old_rows;
    let new_rows;
    if old_tests.is_empty() || new_tests.is_empty() {
        old_rows = read_briefs(before, None)?;
        new_rows = read_briefs(after, None)?;
        difference.tests_are_not_compared =
            old_rows.iter().any(Brief::is_contest) && new_rows.iter().any(Brief::is_contest);
    } else {
        old_rows = read_briefs(before, Some(&old_tests))?;
        new_rows = read_briefs(after, Some(&new_tests))?;
    }

    let matching = match_rows(old_rows, new_rows);
    for found in matching.matches {
        difference.add_match(found);
    }
    difference.removed = with_reasons(matching.only_before, after)?;
    difference.added = with_reasons(matching.only_after, before)?;
    Ok(difference)
}

impl Difference {
    /// Whether the two hold the same rows. Order, ids and settings may still differ.
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.removed.is_empty() && self.added.is_empty()
    }

    fn add_match(&mut self, Match { before, after }: Match) {
        let fields = before.fields_that_differ_from(&after);
        if fields.is_empty() {
            self.unchanged += 1;
            if before.instance_id != after.instance_id {
                self.renumbered += 1;
            }
        } else {
            self.changed.push(Changed {
                before,
                after,
                fields,
            });
        }
    }
}
