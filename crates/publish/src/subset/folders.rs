//! The folders of a split, and what a subset may replace.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, paths};
use bugsmith_records::{Manifest, SplitPart, Subset, files};

/// A subset has the kind of its parent, so the kind alone would let it replace a build.
pub(super) fn check_replaceable(out: &Path, parent: &Path) -> Result<(), Error> {
    if paths::are_same(out, parent) {
        return Err(Error::input(
            out,
            "is the data set to draw from; choose another --out",
        ));
    }
    if Manifest::read(out).is_ok_and(|earlier| earlier.subset.is_none()) {
        let cause =
            "holds an output that is no subset, so it is left as it is; choose another --out";
        return Err(Error::input(out, cause));
    }
    Ok(())
}

/// A part of an earlier split that stayed beside the new ones would share problems with them.
pub(super) fn check_room_for_split(out: &Path, parts: &[SplitPart]) -> Result<(), Error> {
    if out.join(files::MANIFEST).exists() {
        let cause =
            "holds one output, and a split needs a folder for its parts; choose another --out";
        return Err(Error::input(out, cause));
    }
    for name in parts_in(out).into_keys() {
        if !parts.iter().any(|part| part.name == name) {
            let cause = "is a part of another split; remove it, or choose another --out";
            return Err(Error::input(&out.join(name), cause));
        }
    }
    Ok(())
}

/// The folders of the split in `folder`, in their order. There are none if it holds no split.
pub(crate) fn parts_of_split(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if folder.join(files::MANIFEST).exists() {
        return Ok(Vec::new());
    }
    let found = parts_in(folder);
    let Some((first_name, first)) = found.first_key_value() else {
        return Ok(Vec::new());
    };
    for (name, other) in &found {
        let has_same_parent = other.parent.manifest.outputs == first.parent.manifest.outputs;
        let is_dealt_alike = other.options == first.options
            && other.keeps_files_together == first.keeps_files_together;
        if !has_same_parent || !is_dealt_alike {
            let cause = format!("{first_name} and {name} are not parts of one split; split again");
            return Err(Error::input(folder, cause));
        }
    }

    let mut folders = Vec::new();
    for SplitPart { name, .. } in &first.options.split {
        if !found.contains_key(name) {
            return Err(Error::input(
                folder,
                format!("the split lacks its part {name}"),
            ));
        }
        folders.push(folder.join(name));
    }
    Ok(folders)
}

/// The parts that lie in `folder` under their own names.
fn parts_in(folder: &Path) -> BTreeMap<String, Subset> {
    let mut parts = BTreeMap::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Ok(manifest) = Manifest::read(&entry.path())
            && let Some(subset) = manifest.subset
            && let Some(name) = subset.part.clone()
            && entry.file_name() == name.as_str()
        {
            parts.insert(name, subset);
        }
    }
    parts
}
