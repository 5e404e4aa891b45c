//! Runs a build or a scoring as a Slurm job array, and then merges its shards.

use std::path::PathBuf;

use bugsmith_records::{BuildKind, files};
pub use bugsmith_slurm::{Call, Shardable, ShardedRun, SlurmOptions, Submitted};

use crate::{
    FixEvalOptions, HumanEvalOptions, OutputOptions, RepoOptions, ScoreOptions, Submissions,
};

fn of_build(
    kind: BuildKind,
    out: PathBuf,
    inputs: Vec<PathBuf>,
    output: &OutputOptions,
) -> Shardable {
    let own_decisions = out.join(files::DECISIONS);
    let mut job = Shardable {
        kind: kind.into_str(),
        out,
        inputs,
        is_already_a_shard: output.shard.is_some(),
        ..Shardable::default()
    };
    if let Some(named) = &output.decisions {
        job.inputs.push(named.clone());
    } else if own_decisions.symlink_metadata().is_ok() {
        job.decisions = Some(own_decisions);
    }
    job
}

impl From<&HumanEvalOptions> for Shardable {
    fn from(options: &HumanEvalOptions) -> Self {
        let inputs = options.input.as_slice().to_vec();
        let mut job = of_build(
            BuildKind::HumanEval,
            options.folder(),
            inputs,
            &options.output,
        );
        if options.input.is_none() {
            job.download = Some(bugsmith_downloads::HUMANEVAL);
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
            lacks_codenet = files.codenet.is_none() && !options.settings.without_statements;
        }
        inputs.extend_from_slice(options.saved_corpus.as_slice());

        let mut job = of_build(
            BuildKind::FixEval,
            options.folder(),
            inputs,
            &options.output,
        );
        job.reads_corpus_first = options.saved_corpus.is_none();
        if job.reads_corpus_first && lacks_codenet {
            job.download = Some(bugsmith_downloads::FIXEVAL);
        }
        job
    }
}

impl From<&RepoOptions> for Shardable {
    fn from(options: &RepoOptions) -> Self {
        let mut job = of_build(
            BuildKind::Repo,
            options.folder(),
            Vec::new(),
            &options.output,
        );
        job.project = Some(options.project.clone());
        job.included = options.included.clone();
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
            kind: bugsmith_tally::KIND,
            out: options.out.clone(),
            inputs: vec![options.samples.clone(), dataset],
            is_already_a_shard: options.settings.shard.is_some(),
            ..Shardable::default()
        }
    }
}
