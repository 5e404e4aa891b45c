//! The kinds of program that can be completed and scored.

use bugsmith_records::{Problem, ProblemKind};

/// The kinds of [`ProblemKind`] that this crate knows, so that a match on them needs no wildcard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ProgramKind {
    /// The tests call the function of this name.
    Function { name: String },
    /// A whole program that reads standard input.
    Contest,
}

impl ProgramKind {
    /// The kind of the problem's programs, or why they cannot be handled.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(crate) fn of(problem: &Problem) -> Result<Self, String> {
        match problem.kind() {
            ProblemKind::Function { entry_point, .. } => Ok(Self::Function {
                name: entry_point.to_owned(),
            }),
            ProblemKind::Contest => Ok(Self::Contest),
            _ => Err(format!(
                "{:?} is a kind of problem that cannot be completed or scored",
                problem.task_id
            )),
        }
    }
}
