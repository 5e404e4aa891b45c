//! The figures of a scoring: a [`Tally`] of verdicts for each instance, pass@k with its intervals,
//! and the [`Summary`] that averages them. `score` writes them, and `report` reads them.

mod bug;
mod by_prefix;
mod coverage;
mod estimate;
mod files;
mod merge;
mod reference_failure;
mod repairs;
mod shortfalls;
mod summary;
mod tally;

pub use bug::{Bug, flip_label};
pub use coverage::Coverage;
pub use estimate::{InstanceValue, Interval, MacroAverage, Weighing, mean};
pub use files::{KIND, RESULTS, SUMMARY, TALLIES};
pub use merge::merge;
pub use reference_failure::ReferenceFailure;
pub use repairs::{RepairGrade, RepairSums};
pub use shortfalls::Shortfalls;
pub use summary::{GroupSummary, Summary};
pub use tally::{Gap, Group, Tally, TallyKey};
