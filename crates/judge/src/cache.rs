//! The outcomes of earlier runs, in SQLite.
//!
//! The cache only saves time, so no fault of its own stops a run. A damaged file is rebuilt once,
//! and after any other trouble the runs go on without it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bugsmith_files::{content_key, sha256};
use rusqlite::{Connection, ErrorCode, OptionalExtension};

use crate::outcome::Executed;

/// Nothing is synced, so a power cut can damage the file. It is then rebuilt.
const SET_UP: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS runs
        (key TEXT PRIMARY KEY, outcome TEXT, recording BLOB, checksum TEXT)";

/// How long to wait for another process that is writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const CONNECT_RETRIES: usize = 20;
const CONNECT_PAUSE: Duration = Duration::from_millis(20);

pub(crate) struct Cache {
    path: PathBuf,
    /// It is `None` once the cache has been given up.
    connection: Option<Connection>,
    was_rebuilt: bool,
    /// What the user has not been told yet.
    pub(crate) warnings: Vec<String>,
}

impl Cache {
    pub(crate) fn open(path: &Path) -> Self {
        let mut cache = Self {
            path: path.to_owned(),
            connection: None,
            was_rebuilt: false,
            warnings: Vec::new(),
        };
        cache.connect();
        cache
    }

    pub(crate) fn get(&mut self, key: &str) -> Option<Executed> {
        match select(self.connection.as_ref()?, key) {
            Ok(run) => run,
            Err(trouble) => {
                self.recover(trouble);
                None
            }
        }
    }

    /// Stores an outcome, and returns the one that stands.
    ///
    /// That is the first one stored under the key, so that runs which race agree with each other
    /// and with every later one.
    pub(crate) fn put(&mut self, key: &str, run: Executed) -> Executed {
        let Some(connection) = &self.connection else {
            return run;
        };
        let Ok(text) = serde_json::to_string(&run.outcome) else {
            return run;
        };
        match insert(connection, key, &text, &run.recording) {
            Ok(Insertion::Stored) => run,
            Ok(Insertion::KeyTaken) => self.get(key).unwrap_or(run),
            Err(trouble) => {
                self.recover(trouble);
                run
            }
        }
    }

    fn connect(&mut self) {
        if let Some(folder) = self.path.parent() {
            // If this fails, so does the next step, which tells the user.
            let _ = fs::create_dir_all(folder);
        }
        match connect_patiently(&self.path) {
            Ok(connection) => self.connection = Some(connection),
            Err(error) => self.recover(error.into()),
        }
    }

    fn recover(&mut self, trouble: Trouble) {
        self.connection = None;
        let path = self.path.display();
        match trouble {
            Trouble::Damaged(cause) if !self.was_rebuilt => {
                self.warnings.push(format!(
                    "the verdict cache {path} is damaged ({cause}), and is being rebuilt"
                ));
                self.rebuild();
            }
            Trouble::Damaged(cause) | Trouble::Unusable(cause) => {
                self.warnings.push(format!(
                    "going on without the verdict cache {path}: {cause}"
                ));
            }
        }
    }

    fn rebuild(&mut self) {
        // SQLite keeps two more files beside the database.
        for ending in ["", "-wal", "-shm"] {
            let mut name = self.path.clone().into_os_string();
            name.push(ending);
            let _ = fs::remove_file(name);
        }
        self.was_rebuilt = true;
        self.connect();
    }
}

/// What is wrong with the cache, with the cause in words.
enum Trouble {
    /// A new file would help.
    Damaged(String),
    /// A new file would not help, as on a disk that is full.
    Unusable(String),
}

impl From<rusqlite::Error> for Trouble {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};

        let cause = error.to_string();
        match error.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase | Unknown) | None => Self::Damaged(cause),
            Some(_) => Self::Unusable(cause),
        }
    }
}

/// Two processes that switch a new file to WAL at once are told "busy" without the usual wait, so
/// this does the waiting itself.
fn connect_patiently(path: &Path) -> rusqlite::Result<Connection> {
    for _ in 0..CONNECT_RETRIES {
        match connect_once(path) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                std::thread::sleep(CONNECT_PAUSE);
            }
            result => return result,
        }
    }
    connect_once(path)
}

fn connect_once(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch(SET_UP)?;
    Ok(connection)
}

fn select(connection: &Connection, key: &str) -> Result<Option<Executed>, Trouble> {
    let mut statement = connection
        .prepare_cached("SELECT outcome, recording, checksum FROM runs WHERE key = ?1")?;
    let row: Option<(String, Vec<u8>, String)> = statement
        .query_row([key], |row| row.try_into())
        .optional()?;
    let Some((text, recording, stored_checksum)) = row else {
        return Ok(None);
    };

    if stored_checksum == checksum(key, &text, &recording)
        && let Ok(outcome) = serde_json::from_str(&text)
    {
        return Ok(Some(Executed { outcome, recording }));
    }
    let cause = "a row does not match its checksum";
    Err(Trouble::Damaged(cause.to_owned()))
}

enum Insertion {
    Stored,
    KeyTaken,
}

/// Each row is a transaction of its own, so a build that is killed loses none.
fn insert(
    connection: &Connection,
    key: &str,
    text: &str,
    recording: &[u8],
) -> Result<Insertion, Trouble> {
    let mut statement =
        connection.prepare_cached("INSERT OR IGNORE INTO runs VALUES (?1, ?2, ?3, ?4)")?;
    let new_rows = statement.execute((key, text, recording, checksum(key, text, recording)))?;
    if new_rows == 0 {
        Ok(Insertion::KeyTaken)
    } else {
        Ok(Insertion::Stored)
    }
}

/// Each row has a checksum, since SQLite does not notice a changed byte inside a value.
fn checksum(key: &str, text: &str, recording: &[u8]) -> String {
    content_key(&[key, text, &sha256(recording)])
}
