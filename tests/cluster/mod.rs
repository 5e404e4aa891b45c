//! Work that is spread over several machines.

mod shards;
mod slurm;
