//! Pairs of one problem that have the same two prefixes, and so would be the same instance.

use std::collections::HashMap;

use bugsmith_files::content_key;
use bugsmith_records::{Choice, Reason};

/// The groups of one problem, by a hash of their prefixes.
#[derive(Default)]
pub(crate) struct PrefixGroups(HashMap<String, PrefixGroup>);

/// What has become of the pairs that share two prefixes.
#[derive(Default)]
pub(crate) struct PrefixGroup {
    /// Whether one has been proved, which makes every later one a repeat.
    has_proved_pair: bool,
    /// The key of the one that is in the data set, unless a reviewer has chosen to keep it.
    unreviewed_key: Option<String>,
    /// The key of one that a reviewer excluded.
    pub(crate) excluded_key: Option<String>,
}

impl PrefixGroups {
    /// The group with these prefixes, which is new if no pair had them yet.
    pub(crate) fn group(&mut self, clean: &str, buggy: &str) -> &mut PrefixGroup {
        // The prefixes of a dropped pair lack their first line break.
        let key = content_key(&[
            clean.trim_start_matches('\n'),
            buggy.trim_start_matches('\n'),
        ]);
        self.0.entry(key).or_default()
    }

    /// A warning for each excluded pair whose prefixes are in the data set all the same.
    ///
    /// The other pair is not dropped for it, since a reviewer who excludes a repeat may mean only
    /// that the repeat should go.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for group in self.0.values() {
            if let Some(kept) = &group.unreviewed_key
                && let Some(excluded) = &group.excluded_key
            {
                warnings.push(format!(
                    "the excluded pair {excluded} has the same prefixes as {kept}, which is kept; \
                     exclude or keep that one too"
                ));
            }
        }
        warnings.sort_unstable();
        warnings
    }
}

impl PrefixGroup {
    /// Lets a proved pair into the data set, or gives the reason to drop it. `choice` is what a
    /// reviewer decided about the pair.
    pub(crate) fn admit(&mut self, key: &str, choice: Option<Choice>) -> Result<(), Reason> {
        let is_excluded = choice == Some(Choice::Exclude);
        if is_excluded {
            self.excluded_key = Some(key.to_owned());
        }
        if self.has_proved_pair {
            return Err(Reason::Duplicate);
        }

        // An excluded pair takes the group's place too, so that no repeat can bring its instance
        // back.
        self.has_proved_pair = true;
        if is_excluded {
            return Err(Reason::Excluded);
        }
        if choice.is_none() {
            self.unreviewed_key = Some(key.to_owned());
        }
        Ok(())
    }
}
