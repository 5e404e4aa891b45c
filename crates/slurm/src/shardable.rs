//! What must be known of a job in order to split it into shards.

use std::path::PathBuf;

/// A job that can be sharded. Make one from the options of a build or a scoring, with `From`.
#[derive(Debug, Clone, Default)]
pub struct Shardable {
    /// The `kind` of its output folder.
    pub kind: &'static str,
    pub out: PathBuf,
    /// The files and folders that it reads.
    pub inputs: Vec<PathBuf>,
    /// The folder of a project, of which only the snapshot counts.
    pub project: Option<PathBuf>,
    /// What that snapshot is to include besides, from the project's root.
    pub included: Vec<PathBuf>,
    pub is_already_a_shard: bool,
    /// The output folder's own decisions, if it applies them.
    pub decisions: Option<PathBuf>,
    /// The source that it would download. Compute nodes often have no network.
    pub download: Option<&'static str>,
    /// Whether a job of its own reads the inputs first, with `--save-corpus`.
    pub reads_corpus_first: bool,
}
