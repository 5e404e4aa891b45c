//! Writes an output folder so that a failure at any point leaves the previous one whole.
//!
//! Files go to a staging folder beside the target, which takes the target's place at the end.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, digest_of};
use serde::Serialize;

use super::OutputFile;
use super::lock::Lock;
use super::placement::Placement;
use super::target::{self, MARK, UNFINISHED, unusable};
use crate::reading::{Row, read_rows};
use crate::schema::{Manifest, files};

/// A folder being written. Dropping it without [`commit`](Self::commit) changes nothing.
pub struct OutputFolder {
    target: PathBuf,
    /// The target as the user wrote it, for messages.
    shown: PathBuf,
    kind: String,
    staging: PathBuf,
    /// The SHA-256 of each finished file, by name.
    outputs: BTreeMap<String, String>,
    _lock: Lock,
}

impl OutputFolder {
    /// Claims `path` for an output of the given kind. It must be new, empty, or an earlier output
    /// of that kind.
    pub fn begin(path: &Path, kind: &str) -> Result<Self, Error> {
        target::check_ours(path, kind)?;
        let target = target::resolve(path).map_err(|cause| unusable(path, cause))?;
        let working_folder = target::working_folder(&target);
        let name = target.file_name().unwrap_or_default().to_string_lossy();

        let lock_path = working_folder.join(format!(".{name}{MARK}lock"));
        let Some(lock) = Lock::take(lock_path).map_err(|cause| unusable(path, cause))? else {
            return Err(Error::input(
                path,
                "another run of bugsmith is writing this folder",
            ));
        };

        let staging = working_folder.join(format!(".{name}{MARK}staging"));
        // A staging folder that is already there was left by a killed run.
        let _ = fs::remove_dir_all(&staging);
        fs::create_dir(&staging).map_err(|cause| unusable(path, cause))?;

        Ok(Self {
            target,
            shown: path.to_owned(),
            kind: kind.to_owned(),
            staging,
            outputs: BTreeMap::new(),
            _lock: lock,
        })
    }

    /// Starts a file, which belongs to the folder once it is given to [`finish`](Self::finish).
    /// The `name` may have a folder in it, as `data/test.parquet` does.
    pub fn create(&self, name: &str) -> Result<OutputFile, Error> {
        OutputFile::create(name, &self.staging, &self.shown)
    }

    /// Completes `file`, and lists it for the manifest.
    pub fn finish(&mut self, file: OutputFile) -> Result<(), Error> {
        let digest = file.close()?;
        self.outputs.insert(digest.name, digest.sha256);
        Ok(())
    }

    /// The SHA-256 of each file that has been finished, by name.
    pub fn outputs(&self) -> &BTreeMap<String, String> {
        &self.outputs
    }

    /// Writes a whole file at once.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let mut file = self.create(name)?;
        file.write(bytes)?;
        self.finish(file)
    }

    /// Writes a whole file of JSON Lines.
    pub fn write_rows<T: Serialize>(&mut self, name: &str, rows: &[T]) -> Result<(), Error> {
        let mut file = self.create(name)?;
        for row in rows {
            file.write_row(row)?;
        }
        self.finish(file)
    }

    /// Copies the file of this `name` from another folder.
    pub fn copy(&mut self, folder: &Path, name: &str) -> Result<(), Error> {
        let path = folder.join(name);
        self.write(name, &fs::read(&path).map_err(Error::reading(&path))?)
    }

    /// Streams the rows of a data set whose instances and evidence have been finished here.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row, Error>> + use<>, Error> {
        let evidence = self.staging.join(files::EVIDENCE);
        read_rows(&self.staging.join(files::INSTANCES), Some(&evidence))
    }

    /// Removes the earlier output in the target ahead of the commit, and keeps the user's own
    /// files. It is for outputs that belong together, of which only one can be replaced at a time.
    pub fn remove_earlier(&self) -> Result<(), Error> {
        let Some(earlier) = target::check_ours(&self.shown, &self.kind)? else {
            return Ok(());
        };
        let unwritable = Error::writing(&self.shown);
        fs::write(self.target.join(UNFINISHED), "").map_err(&unwritable)?;
        for name in earlier.outputs.keys() {
            let path = self.target.join(name);
            // Only our files in the folder itself are removed, so no link is followed.
            if path.parent() == Some(&self.target) && path.symlink_metadata().is_ok() {
                fs::remove_file(path).map_err(&unwritable)?;
            }
        }
        fs::remove_file(self.target.join(files::MANIFEST)).map_err(&unwritable)
    }

    /// Writes the manifest, with the hashes of the files, and puts the folder in place. Returns the
    /// manifest as it was written.
    pub fn commit(mut self, mut manifest: Manifest) -> Result<Manifest, Error> {
        manifest.outputs = self.outputs.clone();
        let json = serde_json::to_string_pretty(&manifest)
            .map_err(|cause| Error::writing(&self.shown)(cause.into()))?;
        self.write(files::MANIFEST, (json + "\n").as_bytes())?;

        // Someone may have filled the folder while we worked.
        let earlier_files = match target::check_ours(&self.shown, &self.kind)? {
            Some(earlier) => {
                self.check_no_file_is_lost(&earlier)?;
                file_names(&earlier.outputs)
            }
            None => BTreeSet::new(),
        };
        let placement = Placement {
            staging: &self.staging,
            target: &self.target,
            new_files: file_names(&self.outputs),
            earlier_files,
        };
        placement.carry_out().map_err(Error::writing(&self.shown))?;
        Ok(manifest)
    }

    /// A file that the `earlier` output lacked may have the name of one of the user's own.
    fn check_no_file_is_lost(&self, earlier: &Manifest) -> Result<(), Error> {
        for (name, sha256) in &self.outputs {
            let path = self.target.join(name);
            let is_users = name != files::MANIFEST && !earlier.outputs.contains_key(name);
            if is_users && path.is_file() && digest_of(&path)?.sha256 != *sha256 {
                let cause = "was not written by bugsmith, and would be replaced; move it away";
                return Err(Error::input(&self.shown.join(name), cause));
            }
        }
        Ok(())
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.staging);
    }
}

fn file_names(outputs: &BTreeMap<String, String>) -> BTreeSet<OsString> {
    outputs.keys().map(OsString::from).collect()
}
