//! Joins the shards of a build or a scoring.

use std::path::{Path, PathBuf};

use bugsmith_files::{digest_of, paths};
use bugsmith_messages::Progress;
use bugsmith_records::{Manifest, OutputFolder, Shards, files, merge_datasets};
use bugsmith_tally::{KIND as SCORE_KIND, RESULTS};

use crate::{Built, Error, Scored, build, score};

/// The options of [`merge`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MergeOptions {
    /// The folders of all shards of one run, in any order.
    pub shards: Vec<PathBuf>,
    /// The folder to write.
    pub out: PathBuf,
}

impl MergeOptions {
    pub fn new(shards: Vec<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            shards,
            out: out.into(),
        }
    }
}

/// What a merge wrote, which is what one run without shards would have.
#[derive(Debug)]
#[non_exhaustive]
pub enum Merged {
    Dataset(Box<Built>),
    Scores(Box<Scored>),
}

/// Checks that the shards make a whole, and joins them.
pub fn merge(options: &MergeOptions, progress: &dyn Progress) -> Result<Merged, Error> {
    let out = &options.out;
    let shards = Shards::open(&options.shards)?;
    for folder in &options.shards {
        if paths::are_same(folder, out) {
            return Err(Error::input("--out is one of the shards"));
        }
    }

    if shards.manifest().kind == SCORE_KIND {
        let scored = merge_scores(&shards, out, progress)?;
        return Ok(Merged::Scores(Box::new(scored)));
    }
    let built = merge_builds(&shards, out, progress)?;
    Ok(Merged::Dataset(Box::new(built)))
}

fn merge_scores(shards: &Shards, out: &Path, progress: &dyn Progress) -> Result<Scored, Error> {
    let mut folder = OutputFolder::begin(out, SCORE_KIND)?;
    let mut results = folder.create(RESULTS)?;
    let tallies = bugsmith_tally::merge(shards, &mut results)?;
    folder.finish(results)?;
    let manifest = shards.manifest();
    let averaging =
        serde_json::from_value(manifest.settings.clone().into()).map_err(Error::machine)?;
    score::finish(folder, out, manifest, &averaging, &tallies, progress)
}

fn merge_builds(shards: &Shards, out: &Path, progress: &dyn Progress) -> Result<Built, Error> {
    let manifest = shards.manifest();
    let mut folder = OutputFolder::begin(out, &manifest.kind)?;
    let funnel = merge_datasets(shards, &mut folder)?;

    if let Some(decisions) = &funnel.decisions
        && decisions.unmatched > 0
    {
        progress.warn(&format!(
            "decisions that match nothing in this build, and stay in their file: {}",
            decisions.unmatched
        ));
    }
    if has_unapplied_decisions(out, &manifest) {
        progress.warn(
            "the output folder's decisions.jsonl is not applied; give it to each shard with \
             --decisions",
        );
    }
    build::finish(folder, out, manifest, funnel, progress)
}

/// Whether `folder` has decisions of its own that were no input of the shards.
fn has_unapplied_decisions(folder: &Path, manifest: &Manifest) -> bool {
    let Ok(own) = digest_of(&folder.join(files::DECISIONS)) else {
        return false;
    };
    !manifest
        .inputs
        .iter()
        .any(|input| input.sha256 == own.sha256)
}
