//! Pairs of one problem that have the same two prefixes, and so would be one instance.

use std::collections::HashMap;

use bugsmith_records::content_key;

#[derive(Default)]
pub(crate) struct Twins(HashMap<String, Family>);

#[derive(Default)]
pub(crate) struct Family {
    /// Whether one has been proved, which makes every later one a repeat.
    pub(crate) is_taken: bool,
    /// The key of the one in the data set, unless a reviewer has chosen to keep it.
    pub(crate) kept: Option<String>,
    /// The key of one that a reviewer excluded.
    pub(crate) excluded: Option<String>,
}

impl Twins {
    pub(crate) fn family(&mut self, clean: &str, buggy: &str) -> &mut Family {
        self.0
            .entry(content_key(
                &[clean, buggy].map(|prefix| prefix.trim_start_matches('\n')),
            ))
            .or_default()
    }

    /// Ends a problem, with a warning for each exclusion whose prefixes are in the data set all the same.
    ///
    /// The other pair is not dropped for it, since `exclude` on a repeat may mean only that the repeat should go.
    pub(crate) fn finish(&mut self) -> Vec<String> {
        let warn = |Family { kept, excluded, .. }| {
            let (kept, excluded) = kept.zip(excluded)?;
            Some(format!(
                "the excluded pair {excluded} has the same prefixes as {kept}, which is kept; exclude or keep that one too"
            ))
        };
        let mut warnings: Vec<_> = std::mem::take(&mut self.0)
            .into_values()
            .filter_map(warn)
            .collect();
        warnings.sort_unstable();
        warnings
    }
}
