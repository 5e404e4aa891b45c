//! How strong one problem's tests are.

use std::cmp::Ordering;

use bugsmith_records::{Reason, Testing, Verdict};
use serde::Serialize;

use crate::page::index::{Index, ProblemEntry};

#[derive(Default, Serialize)]
pub(super) struct Strength<'a> {
    pub(super) instances: usize,
    records: usize,
    /// The rejected programs or the mutants that were run to a verdict.
    wrong: usize,
    /// Those of them that pass every test.
    passing: usize,
    /// The kept records that pass every real test.
    only_generated: usize,
    /// Only a contest problem that was run has it.
    testing: Option<&'a Testing>,
}

impl<'a> Strength<'a> {
    pub(super) fn of(index: &Index, problem: &'a ProblemEntry) -> Self {
        let mut strength = Self {
            testing: problem.testing.as_deref(),
            ..Self::default()
        };
        if let Some(testing) = strength.testing {
            strength.wrong = testing.known_wrong;
            strength.passing = testing.known_wrong.saturating_sub(testing.caught);
        }

        for record in index.records_of(problem) {
            strength.records += 1;
            strength.instances += record.evidence.len();
            strength.only_generated += usize::from(record.rests_on_a_generated_test());
            let was_tested = record.reason().is_none_or(Reason::comes_after_the_tests);
            let is_mutant = problem.line.is_none();
            if is_mutant && was_tested && record.verdict.is_some() {
                strength.wrong += 1;
                strength.passing += usize::from(record.verdict == Some(Verdict::Pass));
            }
        }
        strength
    }

    /// The weaker comes first. A problem without instances harms no score, so it comes last.
    pub(super) fn weaker_first(&self, other: &Self) -> Ordering {
        let by_instances = (self.instances == 0).cmp(&(other.instances == 0));
        by_instances
            .then(other.share_passing().total_cmp(&self.share_passing()))
            .then(other.passing.cmp(&self.passing))
            .then(self.backing().cmp(&other.backing()))
    }

    fn share_passing(&self) -> f64 {
        self.passing as f64 / self.wrong.max(1) as f64
    }

    fn backing(&self) -> Backing {
        let Some(testing) = self.testing else {
            return Backing::default();
        };
        Backing {
            has_several_answers: !testing.one_answer,
            has_more_than_samples: testing.supplied + testing.generated > 0,
            has_more_than_one_users_word: testing.supplied > 0 || testing.agreeing_users > Some(1),
            tests: testing.samples + testing.supplied + testing.generated,
        }
    }
}

/// What speaks for a contest problem's tests. An earlier field weighs more than all later ones.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Backing {
    has_several_answers: bool,
    has_more_than_samples: bool,
    has_more_than_one_users_word: bool,
    tests: usize,
}
