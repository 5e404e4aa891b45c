use std::collections::BTreeSet;

use bugsmith_records::Reason;
use serde::Serialize;

/// The settings that decide which pairs become instances.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Recipe {
    /// The prefixes' edit distance must be under this.
    pub max_distance: usize,
    /// Whether a change in the second half moves the cut to just after it.
    pub cut_after_change: bool,
    /// Those of [`Recipe::OPTIONAL_RULES`] that apply, each named by the reason that it gives.
    pub rules: BTreeSet<Reason>,
}

impl Recipe {
    pub const OPTIONAL_RULES: [Reason; 8] = [
        Reason::NotFirstTask,
        Reason::RuntimeError,
        Reason::NotLastRejection,
        Reason::SystemCall,
        Reason::NoBugInPrefix,
        Reason::Renaming,
        Reason::NoControlFlow,
        Reason::PrefixIsSolution,
    ];

    /// The paper's rules, with its three exclusions by eye made into rules.
    pub fn paper() -> Self {
        Self {
            max_distance: 20,
            cut_after_change: false,
            rules: Self::OPTIONAL_RULES.into(),
        }
    }

    /// Every problem and every rejection. It keeps only the rules without which a row would hold no bug to complete.
    pub fn wide() -> Self {
        let rules = [
            Reason::NoBugInPrefix,
            Reason::Renaming,
            Reason::PrefixIsSolution,
        ]
        .into();
        Self {
            cut_after_change: true,
            rules,
            ..Self::paper()
        }
    }

    pub(crate) fn applies(&self, rule: Reason) -> bool {
        self.rules.contains(&rule) || !Self::OPTIONAL_RULES.contains(&rule)
    }
}
