//! Remembers which interpreter has built each project's data set.
//!
//! A project's tests need its own environment, and a data set holds no path of a machine. So the
//! path is kept in the user's cache, and later commands need no `--python`.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use bugsmith_files::{content_key, paths, whole_file};
use bugsmith_jail::NAMESPACES;
use bugsmith_judge::Sandbox;
use bugsmith_messages::Progress;
use bugsmith_python::Python;
use bugsmith_records::{Manifest, files};

use crate::RunOptions;

/// If this fails, the user only has to name the interpreter again.
pub(crate) fn remember(snapshot_sha256: &str, python: &Python) {
    let command = python.command().as_os_str().as_encoded_bytes();
    let _ = whole_file::write(&note_of(snapshot_sha256), command);
}

/// Warns if the tests of a `dataset` had namespaces in its build, and get none here.
pub(crate) fn compare(dataset: &Path, sandbox: &Sandbox<'_>, progress: &dyn Progress) {
    let isolation = Manifest::read(dataset).ok().and_then(|it| it.isolation);
    if isolation.is_some_and(|names| names.iter().any(|name| name == NAMESPACES))
        && let Some(cause) = sandbox.why_no_namespaces()
    {
        progress.warn(&format!(
            "this machine forbids the namespaces that the build had ({cause}), so a test that opens \
             a socket or signals a process fails here on the unchanged code too"
        ));
    }
}

impl RunOptions {
    /// These options, with the interpreter that built the `dataset` unless they name one.
    pub(crate) fn for_dataset(&self, dataset: &Path) -> Self {
        match Manifest::read(dataset) {
            Ok(manifest) => self.for_manifest(&manifest),
            Err(_) => self.clone(),
        }
    }

    pub(crate) fn for_manifest(&self, manifest: &Manifest) -> Self {
        let mut options = self.clone();
        if options.python.is_none() {
            options.python = recall(manifest);
        }
        options
    }
}

fn recall(manifest: &Manifest) -> Option<PathBuf> {
    let note = note_of(manifest.outputs.get(files::SNAPSHOT)?);
    let command = PathBuf::from(OsString::from_vec(fs::read(note).ok()?));
    command.is_file().then_some(command)
}

/// The name is hashed again, since a manifest may be anyone's and could hold a path there.
fn note_of(snapshot_sha256: &str) -> PathBuf {
    let name = content_key(&[snapshot_sha256]);
    paths::cache().join("environments").join(name)
}
