//! Reads a finished folder's manifest, and checks the folder against it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path};

use bugsmith_files::{Error, digest_of};
use serde_json::Value;

use crate::schema::{FORMAT_VERSION, Manifest, TOOL, files};

/// A real one has kilobytes. Parsing takes many times a manifest's size in memory.
const MAX_BYTES: u64 = 16 << 20;

impl Manifest {
    /// Reads the manifest of a finished folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(files::MANIFEST);
        if folder.is_file() {
            let cause = "is a file; name the folder that bugsmith wrote";
            return Err(Error::input(folder, cause));
        }
        if folder.is_dir() && !path.exists() {
            let mut cause =
                "has no manifest.json, so it is not a finished output of bugsmith".to_owned();
            if let Some(name) = first_output_in(folder) {
                cause += &format!("; name one of its folders, such as {}", name.display());
            }
            return Err(Error::input(folder, cause));
        }
        check_regular(&path)?;
        let manifest = Self::read_file(&path)?;
        for name in manifest.outputs.keys() {
            check_regular(&folder.join(name))?;
        }
        Ok(manifest)
    }

    /// Reads a manifest that may have been taken out of its folder.
    pub fn read_file(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Error::reading(path))?;
        if bytes.len() as u64 > MAX_BYTES {
            let cause = format!("is longer than the limit of {} MiB", MAX_BYTES >> 20);
            return Err(Error::input(path, cause));
        }
        let value: Value =
            serde_json::from_slice(&bytes).map_err(|cause| Error::input(path, cause))?;
        if value["tool"] != TOOL {
            return Err(Error::input(path, "was not written by bugsmith"));
        }
        if let Some(version) = value["format_version"].as_u64()
            && version > FORMAT_VERSION.into()
        {
            let cause = format!(
                "has format version {version}, and this release knows {FORMAT_VERSION}; \
                 upgrade bugsmith"
            );
            return Err(Error::input(path, cause));
        }
        let manifest: Self =
            serde_json::from_value(value).map_err(|cause| Error::input(path, cause))?;
        if let Some(name) = manifest.output_outside_folder() {
            let cause = format!("its `outputs` has {name:.200?}, which is outside its folder");
            return Err(Error::input(path, cause));
        }
        Ok(manifest)
    }

    /// A manifest may be anyone's, and the files that it names are read, copied and replaced.
    fn output_outside_folder(&self) -> Option<&String> {
        for name in self.outputs.keys() {
            let mut parts = Path::new(name).components();
            if name.is_empty() || !parts.all(|part| matches!(part, Component::Normal(_))) {
                return Some(name);
            }
        }
        self.subset
            .as_ref()?
            .parent
            .manifest
            .output_outside_folder()
    }

    /// Like [`damage`](Self::damage), without the card, which is there to be edited.
    pub fn damage_to_rows(&self, folder: &Path) -> Vec<String> {
        let mut found = Vec::new();
        for (name, expected) in &self.outputs {
            if name != files::CARD {
                found.extend(damage_of(folder, name, expected));
            }
        }
        found
    }

    /// Describes each file in `folder` that is not as this manifest says.
    pub fn damage<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = String> + 'a {
        self.outputs
            .iter()
            .filter_map(|(name, expected)| damage_of(folder, name, expected))
    }
}

/// A device or a pipe could be read for ever. A file that is missing is left to its reader.
fn check_regular(path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(Error::input(path, "is no regular file"));
    }
    Ok(())
}

/// The parts of a split are outputs in a folder that is none itself.
fn first_output_in(folder: &Path) -> Option<OsString> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let outputs = entries.filter(|entry| entry.path().join(files::MANIFEST).is_file());
    outputs.map(|entry| entry.file_name()).min()
}

fn damage_of(folder: &Path, name: &str, expected: &str) -> Option<String> {
    let path = folder.join(name);
    match check_regular(&path).and_then(|()| digest_of(&path)) {
        Ok(found) if found.sha256 == expected => None,
        Ok(found) => Some(format!(
            "{name} has SHA-256 {}, not {expected}",
            found.sha256
        )),
        Err(cause) => Some(cause.to_string()),
    }
}
