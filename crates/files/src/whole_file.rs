//! Writes a single file so that it appears whole or not at all.
//!
//! The file has no name while it is written, so a kill leaves no litter. Where that cannot be
//! (NFS), it has a hidden one.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use atomic_write_file::unix::OpenOptionsExt;

use crate::Error;

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_with(path, |mut file| {
        file.write_all(bytes).map_err(Error::writing(path))
    })
}

/// Has `fill` write a temporary file, which then takes the place of `path`.
pub fn write_with<T, E: From<Error>>(
    path: &Path,
    fill: impl FnOnce(&File) -> Result<T, E>,
) -> Result<T, E> {
    let unwritable = Error::writing(path);
    // A link is followed, not replaced.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path));
    let target = target.map_err(&unwritable)?;
    fs::create_dir_all(target.parent().unwrap_or(&target)).map_err(&unwritable)?;

    let mut options = AtomicWriteFile::options();
    options.preserve_mode(false).preserve_owner(false);
    let draft = options.open(target).map_err(&unwritable)?;
    let result = fill(draft.as_file())?;
    draft.commit().map_err(&unwritable)?;
    Ok(result)
}
