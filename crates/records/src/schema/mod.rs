//! What the records are. Nothing here touches a file; `docs/formats.md` describes the files.

mod audit;
mod build_kind;
mod candidate;
mod comparison;
mod decision;
pub mod files;
mod funnel;
mod funnel_text;
mod instance_id;
mod liveness;
mod manifest;
mod method;
mod mode;
mod packages;
mod problem;
mod project;
mod reason;
mod rows;
mod shard;
mod subset;
mod testing;
mod verdict;

pub use audit::{Agreement, Audit, AuditSample, ExclusionReason, Share};
pub use build_kind::DatasetKind;
pub use candidate::{Candidate, Cut, Dropped, Kept};
pub use comparison::Comparison;
pub use decision::{Choice, Decision};
pub use funnel::{Funnel, Kills, Reviewed, Step};
pub(crate) use instance_id::{ContentIds, indexed_id};
pub use instance_id::{IdEnding, IdScheme};
pub use liveness::{Liveness, PrefixCounts, ProbedEvidence};
pub(crate) use manifest::TOOL;
pub use manifest::{FORMAT_VERSION, Manifest};
pub use method::Method;
pub use mode::{ByMode, Mode};
pub use packages::{Package, Packages};
pub use problem::{ContestRow, IoTest, Problem, ProblemKind, TestRow};
pub use project::{ProjectFacts, ProjectTests, SetAside, SuiteTest, TestTotals};
pub use reason::Reason;

pub use rows::{Change, Evidence, Instance, Owner, PairFacts, Position};
pub use shard::Shard;
pub use subset::{Balance, Parent, Selection, SplitPart, Subset};
pub use testing::{TestOrigin, TestStrength, TestedProblem, Testing};
pub use verdict::{Failure, Verdict};
