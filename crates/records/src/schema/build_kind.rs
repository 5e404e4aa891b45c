//! The kinds of data set.

use super::manifest::Manifest;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DatasetKind {
    /// Mutants of the reference solutions of HumanEval, or of another set of functions.
    HumanEval,
    /// Pairs of a rejected and an accepted submission.
    FixEval,
    /// Mutants of the functions of a project, which its own tests judge.
    Repo,
}

impl DatasetKind {
    const ALL: [Self; 3] = [Self::HumanEval, Self::FixEval, Self::Repo];

    /// The `kind` in a manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::HumanEval => "buggy-humaneval",
            Self::FixEval => "buggy-fixeval",
            Self::Repo => "buggy-repo",
        }
    }

    /// Other programs can write data sets of a kind of their own, which are taken for mutants.
    pub fn of(manifest: &Manifest) -> Self {
        Self::from_name(&manifest.kind).unwrap_or(Self::HumanEval)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}
