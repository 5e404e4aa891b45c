//! Verdicts of earlier runs, in SQLite. The cache only saves time, so no fault of its own stops a run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bugsmith_records::content_key;
use rusqlite::{Connection, ErrorCode, OptionalExtension};

use crate::Outcome;

pub(crate) struct Cache {
    path: PathBuf,
    connection: Option<Connection>,
    rebuilt: bool,
    warn: fn(&str),
}

enum Trouble {
    Damaged(String),
    Unusable(String),
}

impl From<rusqlite::Error> for Trouble {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        match error.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase | Unknown) | None => {
                Self::Damaged(error.to_string())
            }
            Some(_) => Self::Unusable(error.to_string()),
        }
    }
}

impl Cache {
    pub(crate) fn open(path: &Path, warn: fn(&str)) -> Self {
        let mut cache = Self {
            path: path.to_owned(),
            connection: None,
            rebuilt: false,
            warn,
        };
        cache.connect();
        cache
    }

    pub(crate) fn get(&mut self, key: &str) -> Option<Outcome> {
        self.attempt(|connection| {
            let mut select = connection
                .prepare_cached("SELECT outcome, checksum FROM verdicts WHERE key = ?1")?;
            let row: Option<(String, String)> =
                select.query_row([key], |row| row.try_into()).optional()?;
            let Some((text, checksum)) = row else {
                return Ok(None);
            };
            // SQLite does not notice a changed byte inside a value.
            let outcome = serde_json::from_str(&text)
                .ok()
                .filter(|_| checksum == content_key(&[key, &text]));
            outcome
                .map(Some)
                .ok_or_else(|| Trouble::Damaged("a row does not match its checksum".to_owned()))
        })?
    }

    /// Returns the verdict that stands. It is the first one stored, so that runs that race agree with each other and
    /// with every later one. Each verdict is its own transaction, so a kill loses none.
    pub(crate) fn put(&mut self, key: &str, outcome: Outcome) -> Outcome {
        let Ok(text) = serde_json::to_string(&outcome) else {
            return outcome;
        };
        let inserted = self.attempt(|connection| {
            let mut insert =
                connection.prepare_cached("INSERT OR IGNORE INTO verdicts VALUES (?1, ?2, ?3)")?;
            Ok(insert.execute([key, &text, &content_key(&[key, &text])])?)
        });
        if inserted == Some(0) {
            self.get(key).unwrap_or(outcome)
        } else {
            outcome
        }
    }

    fn attempt<T>(&mut self, action: impl FnOnce(&Connection) -> Result<T, Trouble>) -> Option<T> {
        action(self.connection.as_ref()?)
            .map_err(|trouble| self.recover(trouble))
            .ok()
    }

    fn connect(&mut self) {
        let _ = self.path.parent().map(fs::create_dir_all);
        let connect = || {
            let connection = Connection::open(&self.path)?;
            connection.busy_timeout(Duration::from_secs(30))?;
            // Without syncing, a power cut can damage the file; it is then rebuilt.
            connection.execute_batch(
                "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
                 CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, outcome TEXT, checksum TEXT)",
            )?;
            Ok::<_, rusqlite::Error>(connection)
        };
        let mut result = connect();
        // Two processes that switch a new file to WAL at once are told "busy" without the usual wait.
        for _ in 0..20 {
            if result
                .as_ref()
                .is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
            {
                std::thread::sleep(Duration::from_millis(20));
                result = connect();
            }
        }
        match result {
            Ok(connection) => self.connection = Some(connection),
            Err(error) => self.recover(error.into()),
        }
    }

    fn recover(&mut self, trouble: Trouble) {
        self.connection = None;
        let path = self.path.display();
        match trouble {
            Trouble::Damaged(cause) if !self.rebuilt => {
                (self.warn)(&format!(
                    "the verdict cache {path} is damaged ({cause}), and is being rebuilt"
                ));
                for ending in ["", "-wal", "-shm"] {
                    let mut name = self.path.clone().into_os_string();
                    name.push(ending);
                    let _ = fs::remove_file(name);
                }
                self.rebuilt = true;
                self.connect();
            }
            Trouble::Damaged(cause) | Trouble::Unusable(cause) => {
                (self.warn)(&format!(
                    "going on without the verdict cache {path}: {cause}"
                ));
            }
        }
    }
}
