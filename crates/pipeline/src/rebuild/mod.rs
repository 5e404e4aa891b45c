//! Makes a data set again from its manifest, and says whether the same rows came of it.
//!
//! `search` finds files by their hashes, `repeat` runs the build or the subset with them, and
//! `compare` says what differs.

mod compare;
mod earlier_fields;
mod repeat;
mod search;

use std::path::{Path, PathBuf};

use bugsmith_records::{Error as FileError, Manifest, Progress, Scratch};

use self::repeat::{Repeated, Repeater};
use self::search::Search;
use crate::{Built, Error, RunOptions, paths};

/// The options of [`rebuild`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RebuildOptions {
    /// The `manifest.json` of a build or a subset, or its folder.
    pub manifest: PathBuf,
    /// A folder that holds the inputs and the decisions, under any names.
    pub inputs: PathBuf,
    /// The folder to write.
    pub out: PathBuf,
    pub run: RunOptions,
}

impl RebuildOptions {
    pub fn new(
        manifest: impl Into<PathBuf>,
        inputs: impl Into<PathBuf>,
        out: impl Into<PathBuf>,
    ) -> Self {
        Self {
            manifest: manifest.into(),
            inputs: inputs.into(),
            out: out.into(),
            run: RunOptions::default(),
        }
    }
}

/// What came of a rebuild. Each difference is a sentence.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rebuilt {
    /// Nothing is built if an input is not found.
    pub built: Option<Built>,
    pub input_differences: Vec<String>,
    /// In Python, its packages, and bugsmith itself. They matter only if the rows differ too.
    pub interpreter_differences: Vec<String>,
    pub row_differences: Vec<String>,
    /// The files that have the manifest's hashes only without the fields that later releases added.
    pub extended_files: Vec<String>,
}

impl Rebuilt {
    /// Whether the same inputs gave files with the same hashes.
    pub fn is_same(&self) -> bool {
        self.built.is_some() && self.input_differences.is_empty() && self.row_differences.is_empty()
    }
}

/// Repeats what a manifest describes. What differs is a result, not an error.
pub fn rebuild(options: &RebuildOptions, progress: &dyn Progress) -> Result<Rebuilt, Error> {
    let (recorded, own_folder) = read_manifest(&options.manifest)?;
    if !options.inputs.is_dir() {
        return Err(FileError::input(&options.inputs, "is no folder").into());
    }
    if paths::are_same(&own_folder, &options.out) {
        let cause = "holds the manifest, which the rebuild would replace; choose another --out";
        return Err(FileError::input(&options.out, cause).into());
    }

    let scratch = Scratch::new().map_err(Error::machine)?;
    let mut repeater = Repeater {
        // Decisions usually lie beside the manifest.
        search: Search::new(&options.inputs, &own_folder, scratch.path()),
        scratch: scratch.path(),
        run: &options.run,
        progress,
    };
    match repeater.repeat(&recorded, &options.out)? {
        Repeated::Built(built) => compare::compare(&recorded, &own_folder, *built),
        Repeated::LacksInputs(input_differences) => Ok(Rebuilt {
            input_differences,
            ..Rebuilt::default()
        }),
    }
}

/// Returns the manifest and the folder in which it lies.
fn read_manifest(path: &Path) -> Result<(Manifest, PathBuf), Error> {
    let (manifest, folder) = if path.is_dir() {
        (Manifest::read(path)?, path.to_owned())
    } else {
        (Manifest::read_file(path)?, path.with_file_name("."))
    };
    if manifest.funnel.is_none() {
        let cause = format!(
            "is of no data set, but of another kind of output ({})",
            manifest.kind
        );
        return Err(FileError::input(path, cause).into());
    }
    Ok((manifest, folder))
}
