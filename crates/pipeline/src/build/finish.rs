//! The end of every build and of every merge of builds: the card, the manifest and the summary.

use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_records::{Funnel, Manifest, OutputFolder, Progress, Reviewed, files, sha256};

use super::published::{self, PublishedFile};
use super::{DatasetKind, card};
use crate::{Error, whole_file};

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
    kind: DatasetKind,
    mut folder: OutputFolder,
    path: &Path,
    mut manifest: Manifest,
    mut funnel: Funnel,
    progress: &dyn Progress,
) -> Result<Built, Error> {
    let card = card::render(kind, &manifest, &funnel)?;
    folder.write(files::CARD, card.as_bytes())?;
    save_edited_card(path, progress)?;
    manifest.funnel = Some(funnel.clone());
    let manifest = folder.commit_with_hashes(manifest)?;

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

/// People write in the card before they publish a data set, and the new card is about to replace
/// theirs.
fn save_edited_card(folder: &Path, progress: &dyn Progress) -> Result<(), Error> {
    let Ok(earlier) = Manifest::read(folder) else {
        return Ok(());
    };
    let Ok(card) = fs::read(folder.join(files::CARD)) else {
        return Ok(());
    };
    let digest = sha256(&card);
    if earlier.outputs.get(files::CARD) == Some(&digest) {
        return Ok(());
    }

    let copy = folder.join(format!("README.edited-{}.md", &digest[..8]));
    whole_file::write(&copy, &card)?;
    progress.warn(&format!(
        "the card had been edited, and your version is now {}",
        copy.display()
    ));
    Ok(())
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
