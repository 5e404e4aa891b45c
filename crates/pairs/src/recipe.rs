//! The settings that decide which pairs become instances.

use std::collections::BTreeSet;

use bugsmith_records::{Language, Reason, Revision, Task};
use serde::{Deserialize, Serialize};

use crate::cut::CutPlace;
use crate::pairing::Rejections;
use crate::spacing::Spacing;

/// The settings that decide which pairs become instances.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recipe {
    /// For repair nothing is cut, and the settings about cuts and prefixes do not apply.
    #[serde(default, skip_serializing_if = "Task::is_completion")]
    pub task: Task,
    #[serde(default, skip_serializing_if = "Language::is_python")]
    pub language: Language,
    /// Whether the problems have no statements, so that a prompt only names its problem.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_statements: bool,
    /// The edit distance of the prefixes, or for repair of the programs, must be under this.
    pub max_distance: usize,
    /// Whether a change in the second half moves the cut to just after it.
    pub cut_after_change: bool,
    /// Those of [`Recipe::OPTIONAL_RULES`] that apply, each named by the reason that it gives.
    pub rules: BTreeSet<Reason>,
    /// Whether the halves of a cut are made to fit, and later cuts are tried where it gives no
    /// instance.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub aligned_cuts: bool,
    /// Whether a prompt has the constraints, if its statement leans on them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needed_constraints: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generate_tests: Option<TestGeneration>,
    /// Whether each buggy prefix is run alone, to find out if it is dead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub probe_prefixes: bool,
    /// Whether white space inside a string counts when two prefixes are compared.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spaces_in_strings: bool,
    /// The first gave a change no kind, kept the cuts that leave only closing brackets, and
    /// generated only small tests on which all accepted programs agree.
    #[serde(default = "Revision::first")]
    pub revision: Revision,
}

/// How tests are generated from a statement's constraints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TestGeneration {
    pub seed: u64,
    /// At least so many users' accepted programs must agree on each answer.
    pub min_users: usize,
}

impl TestGeneration {
    /// No more can be asked for.
    pub const MAX_USERS: usize = 5;
}

impl Default for TestGeneration {
    fn default() -> Self {
        Self {
            seed: 0,
            min_users: 1,
        }
    }
}

impl Recipe {
    /// The rules that a recipe may leave out. All others always apply.
    pub const OPTIONAL_RULES: [Reason; 9] = [
        Reason::NotFirstTask,
        Reason::RuntimeError,
        Reason::NotLastRejection,
        Reason::SystemCall,
        Reason::NoBugInPrefix,
        Reason::Renaming,
        Reason::NoControlFlow,
        Reason::PrefixIsSolution,
        Reason::OneAnswer,
    ];

    /// The rules that are about a prefix or a splice, and so are not for repair.
    pub const RULES_OF_CUTS: [Reason; 11] = [
        Reason::SamePrefix,
        Reason::LastLine,
        Reason::NoBugInPrefix,
        Reason::NoControlFlow,
        Reason::Renaming,
        Reason::OnlyClosing,
        Reason::SpliceSyntaxError,
        Reason::SplicePasses,
        Reason::MisalignedCut,
        Reason::MisalignedNames,
        Reason::PrefixIsSolution,
    ];

    /// The paper's rules. The three kinds of pair that its authors excluded by eye are rules too.
    pub fn paper() -> Self {
        let mut rules = BTreeSet::from(Self::OPTIONAL_RULES);
        rules.remove(&Reason::OneAnswer);
        Self {
            task: Task::Completion,
            language: Language::Python,
            without_statements: false,
            max_distance: 20,
            cut_after_change: false,
            rules,
            aligned_cuts: false,
            needed_constraints: false,
            generate_tests: None,
            probe_prefixes: false,
            spaces_in_strings: false,
            revision: Revision::LATEST,
        }
    }

    /// Takes every problem and every rejection. It keeps only the rules without which a row would
    /// hold no bug to complete.
    pub fn wide() -> Self {
        Self {
            cut_after_change: true,
            rules: BTreeSet::from([
                Reason::NoBugInPrefix,
                Reason::Renaming,
                Reason::PrefixIsSolution,
            ]),
            ..Self::paper()
        }
    }

    /// [`Recipe::wide`] with generated tests, aligned cuts, the constraints that are needed, and
    /// probed prefixes. It has no problem that a constant solves, and sees spaces in strings.
    pub fn plus() -> Self {
        let mut wide = Self::wide();
        wide.rules.insert(Reason::OneAnswer);
        Self {
            spaces_in_strings: true,
            aligned_cuts: true,
            needed_constraints: true,
            generate_tests: Some(TestGeneration::default()),
            probe_prefixes: true,
            ..wide
        }
    }

    /// The same without the settings that mean nothing for its task or its language.
    pub fn for_its_task(&self) -> Self {
        let mut recipe = self.clone();
        recipe.probe_prefixes &= self.language.is_python();
        if self.task.is_repair() {
            recipe.cut_after_change = false;
            recipe.aligned_cuts = false;
            recipe.probe_prefixes = false;
            recipe.rules.retain(|&rule| self.applies(rule));
        }
        recipe
    }

    /// Whether the rule that gives this reason applies.
    pub(crate) fn applies(&self, reason: Reason) -> bool {
        match reason {
            _ if self.task.is_repair() && Self::RULES_OF_CUTS.contains(&reason) => false,
            Reason::Python2 => self.language.is_python(),
            Reason::UndefinedBehaviour => self.language == Language::Cpp,
            Reason::NoStatement => !self.without_statements,
            Reason::OnlyClosing => self.aligned_cuts && !self.revision.is_first(),
            Reason::Outvoted | Reason::Disputed => {
                self.generate_tests.is_some() && !self.revision.is_first()
            }
            _ => self.rules.contains(&reason) || !Self::OPTIONAL_RULES.contains(&reason),
        }
    }

    pub(crate) fn spacing(&self) -> Spacing {
        if self.spaces_in_strings {
            Spacing::CountsInStrings(self.language)
        } else {
            Spacing::NeverCounts
        }
    }

    pub(crate) fn cut_place(&self) -> CutPlace {
        if self.task.is_repair() {
            CutPlace::End
        } else if self.cut_after_change {
            CutPlace::AfterChange
        } else {
            CutPlace::Half
        }
    }

    /// Where errors are dropped, one of them must not take the place of the last rejection.
    pub(crate) fn rejections(&self) -> Rejections {
        if self.applies(Reason::RuntimeError) {
            Rejections::WithoutErrors
        } else {
            Rejections::WithErrors
        }
    }
}
