//! The jobs of LIBRO: from a bug report to ranked Java tests.

mod candidates;
mod java;
mod rank;
mod run;

pub use candidates::{Candidates, ModelCandidates};
pub use java::JavaOptions;
pub use rank::{RankOptions, RankedRuns, rank};
pub use run::{RankedTest, ReproduceOptions, Reproduced, reproduce};
