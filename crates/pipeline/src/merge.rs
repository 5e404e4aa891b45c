//! Joins the shards of a build or a scoring.

use std::path::{Path, PathBuf};

use bugsmith_eval::score::{KIND as SCORE_KIND, RESULTS};
use bugsmith_records::{
    Manifest, OutputFolder, Progress, Shards, digest_of, files, merge_datasets,
};

use crate::build::{self, DatasetKind};
use crate::{Built, Error, Scored, score};

/// What a merge wrote, which is what one run without shards would have.
#[derive(Debug)]
#[non_exhaustive]
pub enum Merged {
    Dataset(Box<Built>),
    Scores(Box<Scored>),
}

/// Joins the `folders` of all shards of one run, in any order, into the folder `out`.
pub fn merge(folders: &[PathBuf], out: &Path, progress: &dyn Progress) -> Result<Merged, Error> {
    let shards = Shards::open(folders)?;
    for folder in folders {
        if folder.canonicalize().ok() == out.canonicalize().ok() {
            return Err(Error::input("--out is one of the shards"));
        }
    }

    let kind = shards.manifest().kind;
    if kind == SCORE_KIND {
        let scored = merge_scores(&shards, out, progress)?;
        return Ok(Merged::Scores(Box::new(scored)));
    }
    let Some(kind) = DatasetKind::from_name(&kind) else {
        return Err(Error::input(format!(
            "the shards are of the kind {kind:?}, which this release cannot merge; upgrade bugsmith"
        )));
    };
    let built = merge_builds(kind, &shards, out, progress)?;
    Ok(Merged::Dataset(Box::new(built)))
}

fn merge_scores(shards: &Shards, out: &Path, progress: &dyn Progress) -> Result<Scored, Error> {
    let mut folder = OutputFolder::begin(out, SCORE_KIND)?;
    let mut results = folder.create(RESULTS)?;
    let tallies = bugsmith_eval::score::merge(shards, &mut results)?;
    folder.finish(results)?;
    score::finish(folder, out, shards.manifest(), &tallies, progress)
}

fn merge_builds(
    kind: DatasetKind,
    shards: &Shards,
    out: &Path,
    progress: &dyn Progress,
) -> Result<Built, Error> {
    let mut folder = OutputFolder::begin(out, kind.name())?;
    let (funnel, _) = merge_datasets(shards, &mut folder)?;
    let manifest = shards.manifest();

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
    build::finish(kind, folder, out, manifest, funnel, progress)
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
