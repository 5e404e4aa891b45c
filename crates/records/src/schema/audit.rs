//! An audit: a random sample of a data set's records, and what reviewers made of it.

use std::fmt;

use bugsmith_messages::thousands;
use serde::{Deserialize, Serialize};

/// So many standard deviations on each side hold 95% of a normal distribution.
const Z_95: f64 = 1.959_963_984_540_054;

/// The records that were drawn for an audit. The first decision on one of them carries this, so
/// the sample stays the same after a rebuild, and goes wherever the decisions go.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditSample {
    /// The review page's filter that drew it, such as `show=kept&sample=100&seed=0`.
    pub filter: String,
    /// How many records it was drawn from.
    pub population: usize,
    /// In the order in which they were drawn.
    pub keys: Vec<String>,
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
    /// How many have a decision.
    pub judged: usize,
    /// How many of those a build would exclude.
    pub excluded: usize,
    /// Why they were excluded, the most common reason first.
    pub reasons: Vec<ExclusionReason>,
    /// One for each two reviewers who judged a record in common.
    pub agreements: Vec<Agreement>,
}

/// A reason that reviewers gave, and how often.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExclusionReason {
    /// It is null where they gave none.
    pub reason: Option<String>,
    pub records: usize,
}

/// How two reviewers decided on the records that both judged.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agreement {
    pub reviewers: [String; 2],
    pub both_keep: usize,
    pub both_exclude: usize,
    pub only_first_excludes: usize,
    pub only_second_excludes: usize,
}

/// A percentage that was estimated from a sample, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Share {
    pub percent: f64,
    pub low: f64,
    pub high: f64,
}

impl Audit {
    /// The share of the judged records that are excluded. It is `None` until one is judged.
    ///
    /// The interval is Wilson's, which still holds when nothing or everything is excluded.
    pub fn share_excluded(&self) -> Option<Share> {
        if self.judged == 0 {
            return None;
        }
        let judged = self.judged as f64;
        let share = self.excluded as f64 / judged;
        let widening = Z_95 * Z_95 / judged;
        let middle = (share + widening / 2.0) / (1.0 + widening);
        let variance = (share * (1.0 - share) + widening / 4.0) / judged;
        let margin = Z_95 * variance.sqrt() / (1.0 + widening);
        Some(Share {
            percent: 100.0 * share,
            low: 100.0 * (middle - margin).max(0.0),
            high: 100.0 * (middle + margin).min(1.0),
        })
    }
}

impl Agreement {
    /// How many records both judged.
    pub(crate) fn records(&self) -> usize {
        self.agreed() + self.only_first_excludes + self.only_second_excludes
    }

    /// On how many they agree.
    pub(crate) fn agreed(&self) -> usize {
        self.both_keep + self.both_exclude
    }

    /// Cohen's kappa. It is `None` if both made one and the same choice throughout, since chance
    /// alone would then agree as well.
    pub(crate) fn kappa(&self) -> Option<f64> {
        let records = self.records();
        if self.both_keep == records || self.both_exclude == records {
            return None;
        }
        let records = records as f64;
        let first_excludes = (self.both_exclude + self.only_first_excludes) as f64;
        let second_excludes = (self.both_exclude + self.only_second_excludes) as f64;

        // Both are scaled by the square of the number of records, which keeps them whole numbers.
        let observed = self.agreed() as f64 * records;
        let by_chance = first_excludes * second_excludes
            + (records - first_excludes) * (records - second_excludes);
        Some((observed - by_chance) / (records * records - by_chance))
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { percent, low, high } = self;
        write!(f, "{percent:.1}% (95% interval {low:.1}% to {high:.1}%)")
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = &self.reviewers;
        write!(
            f,
            "{first} and {second} agree on {} of the {} that both judged. ",
            thousands(self.agreed()),
            thousands(self.records())
        )?;
        match self.kappa() {
            Some(kappa) => write!(f, "Cohen's kappa is {kappa:.2}."),
            None => write!(f, "Cohen's kappa is undefined, since no choice varied."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(excluded: usize, judged: usize) -> String {
        let audit = Audit {
            judged,
            excluded,
            ..Audit::default()
        };
        audit.share_excluded().unwrap().to_string()
    }

    fn kappa(counts: [usize; 4]) -> Option<String> {
        let agreement = Agreement {
            reviewers: Default::default(),
            both_keep: counts[0],
            only_second_excludes: counts[1],
            only_first_excludes: counts[2],
            both_exclude: counts[3],
        };
        agreement.kappa().map(|kappa| format!("{kappa:.4}"))
    }

    #[test]
    fn the_interval_is_wilsons() {
        assert_eq!(share(81, 263), "30.8% (95% interval 25.5% to 36.6%)");
        assert_eq!(share(0, 20), "0.0% (95% interval 0.0% to 16.1%)");
        assert_eq!(share(20, 20), "100.0% (95% interval 83.9% to 100.0%)");
        assert_eq!(Audit::default().share_excluded(), None);
    }

    #[test]
    fn kappa_is_the_agreement_beyond_chance() {
        assert_eq!(kappa([20, 5, 10, 15]).unwrap(), "0.4000");
        assert_eq!(kappa([45, 15, 25, 15]).unwrap(), "0.1304");
        assert_eq!(kappa([3, 0, 0, 1]).unwrap(), "1.0000");
        assert_eq!(kappa([0, 2, 2, 0]).unwrap(), "-1.0000");
        assert_eq!(kappa([9, 1, 0, 0]).unwrap(), "0.0000");
        assert_eq!(kappa([7, 0, 0, 0]), None);
    }
}
