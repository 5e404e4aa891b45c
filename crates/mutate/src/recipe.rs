//! The settings that decide which rows a build makes.

use std::collections::BTreeSet;

use bugsmith_messages::{JobError, counts};
use bugsmith_records::{BugInRow, Language, Revision, Task};
use bugsmith_syntax::Family;
use serde::{Deserialize, Serialize};

/// The SHA-256 of the authors' uncompressed file. Its only use is to be compared with the hash of
/// what a build wrote.
pub const PUBLISHED_SHA256: &str =
    "52b72a128e890c367a5f9b2b08d03565d76a255c60a92fa6e57dc708a1e682a8";

/// A recipe is a promise of rows, so a family that is added later does not join this list.
const WIDE_FAMILIES: [Family; 9] = [
    Family::Flip,
    Family::Operator,
    Family::Boundary,
    Family::Constant,
    Family::Variable,
    Family::Keyword,
    Family::Condition,
    Family::Branch,
    Family::WhileToIf,
];

/// The settings that decide which rows a build makes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recipe {
    /// For repair nothing is cut, and the settings about cuts and prefixes do not apply.
    #[serde(default, skip_serializing_if = "Task::is_completion")]
    pub task: Task,
    /// For repair: the numbers of bugs that a program may have. It has one if this is empty.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub bugs_per_program: BTreeSet<usize>,
    pub repeated_operator: RepeatedOperator,
    /// The families of bug to make.
    pub bugs: BTreeSet<Family>,
    /// Whether a mutant is also cut inside a line, just after its change.
    pub inline_cuts: bool,
    /// The most instances that one problem may have.
    pub max_per_problem: Option<usize>,
    /// Chooses the instances that stay under `max_per_problem`, and the combinations.
    pub seed: u64,
    /// Whether a variable is swapped only for one that held the same type in the reference's run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_type_variables: bool,
    /// Whether a build finds out which buggy prefixes are dead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub probe_prefixes: bool,
    /// The first kept the cuts that leave only closing brackets to write.
    #[serde(default = "Revision::first")]
    pub revision: Revision,
}

/// Which operator a site flips in a run such as `a + b + c`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RepeatedOperator {
    /// Each site flips its own operator, as the paper describes.
    Own,
    /// Each site flips the first operator, so all of them make the same mutant. This is the defect
    /// of the published file.
    First,
}

impl Recipe {
    /// The method that the paper describes.
    pub fn paper() -> Self {
        Self {
            task: Task::Completion,
            bugs_per_program: BTreeSet::new(),
            repeated_operator: RepeatedOperator::Own,
            bugs: [Family::Flip].into(),
            inline_cuts: false,
            max_per_problem: None,
            seed: 0,
            same_type_variables: false,
            probe_prefixes: false,
            revision: Revision::LATEST,
        }
    }

    /// Nine families of bug, and cuts inside lines.
    pub fn wide() -> Self {
        Self {
            bugs: WIDE_FAMILIES.into(),
            inline_cuts: true,
            ..Self::paper()
        }
    }

    /// [`Recipe::wide`] with variables of the same type, and with its prefixes probed.
    pub fn plus() -> Self {
        Self {
            same_type_variables: true,
            probe_prefixes: true,
            ..Self::wide()
        }
    }

    /// The method that made the authors' file.
    pub fn published() -> Self {
        Self {
            repeated_operator: RepeatedOperator::First,
            ..Self::paper()
        }
    }

    /// The same without the settings that mean nothing for its task. It refuses those that
    /// contradict each other.
    pub fn checked(&self) -> Result<Self, JobError> {
        if let Some(most) = self.max_per_problem {
            counts::check_not_zero("the most instances of a problem", most)?;
        }
        if let Some(refusal) = self.contradiction() {
            return Err(JobError::input(refusal));
        }
        let allowed = 1..=BugInRow::MAX_PER_PROGRAM;
        if !self
            .bugs_per_program
            .iter()
            .all(|bugs| allowed.contains(bugs))
        {
            let most = allowed.end();
            return Err(JobError::input(format!(
                "--bugs-per-program takes 1 to {most}"
            )));
        }

        let mut recipe = self.clone();
        if self.task.is_repair() {
            recipe.inline_cuts = false;
            recipe.probe_prefixes = false;
        }
        Ok(recipe)
    }

    /// Refuses the settings that only Python has, for problems in another `language`.
    pub fn check_language(&self, language: Language) -> Result<(), JobError> {
        let features = [
            (
                self.probe_prefixes,
                "probing prefixes, as --probe-prefixes and --recipe plus do,",
            ),
            (
                self.same_type_variables,
                "tracing types, as --same-type-variables and --recipe plus do,",
            ),
            (
                self.repeated_operator == RepeatedOperator::First,
                "the defect of --recipe published",
            ),
        ];
        match features
            .into_iter()
            .find(|(is_set, _)| *is_set && !language.is_python())
        {
            Some((_, feature)) => Err(JobError::input(language.lacks(feature))),
            None => Ok(()),
        }
    }

    fn contradiction(&self) -> Option<&'static str> {
        if self.task.is_completion() && !self.bugs_per_program.is_empty() {
            Some("--bugs-per-program is for --task repair")
        } else if self.task.is_repair() && self.repeated_operator == RepeatedOperator::First {
            Some("--recipe published and --repeated-operator first are for --task completion")
        } else if self.combines() && self.bugs == [Family::Given].into() {
            Some(
                "--bugs given has one bug for each problem, so --bugs-per-program has none to combine",
            )
        } else {
            None
        }
    }

    /// The most bugs that a program may have.
    pub(crate) fn most_bugs(&self) -> usize {
        self.bugs_per_program.last().copied().unwrap_or(1)
    }

    pub(crate) fn combines(&self) -> bool {
        self.most_bugs() > 1
    }

    /// Whether a mutant is a row by itself, and not only a part of combinations.
    pub(crate) fn keeps_single_bugs(&self) -> bool {
        !self.combines() || self.bugs_per_program.contains(&1)
    }

    /// Whether a cut must leave more than closing brackets to write.
    pub(crate) fn refuses_closing_cuts(&self) -> bool {
        self.inline_cuts && !self.revision.is_first()
    }

    /// Whether this family's mutants are made with the defect of the published file.
    pub(crate) fn has_published_defect(&self, family: Family) -> bool {
        family == Family::Flip && self.repeated_operator == RepeatedOperator::First
    }
}
