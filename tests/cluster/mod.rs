//! Work that is spread over several machines.

mod queue;
mod shards;
mod slurm;
