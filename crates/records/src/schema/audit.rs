//! An audit: a random sample of a data set's records, and what reviewers made of it.

use std::collections::HashSet;

use bugsmith_messages::thousands;
use serde::{Deserialize, Serialize};

use super::{Agreement, Choice, Share};

/// The records that were drawn for an audit. The first decision on one of them carries this, so
/// the sample stays the same after a rebuild, and goes wherever the decisions go.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AuditSample {
    /// The review page's filter that drew it, such as `show=kept&sample=100&seed=0`.
    pub filter: String,
    /// How many records it was drawn from.
    pub population: usize,
    /// In the order in which they were drawn.
    pub keys: Vec<String>,
    /// Those that the build had dropped. The first release did not write it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped: Option<Vec<String>>,
    /// Those that had a decision before the audit began.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decided_before: Vec<String>,
}

impl AuditSample {
    /// The keys that were dropped when they were drawn. Where it does not say, its filter tells.
    pub fn dropped_keys(&self) -> HashSet<&str> {
        let has_field = |start| self.filter.split('&').any(|it| it.starts_with(start));
        let is_of_dropped =
            has_field("show=dropped") || (has_field("reason=") && !has_field("show="));
        let keys = match &self.dropped {
            Some(keys) => &keys[..],
            None if is_of_dropped => &self.keys,
            None => &[],
        };
        keys.iter().map(String::as_str).collect()
    }
}

/// What a build did with a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Kept,
    Dropped,
}

impl Fate {
    /// The choice by which a reviewer objects to it.
    pub fn objection(self) -> Choice {
        match self {
            Self::Kept => Choice::Exclude,
            Self::Dropped => Choice::Keep,
        }
    }
}

/// What the decisions on an [`AuditSample`] come to. All counts are of records, not of instances.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audit {
    pub filter: String,
    pub population: usize,
    /// How many were drawn.
    pub size: usize,
    /// How many of those the data set has, kept or dropped. With fewer than all, the sample was
    /// drawn from another data set.
    pub found: usize,
    /// How many have a decision, whether they were kept or dropped.
    pub judged: usize,
    /// How many of the kept ones most reviewers exclude.
    pub excluded: usize,
    /// How many of the kept ones have a dispute open, with no majority.
    #[serde(default)]
    pub disputed: usize,
    /// The counts of the records that were dropped when they were drawn.
    #[serde(default)]
    pub dropped: Objections,
    /// Why the kept ones were excluded, the most common reason first.
    pub reasons: Vec<ExclusionReason>,
    /// One for each two reviewers who judged a record in common.
    pub agreements: Vec<Agreement>,
}

/// How often reviewers go against the build, among records of one fate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Objections {
    pub judged: usize,
    /// It leaves out the disputed ones.
    pub objected: usize,
    pub disputed: usize,
}

/// A reason that reviewers gave, and how often.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExclusionReason {
    /// It is null where they gave none.
    pub reason: Option<String>,
    pub records: usize,
}

/// An audit's estimate for the records of one fate.
#[derive(Debug, Clone, Copy)]
pub struct Finding {
    pub fate: Fate,
    pub counts: Objections,
    pub share: Share,
}

impl Audit {
    /// One for each fate of which a record is judged. Excluding a dropped record agrees with the
    /// build, so one share over both fates would mean nothing.
    pub fn findings(&self) -> Vec<Finding> {
        let kept = Objections {
            judged: self.judged.saturating_sub(self.dropped.judged),
            objected: self.excluded,
            disputed: self.disputed,
        };
        let mut findings = Vec::new();
        for (fate, counts) in [(Fate::Kept, kept), (Fate::Dropped, self.dropped)] {
            if let Some(share) = Share::of(counts) {
                findings.push(Finding {
                    fate,
                    counts,
                    share,
                });
            }
        }
        findings
    }
}

impl Finding {
    /// As in `3 of 10`, or `1 to 3 of 10` while disputes are open.
    pub fn fraction(&self) -> String {
        let mut count = thousands(self.counts.objected);
        if self.counts.disputed > 0 {
            let most = self.counts.objected + self.counts.disputed;
            count += &format!(" to {}", thousands(most));
        }
        format!("{count} of {}", thousands(self.counts.judged))
    }

    /// As in `3 of 10 judged records are excluded`.
    pub fn sentence(&self) -> String {
        let fraction = self.fraction();
        match self.fate {
            Fate::Kept => format!("{fraction} judged records are excluded"),
            Fate::Dropped => format!("reviewers would keep {fraction} dropped records"),
        }
    }
}
