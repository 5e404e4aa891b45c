//! A SQLite database as one file.
//!
//! A database that is open elsewhere, or was not closed, has its latest changes in a write-ahead
//! log beside it. Its own file's hash then does not stand for what is read.

use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, FileDigest, Scratch, digest_of};
use rusqlite::{Connection, OpenFlags};

use super::sqlite::{is_database, unreadable};

const LOG_ENDING: &str = "-wal";

/// The file that a database is once its log has been written into it.
pub(super) struct Settled {
    pub(super) path: PathBuf,
    /// It holds the file, if that is a copy. The user's own is never changed.
    _folder: Option<Scratch>,
}

impl Settled {
    pub(super) fn of(database: &Path) -> Result<Self, Error> {
        let real = database.canonicalize().map_err(Error::reading(database))?;
        if !log_of(&real).metadata().is_ok_and(|log| log.len() > 0) {
            return Ok(Self {
                path: database.to_owned(),
                _folder: None,
            });
        }

        let failed = |cause| unreadable(database, &cause);
        // While this reads, no writer starts the log anew, so the two copies fit together.
        let reader = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)
            .map_err(failed)?;
        reader
            .execute_batch("BEGIN; SELECT count(*) FROM sqlite_schema")
            .map_err(failed)?;

        let folder = Scratch::new().map_err(Error::writing(&std::env::temp_dir()))?;
        let copy = folder.path().join(database.file_name().unwrap_or_default());
        for (from, to) in [(&real, &copy), (&log_of(&real), &log_of(&copy))] {
            // A copy of a file that is read-only must still take the log's changes.
            let mut source = fs::File::open(from).map_err(Error::reading(from))?;
            fs::File::create(to)
                .and_then(|mut file| std::io::copy(&mut source, &mut file))
                .map_err(Error::writing(to))?;
        }
        Connection::open(&copy)
            .and_then(|copy| copy.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())))
            .map_err(failed)?;
        Ok(Self {
            path: copy,
            _folder: Some(folder),
        })
    }
}

/// The hash by which a manifest knows an input file. That of a database covers its log.
pub fn digest_of_input(path: &Path) -> Result<FileDigest, Error> {
    if is_database(path).unwrap_or(false) {
        return digest_of(&Settled::of(path)?.path);
    }
    digest_of(path)
}

fn log_of(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(LOG_ENDING);
    name.into()
}
