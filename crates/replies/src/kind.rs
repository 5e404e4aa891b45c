//! The kinds of program that can be completed and scored.

use bugsmith_records::{Problem, ProblemKind};

/// The kinds of [`ProblemKind`] that this crate knows, so that a match on them needs no wildcard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ProgramKind {
    /// The tests call the function of this name.
    Function { name: String },
    /// A whole program that reads standard input.
    Contest,
    /// A function or method of a project. A program is its file, up to the function's end.
    InFile { name: String },
}

impl ProgramKind {
    /// The kind of the problem's programs, or why they cannot be handled.
    pub fn of(problem: &Problem) -> Result<Self, String> {
        match problem.kind() {
            ProblemKind::Function { entry_point, .. } => Ok(Self::Function {
                name: entry_point.to_owned(),
            }),
            ProblemKind::Contest => Ok(Self::Contest),
            ProblemKind::Project => Ok(Self::InFile {
                name: problem.entry_point.rsplit('.').take(1).collect(),
            }),
            _ => Err(format!(
                "{:?} is a kind of problem that cannot be completed or scored",
                problem.task_id
            )),
        }
    }
}

/// The top-level name in an entry point, which is `Solution` in `Solution().solve`.
pub fn top_level_name(entry_point: &str) -> &str {
    entry_point.split(['(', '.']).next().unwrap_or(entry_point)
}
