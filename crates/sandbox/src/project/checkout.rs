//! One worker's copy of a project. Tests may read it, and only bugsmith writes to it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::Project;
use crate::Scratch;

pub(crate) struct Checkout {
    /// It holds the root, and removes it in the end.
    folder: Scratch,
    root: PathBuf,
    pub(super) project: Project,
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

    /// Replaces one of the project's files.
    pub(super) fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        // The path and the snapshot's links come from a data set, which may be anyone's.
        let file = self.root.join(path).canonicalize()?;
        if !file.starts_with(&self.root) {
            return Err(io::Error::other(format!("{path} is outside the project")));
        }
        fs::write(file, bytes)
    }

    pub(super) fn restore(&self, path: &str) -> io::Result<()> {
        self.write(path, self.project.snapshot().file(path).unwrap_or_default())
    }
}
