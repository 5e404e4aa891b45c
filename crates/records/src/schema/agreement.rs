//! How far two reviewers agree in an audit.

use std::fmt;

use bugsmith_messages::{counted, thousands};
use serde::{Deserialize, Serialize};

/// How two reviewers first decided on the records that both judged. What they decided after that
/// may follow from a talk, and would measure nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agreement {
    pub reviewers: [String; 2],
    pub both_keep: usize,
    pub both_exclude: usize,
    pub only_first_excludes: usize,
    pub only_second_excludes: usize,
    /// How many of the records on which they differed have a majority now.
    #[serde(default)]
    pub settled: usize,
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
            Some(kappa) => write!(f, "Cohen's kappa is {kappa:.2}.")?,
            None => write!(f, "Cohen's kappa is undefined, since no choice varied.")?,
        }
        if self.settled > 0 {
            write!(
                f,
                " Since then {} been settled, so {} of the {} have one result.",
                counted(self.settled, "dispute has", "disputes have"),
                thousands(self.agreed() + self.settled),
                thousands(self.records())
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kappa(counts: [usize; 4]) -> Option<String> {
        let agreement = Agreement {
            both_keep: counts[0],
            only_second_excludes: counts[1],
            only_first_excludes: counts[2],
            both_exclude: counts[3],
            ..Agreement::default()
        };
        agreement.kappa().map(|kappa| format!("{kappa:.4}"))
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
