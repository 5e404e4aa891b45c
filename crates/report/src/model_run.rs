//! The tallies of one model with one method.

use std::collections::BTreeMap;

use bugsmith_messages::thousands;
use bugsmith_records::{ByMode, Method, Mode};
use bugsmith_tally::{Coverage, Tally};

/// The tallies of one model with one method.
#[derive(Default)]
pub(crate) struct ModelRun {
    pub(crate) model: String,
    /// Any name that the samples give their method, or nothing if they give none.
    pub(crate) method: String,
    pub(crate) clean: Vec<Tally>,
    pub(crate) buggy: Vec<Tally>,
    /// Those of samples that name no mode, such as samples of plain problems.
    pub(crate) without_mode: Vec<Tally>,
    /// For each mode that was sampled, what its score rests on. The tallies above are only those
    /// that are scored.
    pub(crate) coverage: BTreeMap<Option<Mode>, Coverage>,
}

impl ModelRun {
    pub(crate) fn new(model: &str, method: &str) -> Self {
        Self {
            model: model.to_owned(),
            method: method.to_owned(),
            ..Self::default()
        }
    }

    pub(crate) fn label(&self) -> String {
        if self.method.is_empty() {
            self.model.clone()
        } else {
            format!("{}, {}", self.model, self.method)
        }
    }

    /// Samples that name no method are taken for naive ones.
    pub(crate) fn is_naive(&self) -> bool {
        self.method.is_empty() || self.method.parse() == Ok(Method::Naive)
    }

    pub(crate) fn has_method_of(&self, other: &Self) -> bool {
        self.method == other.method || (self.is_naive() && other.is_naive())
    }

    pub(crate) fn tallies(&self, mode: Mode) -> &[Tally] {
        match mode {
            Mode::Clean => &self.clean,
            Mode::Buggy => &self.buggy,
        }
    }

    /// Takes all tallies of a `mode`.
    pub(crate) fn set_tallies(&mut self, mode: Option<Mode>, mut tallies: Vec<Tally>) {
        self.coverage.insert(mode, Coverage::of(&tallies));
        tallies.retain(Tally::is_scored);
        match mode {
            Some(Mode::Clean) => self.clean = tallies,
            Some(Mode::Buggy) => self.buggy = tallies,
            None => self.without_mode = tallies,
        }
    }

    /// The two tallies of each instance that has both modes.
    pub(crate) fn paired(&self) -> Vec<ByMode<&Tally>> {
        let mut clean_by_id = BTreeMap::new();
        for clean in &self.clean {
            if let Some(id) = &clean.instance_id {
                clean_by_id.insert(id, clean);
            }
        }

        let mut paired = Vec::new();
        for buggy in &self.buggy {
            if let Some(id) = &buggy.instance_id
                && let Some(&clean) = clean_by_id.get(id)
            {
                paired.push(ByMode { clean, buggy });
            }
        }
        paired
    }

    /// Whether it has a difference between the modes that leaves out some of its instances.
    pub(crate) fn is_partly_paired(&self) -> bool {
        let paired = self.paired().len();
        let most = self.clean.len().max(self.buggy.len());
        paired > 0 && paired < most.max(self.without_mode.len())
    }

    /// A note if the difference between the modes would measure the settings as well as the bug.
    pub(crate) fn note_on_sampling(&self) -> Option<String> {
        let clean = Tally::sampling_of(&self.clean).join("; ");
        let buggy = Tally::sampling_of(&self.buggy).join("; ");
        if clean.is_empty() || buggy.is_empty() || clean == buggy {
            return None;
        }
        Some(format!(
            "{}: clean samples were drawn with {clean}, but buggy ones with {buggy}",
            self.label()
        ))
    }
}

/// One number where the modes have equally many instances, and else one for each, as in `50 / 48`.
pub(crate) fn instance_counts(counts: &[usize]) -> String {
    let mut texts = Vec::new();
    for &count in counts {
        if count > 0 {
            texts.push(thousands(count));
        }
    }
    texts.dedup();
    texts.join(" / ")
}
