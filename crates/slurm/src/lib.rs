//! Runs a build or a scoring as a Slurm job array, and then merges its shards.
//!
//! Slurm does all the scheduling. This crate only works out which steps are missing, so a second
//! submission does what a failed or cancelled one left undone.

mod job_id;
mod plan;
mod sbatch;
mod shardable;
mod sharded_run;

mod shell;
mod stamp;
mod step;

pub use shardable::Shardable;
pub use sharded_run::{Call, ShardedRun, SlurmOptions, Submitted};
