//! The samples file. It is only appended to, so a killed run leaves all its samples and at most one broken line.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bugsmith_model::Finish;
use bugsmith_records::Error;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::repair::Outcome;
use super::rewrite::{Action, Gap};
use super::{Method, Mode};

/// How every line starts, which tells a broken one from someone else's file.
const LINE_START: &[u8] = b"{\"instance_id\":";

#[derive(Serialize)]
pub(super) struct Sample<'a> {
    pub(super) instance_id: &'a str,
    pub(super) task_id: &'a str,
    pub(super) mode: Mode,
    pub(super) method: Method,
    pub(super) model: &'a str,
    pub(super) index: u32,
    #[serde(flatten)]
    pub(super) made: Made,
    pub(super) prefix_kept: bool,
    pub(super) prefix_hash: &'a str,
    pub(super) seed: u32,
    pub(super) settings: &'a Map<String, Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(super) not_applied: &'a [&'a str],
}

/// A program, and what was done to get it.
#[derive(Clone, Default, Serialize)]
pub(super) struct Made {
    pub(super) completion: String,
    pub(super) solution: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) finish_reason: Option<Finish>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) continued: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) removed_lines: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) repair: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) gap: Option<Gap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rewrite: Option<Action>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<String>,
}

/// What is needed of a sample from an earlier run.
#[derive(Deserialize)]
pub(super) struct Earlier {
    pub(super) instance_id: String,
    pub(super) mode: Mode,
    pub(super) method: Method,
    pub(super) model: String,
    pub(super) index: u32,
    pub(super) prefix_hash: String,
    pub(super) settings: Map<String, Value>,
    pub(super) finish_reason: Option<String>,
    pub(super) error: Option<String>,
}

pub(super) struct SampleFile {
    path: PathBuf,
    file: File,
    /// After a failed write the file may end in half a line, which nothing must follow.
    broken: Option<ErrorKind>,
}

impl SampleFile {
    /// Locks the file, and passes its samples to `admit`. Unless all are admitted, the file is left as it is.
    pub(super) fn open(
        path: &Path,
        mut admit: impl FnMut(Earlier) -> Result<(), String>,
    ) -> Result<Self, Error> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::input(path, "is not a regular file"));
        }
        let created = path.parent().map_or(Ok(()), fs::create_dir_all);
        let opened = created.and_then(|()| {
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(path)
        });
        let mut file = opened.map_err(|cause| Error::input(path, cause))?;
        // A file system without locks is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::input(path, "another run is writing to it"));
        }
        let (mut reader, mut line, mut length) = (BufReader::new(&file), Vec::new(), 0);
        for number in 1.. {
            line.clear();
            reader
                .read_until(b'\n', &mut line)
                .map_err(|cause| Error::input(path, cause))?;
            let is_last = !line.ends_with(b"\n");
            match serde_json::from_slice(&line) {
                Ok(sample) => admit(sample).map_err(|cause| Error::at_line(path, number, cause))?,
                Err(cause)
                    if is_last
                        && cause.is_eof()
                        && line.iter().zip(LINE_START).all(|(a, b)| a == b) =>
                {
                    file.set_len(length).map_err(Error::writing(path))?;
                    break;
                }
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(_) => {
                    return Err(Error::at_line(
                        path,
                        number,
                        "not a sample of `bugsmith complete`; choose another --out",
                    ));
                }
            }
            if is_last {
                file.write_all(b"\n").map_err(Error::writing(path))?;
                break;
            }
            length += line.len() as u64;
        }
        Ok(Self {
            path: path.to_owned(),
            file,
            broken: None,
        })
    }

    pub(super) fn append(&mut self, sample: &Sample) -> Result<(), Error> {
        let mut line =
            serde_json::to_vec(sample).map_err(|cause| Error::writing(&self.path)(cause.into()))?;
        line.push(b'\n');
        let written = self
            .broken
            .map_or_else(|| self.file.write_all(&line), |kind| Err(kind.into()));
        self.broken = written.as_ref().err().map(std::io::Error::kind);
        written.map_err(Error::writing(&self.path))
    }
}
