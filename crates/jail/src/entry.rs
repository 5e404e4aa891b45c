//! Finds a file in the scratch folder of a process that could lead us astray.

use std::ffi::OsStr;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use rustix::fs::{FileType, Mode, OFlags, ResolveFlags};
use rustix::io::{Errno, Result};

/// The bits that would run a file as its owner are left out.
const PERMISSION_BITS: u32 = 0o1777;

/// A name in a folder that is the scratch folder or lies below it.
///
/// The process runs while we work, and could put a link in the place of any part of a path. So the
/// folder is held open, and no call follows a link.
pub(crate) struct Entry<'a> {
    pub(crate) folder: OwnedFd,
    pub(crate) name: &'a OsStr,
}

impl<'a> Entry<'a> {
    pub(crate) fn find(scratch: &Path, path: &'a Path) -> Result<Self> {
        let inside = path.strip_prefix(scratch).map_err(|_| Errno::PERM)?;
        // The scratch folder itself and a path that ends in `..` have no name.
        let (Some(parent), Some(name)) = (inside.parent(), inside.file_name()) else {
            return Err(Errno::PERM);
        };

        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let root = rustix::fs::open(scratch, flags, Mode::empty())?;
        let folder = rustix::fs::openat2(
            root,
            Path::new(".").join(parent),
            flags,
            Mode::empty(),
            ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS,
        )?;
        Ok(Self { folder, name })
    }

    pub(crate) fn open(&self, flags: OFlags) -> Result<OwnedFd> {
        let flags = flags | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        rustix::fs::openat(&self.folder, self.name, flags, Mode::empty())
    }

    pub(crate) fn set_mode(&self, mode: u32) -> Result<()> {
        let file = self.open(OFlags::PATH)?;
        if FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode) == FileType::Symlink {
            return Err(Errno::OPNOTSUPP);
        }
        // Before Linux 6.6, this is the only way to set a mode without following a link.
        let by_descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
        rustix::fs::chmod(by_descriptor, Mode::from_raw_mode(mode & PERMISSION_BITS))
    }
}
