//! One worker's copy of a project. Tests may read it, and only bugsmith writes to it.

use std::env;
use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bugsmith_files::Scratch;
use bugsmith_records::Project;

use super::order::Patch;

pub(crate) struct Checkout {
    /// It holds the root, and removes it in the end.
    folder: Scratch,
    root: PathBuf,
    pub(super) project: Project,
    /// The one file that differs from the snapshot, if any does.
    patched_path: Option<String>,
}

impl Checkout {
    pub(super) fn new(project: &Project) -> io::Result<Self> {
        let folder = Scratch::new()?;
        // pytest looks for settings in each folder above the root, until it finds some.
        fs::write(folder.path().join("pytest.ini"), "")?;
        let root = folder.path().join("project");
        project.snapshot().unpack(&root)?;
        Ok(Self {
            folder,
            root,
            project: project.clone(),
            patched_path: None,
        })
    }

    /// The folder that tests may read.
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The value of `PYTHONPATH`, which puts this copy before any that is installed.
    pub(crate) fn python_path(&self) -> io::Result<OsString> {
        let mut folders = vec![self.root.clone()];
        for import_root in &self.project.facts().import_roots {
            folders.push(self.root.join(import_root));
        }
        env::join_paths(folders).map_err(io::Error::other)
    }

    /// Undoes the last patch, and applies this one if there is one.
    pub(super) fn apply(&mut self, patch: Option<&Patch<'_>>) -> io::Result<()> {
        let path = patch.map(|patch| patch.path);
        if let Some(earlier) = self.patched_path.take_if(|it| Some(it.as_str()) != path) {
            let original = self.project.snapshot().file(&earlier).unwrap_or_default();
            self.write(&earlier, original)?;
        }
        if let Some(patch) = patch {
            self.patched_path = Some(patch.path.to_owned());
            self.write(patch.path, patch.text.as_bytes())?;
        }
        Ok(())
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        // The path and the snapshot's links come from a data set, which may be anyone's.
        let file = self.root.join(path).canonicalize()?;
        if !file.starts_with(&self.root) {
            return Err(io::Error::other(format!("{path} is outside the project")));
        }
        // ext4 sends a file that was emptied and filled again to the disk at once.
        let mut file = OpenOptions::new().write(true).open(file)?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)
    }
}
