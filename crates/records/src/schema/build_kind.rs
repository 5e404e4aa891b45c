//! Which build has made a data set. [`Tests`](super::Tests) says how its problems are tested.

use strum::{EnumString, IntoStaticStr};

use super::manifest::Manifest;

/// The `kind` in the manifest of a data set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(const_into_str)]
pub enum BuildKind {
    /// Mutants of the reference solutions of HumanEval, or of another set of functions.
    #[strum(serialize = "buggy-humaneval")]
    HumanEval,
    /// Pairs of a rejected and an accepted submission.
    #[strum(serialize = "buggy-fixeval")]
    FixEval,
    /// Mutants of the functions of a project, which its own tests judge.
    #[strum(serialize = "buggy-repo")]
    Repo,
}

impl BuildKind {
    /// Other programs can write data sets of a kind of their own, which are taken for mutants.
    pub fn of(manifest: &Manifest) -> Self {
        manifest.kind.parse().unwrap_or(Self::HumanEval)
    }
}
