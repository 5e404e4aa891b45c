//! The kinds of data set.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DatasetKind {
    /// Mutants of the reference solutions of HumanEval, or of another set of functions.
    HumanEval,
    /// Pairs of a rejected and an accepted submission.
    FixEval,
}

impl DatasetKind {
    const ALL: [Self; 2] = [Self::HumanEval, Self::FixEval];

    /// The `kind` in a manifest.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::HumanEval => "buggy-humaneval",
            Self::FixEval => "buggy-fixeval",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}
