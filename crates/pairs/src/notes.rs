//! What a user should know about a build beyond its funnel.

use std::collections::{BTreeMap, BTreeSet};

use bugsmith_records::{Dropped, Reason, thousands};

use crate::Recipe;

#[derive(Default)]
pub(crate) struct Notes {
    /// Pairs without dates.
    pub(crate) undated: usize,
    /// Problems that the problem list lacks.
    pub(crate) unlisted: usize,
    /// The accepted programs that failed for want of something, by what it is.
    wants: BTreeMap<String, BTreeSet<String>>,
}

const OLDER_PYTHON: &str = "an older Python or numpy";

impl Notes {
    pub(crate) fn count(&mut self, dropped: &Dropped) {
        let message = dropped.failing_test.as_ref().and_then(|failure| failure.message.as_deref());
        let (Reason::AcceptedFails, Some(message), Some(pair)) = (dropped.reason, message, &dropped.pair) else {
            return;
        };
        let want = match message.strip_prefix("ModuleNotFoundError: No module named '") {
            Some(module) => module.split(['.', '\'']).next().unwrap_or(module),
            // Such as fractions.gcd, gone since 3.9, and numpy.int.
            None if ["ImportError: cannot import", "AttributeError: module "]
                .iter()
                .any(|start| message.starts_with(start)) =>
            {
                OLDER_PYTHON
            }
            None => return,
        };
        self.wants.entry(want.to_owned()).or_default().insert(pair.accepted_id.clone());
    }

    pub(crate) fn warnings(&self, recipe: &Recipe) -> impl Iterator<Item = String> {
        let undated = (self.undated > 0 && recipe.applies(Reason::NotLastRejection)).then(|| {
            let count = thousands(self.undated);
            format!("{count} pairs have no dates, so these rules cannot apply to them: the rejection comes before the acceptance, and is the last to do so (not_last_rejection)")
        });
        let unlisted = (self.unlisted > 0).then(|| {
            let count = thousands(self.unlisted);
            format!("{count} problems are in no problem list, so they get 2 s a test, and count as task A if worth 100 points; see --problem-list")
        });
        let wants = (!self.wants.is_empty()).then(|| {
            let total: usize = self.wants.values().map(BTreeSet::len).sum();
            let counts: Vec<_> = self.wants.iter().map(|(want, programs)| format!("{want} ({})", programs.len())).collect();
            format!("{total} accepted programs fail for want of {}; the judge had Python 3.8 with numpy and scipy, so name one like it with --python", counts.join(", "))
        });
        [undated, unlisted, wants].into_iter().flatten()
    }
}
