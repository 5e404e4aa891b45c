//! Writes a single file so that it appears whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use bugsmith_records::Error;

/// What a new file usually gets before the umask applies. A temporary one would be private.
const USUAL_MODE: u32 = 0o666;

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_with(path, |mut file| {
        file.write_all(bytes).map_err(Error::writing(path))
    })
}

/// Has `fill` write a temporary file, which then takes the place of `path`.
pub(crate) fn write_with<T>(
    path: &Path,
    fill: impl FnOnce(&File) -> Result<T, Error>,
) -> Result<T, Error> {
    let unwritable = Error::writing(path);
    // A link is followed, not replaced.
    let target = match path.canonicalize() {
        Ok(real) => real,
        Err(_) => std::path::absolute(path).map_err(&unwritable)?,
    };
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder).map_err(&unwritable)?;

    let temporary = tempfile::Builder::new()
        .permissions(Permissions::from_mode(USUAL_MODE))
        .tempfile_in(folder)
        .map_err(&unwritable)?;
    let result = fill(temporary.as_file())?;
    temporary.as_file().sync_all().map_err(&unwritable)?;
    temporary
        .persist(&target)
        .map_err(|failure| unwritable(failure.error))?;
    Ok(result)
}
