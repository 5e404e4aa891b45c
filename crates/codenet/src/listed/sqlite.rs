//! Tells an SQLite database from other files, and words its faults.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bugsmith_files::Error;

const SQLITE_START: &[u8] = b"SQLite format 3\0";

const LRZIP_START: &[u8] = b"LRZI";

const DUMP_STARTS: [&[u8]; 2] = [b"PRAGMA ", b"BEGIN TRANSACTION"];

/// Whether the file is a database. The forms in which the release is downloaded are errors.
pub(crate) fn is_database(path: &Path) -> Result<bool, Error> {
    // A pipe can be read only once, and cannot be a database.
    if !path.is_file() {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(32).read_to_end(&mut start))
        .map_err(|cause| Error::input(path, cause))?;

    if start.starts_with(LRZIP_START) || DUMP_STARTS.iter().any(|dump| start.starts_with(dump)) {
        let cause = "is a dump of a database; restore it first, with lrunzip and then sqlite3";
        return Err(Error::input(path, cause));
    }
    Ok(start.starts_with(SQLITE_START))
}

pub(super) fn unreadable(path: &Path, cause: &rusqlite::Error) -> Error {
    let cause = match cause {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    };
    Error::input(
        path,
        format!("cannot be read as RunBugRun's database: {cause}"),
    )
}
