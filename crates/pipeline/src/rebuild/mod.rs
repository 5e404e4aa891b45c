//! Makes a data set again from its manifest, and says whether the same rows came of it.

mod repeat;

use std::path::{Path, PathBuf};

use bugsmith_files::{Error as FileError, Scratch, paths};
use bugsmith_messages::Progress;
use bugsmith_publish::HubFolder;
use bugsmith_rebuild::{Differences, Search, compare};
use bugsmith_records::Manifest;

use self::repeat::{Repeated, Repeater};
use crate::{Built, Error, RunOptions};

/// The options of [`rebuild`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RebuildOptions {
    /// The `manifest.json` of a build, a subset or an export for the Hub, or its folder.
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

/// What came of a rebuild.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rebuilt {
    /// Nothing is built if an input is not found.
    pub built: Option<Built>,
    /// The other splits of an export for the Hub.
    pub later_parts: Vec<Built>,
    pub differences: Differences,
}

impl Rebuilt {
    /// Whether the same inputs gave files with the same hashes.
    pub fn is_same(&self) -> bool {
        let found = &self.differences;
        self.built.is_some()
            && found.input_differences.is_empty()
            && found.row_differences.is_empty()
    }

    /// Makes the data set of the `recorded` manifest, which lies in `own_folder`, in `out`.
    fn add(
        &mut self,
        repeater: &mut Repeater<'_>,
        recorded: &Manifest,
        own_folder: &Path,
        out: &Path,
    ) -> Result<(), Error> {
        let built = match repeater.repeat(recorded, out)? {
            Repeated::Built(built) => *built,
            Repeated::LacksInputs(lacking) => {
                self.differences.input_differences.extend(lacking);
                return Ok(());
            }
        };
        self.differences.include(compare(
            recorded,
            own_folder,
            &built.manifest,
            &built.folder,
        )?);
        match self.built {
            None => self.built = Some(built),
            Some(_) => self.later_parts.push(built),
        }
        Ok(())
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
    let mut rebuilt = Rebuilt::default();
    let Some(hub) = HubFolder::of(&recorded, &options.manifest)? else {
        rebuilt.add(&mut repeater, &recorded, &own_folder, &options.out)?;
        return Ok(rebuilt);
    };

    for (name, part) in &hub.parts {
        let out = match hub.parts.len() {
            1 => options.out.clone(),
            _ => options.out.join(name),
        };
        rebuilt.add(&mut repeater, part, &own_folder, &out)?;
        if !rebuilt.differences.input_differences.is_empty() {
            break;
        }
    }
    // The parts' manifests speak for the published rows only while those are as they were written.
    if options.manifest.is_dir() {
        let damage = recorded.damage_to_rows(&own_folder);
        rebuilt.differences.row_differences.extend(damage);
    }
    Ok(rebuilt)
}

/// Returns the manifest and the folder in which it lies.
fn read_manifest(path: &Path) -> Result<(Manifest, PathBuf), Error> {
    let (manifest, folder) = if path.is_dir() {
        (Manifest::read(path)?, path.to_owned())
    } else {
        (Manifest::read_file(path)?, path.with_file_name("."))
    };
    if manifest.funnel.is_none() && HubFolder::of(&manifest, path)?.is_none() {
        let cause = format!(
            "is of no data set, but of another kind of output ({})",
            manifest.kind
        );
        return Err(FileError::input(path, cause).into());
    }
    Ok((manifest, folder))
}
