//! The end of every build, merge of builds and subset: the card, the manifest and the summary.

use std::path::{Path, PathBuf};

use bugsmith_messages::Progress;
use bugsmith_publish::card::{self, Statistics};
use bugsmith_records::{Funnel, Manifest, OutputFolder, Reviewed, files};

use super::published::{self, PublishedFile};
use super::warnings;
use crate::Error;

/// What a build wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Built {
    pub folder: PathBuf,
    /// How many candidates each rule dropped, and how many instances there are.
    pub funnel: Funnel,
    pub manifest: Manifest,
    pub instances_sha256: String,
    pub published_file: PublishedFile,
    /// How many mutants were kept because they did not end within their limits. Only
    /// [`build_humaneval`](crate::build_humaneval) counts them.
    pub mutants_kept_for_timeout: Option<usize>,
}

/// Adds the card to a `folder` that has its rows, and puts it in place at `path`.
pub(crate) fn finish(
    mut folder: OutputFolder,
    path: &Path,
    mut manifest: Manifest,
    mut funnel: Funnel,
    progress: &dyn Progress,
) -> Result<Built, Error> {
    let missing_packages = warnings::of_missing_packages(&funnel);
    if let Some(warning) = &missing_packages {
        progress.warn(warning);
    }
    if manifest.shard.is_none() {
        manifest.warnings.extend(missing_packages);
        manifest.warnings.extend(warnings::of_decisions(&funnel));
    }
    // Shards meet their problems in another order than a whole build does.
    manifest.warnings.sort();
    manifest.warnings.dedup();
    manifest.funnel = Some(funnel.clone());
    // Only the funnel of a whole build tells which modules accepted programs lack.
    if manifest.shard.is_none() && manifest.subset.is_none() {
        manifest.packages = manifest.packages_without_typos();
    }
    manifest.outputs = folder.outputs().clone();

    let card = card::render(&manifest, Statistics::of(folder.rows()?)?)?;
    folder.write(files::CARD, card.as_bytes())?;
    card::save_if_edited(path, progress)?;
    let manifest = folder.commit(manifest)?;

    if manifest.shard.is_some() {
        leave_out_unmatched_decisions(&mut funnel);
    }
    let instances_sha256 = manifest
        .outputs
        .get(files::INSTANCES)
        .cloned()
        .unwrap_or_default();
    Ok(Built {
        folder: path.to_owned(),
        funnel,
        published_file: published::compare(&manifest, &instances_sha256)?,
        manifest,
        instances_sha256,
        mutants_kept_for_timeout: None,
    })
}

/// Most decisions that match nothing in one shard belong to another. Only a merge can count them.
fn leave_out_unmatched_decisions(funnel: &mut Funnel) {
    if let Some(decisions) = &mut funnel.decisions {
        decisions.unmatched = 0;
        if *decisions == Reviewed::default() {
            funnel.decisions = None;
        }
    }
}
