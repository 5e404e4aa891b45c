//! Makes a smaller data set from a built one, or splits it.

use std::path::PathBuf;

use bugsmith_messages::Progress;
use bugsmith_publish::{Staged, errata_of, stage_subset};
use bugsmith_records::{Decisions, Selection};

use crate::{Built, Error, build};

/// The options of [`subset`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SubsetOptions {
    /// A built folder.
    pub dataset: PathBuf,
    /// The folder to write. A split has a folder in it for each part.
    pub out: PathBuf,
    /// By default, it takes every instance.
    pub selection: Selection,
    /// Reviewers' decisions. What they exclude is left out first.
    pub decisions: Option<PathBuf>,
}

impl SubsetOptions {
    pub fn new(dataset: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            dataset: dataset.into(),
            out: out.into(),
            selection: Selection::default(),
            decisions: None,
        }
    }
}

/// Writes the instances that the options choose as a whole data set, or as one for each part of a
/// split. Returns what was written, in the order of the parts.
pub fn subset(options: &SubsetOptions, progress: &dyn Progress) -> Result<Vec<Built>, Error> {
    let mut selection = options.selection.clone();
    if let Some(path) = &options.decisions {
        let decisions = Decisions::read(path)?;
        build::warn_of_torn_lines(&decisions, progress);
        selection
            .errata
            .extend(errata_of(&options.dataset, &decisions, progress)?);
    }

    let mut parts = Vec::new();
    for staged in stage_subset(&options.dataset, &selection, &options.out, progress)? {
        parts.push(finish(staged, progress)?);
    }
    Ok(parts)
}

pub(crate) fn finish(staged: Staged, progress: &dyn Progress) -> Result<Built, Error> {
    build::finish(
        staged.folder,
        &staged.path,
        staged.manifest,
        staged.funnel,
        progress,
    )
}
