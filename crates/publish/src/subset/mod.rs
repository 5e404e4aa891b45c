//! Makes a smaller data set from a built one, or splits it.
//!
//! `entry` reads and filters the instances, `draw` takes so many of them, and `split` deals their
//! problems out. `folders` knows what a split looks like on the disk.

mod by_file;
mod copy;
mod draw;
mod entry;
mod errata;
mod folders;
mod split;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error as FileError, FileDigest, paths};
use bugsmith_messages::{JobError as Error, Progress, counted, counts, thousands};
use bugsmith_records::{Dataset, Funnel, Manifest, OutputFolder, Parent, Selection, Subset, files};

use self::copy::copy_subset;
use self::entry::Entry;
use crate::card;

pub use self::errata::errata_of;
pub(crate) use self::folders::parts_of_split;
pub(crate) use self::split::check_part_name;

/// Writes the instances of the `dataset` that the `selection` takes: as one folder, or as one for
/// each part of a split, in the order of the parts.
pub fn stage_subset(
    dataset: &Path,
    selection: &Selection,
    out: &Path,
    progress: &dyn Progress,
) -> Result<Vec<Staged>, Error> {
    let mut parent = ParentSet::open(dataset)?;
    parent.keeps_files_together = parent.manifest.project.is_some() && !selection.split.is_empty();
    let groups = parent.choose(selection, progress)?;

    let mut places = Vec::new();
    if selection.split.is_empty() {
        places.push(Place {
            part: None,
            path: out.to_owned(),
        });
    } else {
        folders::check_room_for_split(out, &selection.split)?;
        for part in &selection.split {
            places.push(Place {
                part: Some(&part.name),
                path: out.join(&part.name),
            });
        }
    }

    // No part is put in place before all are written, so that a fault does not mix two splits.
    let mut staged = Vec::new();
    for (place, entries) in places.into_iter().zip(&groups) {
        staged.push(parent.stage(entries, selection, place)?);
    }
    // The parts are put in place one by one. After a kill in between, those of an earlier split
    // would share problems with the new ones.
    for later in staged.iter().skip(1) {
        card::save_if_edited(&later.path, progress)?;
        later.folder.remove_earlier()?;
    }
    Ok(staged)
}

/// Writes to `out` only the folder that `subset` describes, drawn from the folder `parent`.
pub fn stage_subset_again(
    parent: &Path,
    subset: &Subset,
    out: &Path,
    progress: &dyn Progress,
) -> Result<Staged, Error> {
    let mut parent = ParentSet::open(parent)?;
    parent.name = subset.parent.name.clone();
    parent.keeps_files_together = subset.keeps_files_together;
    let selection = &subset.options;
    let groups = parent.choose(selection, progress)?;

    let part = subset.part.as_deref();
    let index = selection
        .split
        .iter()
        .position(|other| Some(other.name.as_str()) == part);
    let place = Place {
        part,
        path: out.to_owned(),
    };
    parent.stage(&groups[index.unwrap_or(0)], selection, place)
}

/// Where one folder of a subset goes.
struct Place<'a> {
    part: Option<&'a str>,
    path: PathBuf,
}

/// The data set that is drawn from.
struct ParentSet {
    name: String,
    dataset: Dataset,
    manifest: Manifest,
    /// Whether a split of it deals out source files.
    keeps_files_together: bool,
}

impl ParentSet {
    fn open(path: &Path) -> Result<Self, Error> {
        let dataset = Dataset::open(path)?;
        let Some(manifest) = dataset.manifest().cloned() else {
            let cause = "is a bare file; a subset keeps the evidence, so it needs a built folder";
            return Err(FileError::input(path, cause).into());
        };
        // The subset's manifest would name a parent that nobody can make again.
        if let Some(caveat) = dataset.caveats().into_iter().next() {
            return Err(Error::input(caveat));
        }
        Ok(Self {
            name: paths::real_name(path).unwrap_or_default(),
            dataset,
            manifest,
            keeps_files_together: false,
        })
    }

    /// The instances of each part, or those of the one folder if there is no split.
    fn choose(
        &self,
        selection: &Selection,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<Entry>>, Error> {
        split::check(&selection.split)?;
        if selection.balance.is_some() && selection.size.is_none() {
            return Err(Error::input("a balance needs a size"));
        }

        let mut entries = entry::read_filtered(&self.dataset, selection)?;
        if let Some(size) = selection.size {
            counts::check_not_zero("the size", size)?;
            if entries.len() < size {
                progress.warn(&format!(
                    "only {} to choose from, fewer than the size of {}",
                    counted(entries.len(), "instance is there", "instances are there"),
                    thousands(size)
                ));
            }
            entries = draw::draw(entries, size, selection);
        }

        if selection.split.is_empty() {
            return Ok(vec![entries]);
        }
        split::deal(entries, selection, self.keeps_files_together, progress)
    }

    fn stage(
        &self,
        entries: &[Entry],
        selection: &Selection,
        place: Place<'_>,
    ) -> Result<Staged, Error> {
        folders::check_replaceable(&place.path, self.dataset.path())?;
        let mut folder = OutputFolder::begin(&place.path, &self.manifest.kind)?;
        let ids: HashSet<&str> = entries.iter().map(|entry| entry.id.as_str()).collect();
        let funnel = copy_subset(self.dataset.path(), &ids, &mut folder)?;

        let parent = &self.manifest;
        let mut manifest = parent.clone();
        manifest.tool_version = Manifest::new(&parent.kind).tool_version;
        manifest.inputs = vec![FileDigest {
            name: self.name.clone(),
            sha256: parent
                .outputs
                .get(files::INSTANCES)
                .cloned()
                .unwrap_or_default(),
        }];
        manifest.subset = Some(Subset {
            options: selection.clone(),
            part: place.part.map(str::to_owned),
            keeps_files_together: self.keeps_files_together,
            parent: Parent {
                name: self.name.clone(),
                manifest: Box::new(parent.clone()),
            },
        });
        Ok(Staged {
            folder,
            path: place.path,
            manifest,
            funnel,
        })
    }
}

/// A folder that has its rows, and is not yet in place.
pub struct Staged {
    pub folder: OutputFolder,
    pub path: PathBuf,
    pub manifest: Manifest,
    pub funnel: Funnel,
}
