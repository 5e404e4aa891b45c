//! Why a candidate was left out.

use serde::{Deserialize, Serialize};
use strum::Display;

/// Why a candidate was left out.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    ReferenceFails,
    LastLine,
    SyntaxError,
    Survived,
    MissingFile,
    Undecodable,
    TooLong,
    JudgeFault,
    Python2,
    NoStatement,
    NotFirstTask,
    RuntimeError,
    NotLastRejection,
    SystemCall,
    SamePrefix,
    Distance,
    NoBugInPrefix,
    Renaming,
    NoControlFlow,
    NoTests,
    AcceptedFails,
    RejectedPasses,
    SpliceSyntaxError,
    SplicePasses,
    PrefixIsSolution,
    Duplicate,
    Excluded,
    MaxPerProblem,
    Unrepeatable,
    TooCloseToCall,
    SeveralAnswers,
    MisalignedCut,
    MisalignedNames,
    Unreached,
    Unfinished,
    OnlyClosing,
    Outvoted,
    Disputed,
    OneAnswer,
    PartlyMended,
    SingleBug,
    ExcludedBug,
    UndefinedBehaviour,
}

impl Reason {
    /// The reason in words, for tables.
    pub fn explain(self) -> &'static str {
        match self {
            Self::ReferenceFails => "the reference fails its own tests",
            Self::LastLine => "on the last line, which leaves no cut",
            Self::SyntaxError => "does not compile",
            Self::Survived => "the mutant passes the tests",
            Self::MissingFile => "a program's text is missing",
            Self::Undecodable => "a program is not UTF-8 text",
            Self::TooLong => "a program is over 1 MiB",
            Self::JudgeFault => "the judge failed, which is no rejection",
            Self::Python2 => "written for Python 2",
            Self::NoStatement => "the problem has no statement",
            Self::NotFirstTask => "not task A of an AtCoder contest",
            Self::RuntimeError => "rejected for a runtime or compile error",
            Self::NotLastRejection => "not the last rejection before the acceptance",
            Self::SystemCall => "uses exit, quit, sys or os",
            Self::SamePrefix => "the prefixes differ in white space at most",
            Self::Distance => "the edit distance is not under the limit",
            Self::NoBugInPrefix => "the accepted program starts with the buggy prefix too",
            Self::Renaming => "the prefixes are equal up to renaming",
            Self::NoControlFlow => "the buggy prefix has no control flow or output",
            Self::NoTests => "the problem has no test",
            Self::AcceptedFails => "the accepted program fails a test here",
            Self::RejectedPasses => "the rejected program passes every test here",
            Self::SpliceSyntaxError => "buggy prefix plus accepted suffix does not compile",
            Self::SplicePasses => "buggy prefix plus accepted suffix passes",
            Self::PrefixIsSolution => "the clean prefix is already a solution",
            Self::Duplicate => "repeats an earlier instance",
            Self::MaxPerProblem => "its problem has enough instances",
            Self::Unrepeatable => "depends on the clock, entropy or addresses",
            Self::TooCloseToCall => "a program is too close to its time limit to call",
            Self::SeveralAnswers => "the problem has several right answers",
            Self::MisalignedCut => "the splice fails because its halves do not meet",
            Self::MisalignedNames => "the splice fails because its halves use different names",
            Self::Unreached => "no test reaches the function",
            Self::Unfinished => "the tests hit a limit, or end early",
            Self::OnlyClosing => "the clean prefix lacks only closing brackets",
            Self::Outvoted => "most accepted programs give another answer than this one",
            Self::Disputed => "accepted programs differ on an input, with no majority",
            Self::OneAnswer => "all tests of the problem have the same answer",
            Self::PartlyMended => "with only some of its bugs mended, no test fails",
            Self::SingleBug => "has one bug, and only combinations were asked for",
            Self::ExcludedBug => "a reviewer excluded one of its bugs",
            Self::UndefinedBehaviour => "passes at one of -O0 and -O2, and fails at the other",
            Self::Excluded => "a reviewer excluded it",
        }
    }

    /// Whether the verdict of a mutant that is dropped for it is that of its own tests.
    pub fn comes_after_the_tests(self) -> bool {
        matches!(
            self,
            Self::Survived
                | Self::Excluded
                | Self::MaxPerProblem
                | Self::SingleBug
                | Self::ExcludedBug
        )
    }

    /// Whether the rules would keep what is dropped for it, but for a reviewer's decision.
    pub fn is_by_a_reviewer(self) -> bool {
        matches!(self, Self::Excluded | Self::ExcludedBug)
    }

    /// Whether the rule is a matter of judgement, which a reviewer may overrule. The other rules
    /// are part of the proof.
    pub fn is_heuristic(self) -> bool {
        matches!(
            self,
            Self::NotFirstTask
                | Self::RuntimeError
                | Self::NotLastRejection
                | Self::SystemCall
                | Self::Distance
                | Self::Renaming
                | Self::NoControlFlow
        )
    }
}
