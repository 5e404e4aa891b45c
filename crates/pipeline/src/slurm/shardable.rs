//! What must be known of a job in order to split it into shards.

use std::path::PathBuf;

use bugsmith_records::files;

use crate::build::DatasetKind;
use crate::{
    FixEvalOptions, HumanEvalOptions, OutputOptions, RepoOptions, ScoreOptions, Submissions,
    sources,
};

/// A job that can be sharded. Make one from the options of a build or a scoring, with `From`.
#[derive(Debug, Clone)]
pub struct Shardable {
    /// The `kind` of its output folder.
    pub(super) kind: &'static str,
    pub(super) out: PathBuf,
    /// The files and folders that it reads.
    pub(super) inputs: Vec<PathBuf>,
    /// The build of a project, of whose folder only the snapshot counts.
    pub(super) project: Option<Box<RepoOptions>>,
    pub(super) is_already_a_shard: bool,
    /// The output folder's own decisions, if it applies them.
    pub(super) decisions: Option<PathBuf>,
    /// The source that it would download. Compute nodes often have no network.
    pub(super) download: Option<&'static str>,
    /// Whether a job of its own reads the inputs first, with `--save-corpus`.
    pub(super) reads_corpus_first: bool,
}

impl Shardable {
    fn build(
        kind: DatasetKind,
        out: PathBuf,
        inputs: Vec<PathBuf>,
        output: &OutputOptions,
    ) -> Self {
        let own_decisions = out.join(files::DECISIONS);
        let mut job = Self {
            kind: kind.name(),
            out,
            inputs,
            project: None,
            is_already_a_shard: output.shard.is_some(),
            decisions: None,
            download: None,
            reads_corpus_first: false,
        };
        if let Some(named) = &output.decisions {
            job.inputs.push(named.clone());
        } else if own_decisions.symlink_metadata().is_ok() {
            job.decisions = Some(own_decisions);
        }
        job
    }
}

impl From<&HumanEvalOptions> for Shardable {
    fn from(options: &HumanEvalOptions) -> Self {
        let inputs = options.input.as_slice().to_vec();
        let mut job = Self::build(
            DatasetKind::HumanEval,
            options.folder(),
            inputs,
            &options.output,
        );
        if options.input.is_none() {
            job.download = Some(sources::HUMANEVAL);
        }
        job
    }
}

impl From<&FixEvalOptions> for Shardable {
    fn from(options: &FixEvalOptions) -> Self {
        let mut inputs = Vec::new();
        let mut lacks_codenet = false;
        if let Submissions::Files(files) = &options.submissions {
            for path in [
                &files.codenet,
                &files.pairs,
                &files.tests,
                &files.problem_list,
            ] {
                inputs.extend_from_slice(path.as_slice());
            }
            lacks_codenet = files.codenet.is_none();
        }
        inputs.extend_from_slice(options.saved_corpus.as_slice());

        let mut job = Self::build(
            DatasetKind::FixEval,
            options.folder(),
            inputs,
            &options.output,
        );
        job.reads_corpus_first = options.saved_corpus.is_none();
        if job.reads_corpus_first && lacks_codenet {
            job.download = Some(sources::FIXEVAL);
        }
        job
    }
}

impl From<&RepoOptions> for Shardable {
    fn from(options: &RepoOptions) -> Self {
        let mut job = Self::build(
            DatasetKind::Repo,
            options.folder(),
            Vec::new(),
            &options.output,
        );
        job.project = Some(Box::new(options.clone()));
        job
    }
}

impl From<&ScoreOptions> for Shardable {
    fn from(options: &ScoreOptions) -> Self {
        // A folder changes whenever a reviewer decides, and its instances do not.
        let mut dataset = options.dataset.clone();
        if dataset.is_dir() {
            dataset.push(files::INSTANCES);
        }
        Self {
            kind: bugsmith_eval::score::KIND,
            out: options.out.clone(),
            inputs: vec![options.samples.clone(), dataset],
            project: None,
            is_already_a_shard: options.settings.shard.is_some(),
            decisions: None,
            download: None,
            reads_corpus_first: false,
        }
    }
}
