//! The folder that a user names as the output: whether we may replace it, and where it really is.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bugsmith_files::Error;
use rustix::fs::{Access, AtFlags, CWD, StatxAttributes, StatxFlags};

use crate::schema::{Manifest, files};

/// Every working file of ours has this in its name.
pub(super) const MARK: &str = ".bugsmith-";
/// Stands in for the manifest while files are renamed one by one, so that the folder is still
/// known as ours after a kill.
pub(super) const UNFINISHED: &str = ".bugsmith-unfinished";

/// Refuses a path that holds anything but our own earlier output of this kind. Returns the manifest
/// of that output, if there is one.
pub(super) fn check_ours(path: &Path, kind: &str) -> Result<Option<Manifest>, Error> {
    if !path.exists() {
        return Ok(None);
    }
    let names = names_in(path).map_err(|cause| unusable(path, cause))?;

    if names.iter().any(|name| name == files::MANIFEST) {
        let why = match Manifest::read(path) {
            Ok(manifest) if manifest.kind == kind => return Ok(Some(manifest)),
            Ok(manifest) => format!("holds another kind of output ({})", manifest.kind),
            Err(error) => format!("cannot be recognised as bugsmith's own ({error})"),
        };
        return Err(refusal(path, &why));
    }
    if names.iter().any(|name| name == UNFINISHED) {
        return Ok(None);
    }
    if let Some(name) = names.iter().find(|name| !may_be_in_new_folder(name)) {
        let why = format!("holds files that bugsmith did not write, such as {name:?}");
        return Err(refusal(path, &why));
    }
    Ok(None)
}

fn may_be_in_new_folder(name: &OsStr) -> bool {
    // A fresh clone has the two of git.
    let harmless = [files::DECISIONS, "lost+found", ".git", ".gitattributes"];
    harmless.iter().any(|one| name == *one) || name.to_string_lossy().contains(MARK)
}

fn refusal(path: &Path, why: &str) -> Error {
    Error::input(
        path,
        format!("{why}, so it is left as it is; choose another --out"),
    )
}

/// A full disk is the machine's fault. Any other failure lies in the path that the user chose.
pub(super) fn unusable(path: &Path, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Error::writing(path)(cause),
        _ => Error::input(
            path,
            format!("cannot be used as the output folder: {cause}"),
        ),
    }
}

pub(super) fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name());
    }
    Ok(names)
}

/// The real path of the target, whose parents are created. A link is followed, not replaced.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    if path.exists() || path.is_symlink() {
        return path.canonicalize();
    }
    let path = std::path::absolute(path)?;
    let parent = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let name = path.file_name().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    Ok(parent.canonicalize()?.join(name))
}

/// Where our working files go: beside the target if they can be renamed from there into it, and
/// otherwise inside it.
pub(super) fn working_folder(target: &Path) -> &Path {
    let Some(parent) = target.parent() else {
        return target;
    };
    let Ok(existing) = target.metadata() else {
        return parent;
    };
    let is_same_device = parent
        .metadata()
        .is_ok_and(|above| above.dev() == existing.dev());
    let is_writable = rustix::fs::access(parent, Access::WRITE_OK).is_ok();
    if is_same_device && is_writable && !is_mount_point(target) {
        parent
    } else {
        target
    }
}

fn is_mount_point(path: &Path) -> bool {
    rustix::fs::statx(CWD, path, AtFlags::empty(), StatxFlags::empty())
        .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}
