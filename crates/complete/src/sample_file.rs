//! The samples file. It is only appended to, so a killed run leaves all its samples and at most one
//! torn line.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, LineFile};

use crate::sample::{EarlierSample, Sample};

/// How every line starts, which tells a torn line of ours from someone else's file.
const LINE_START: &[u8] = b"{\"instance_id\":";
const FOREIGN_LINE: &str = "not a sample of `bugsmith complete`; choose another --out";

pub(crate) struct SampleFile {
    path: PathBuf,
    file: File,
    /// After a failed write the file may end in half a line, which nothing must follow.
    failed_write: Option<ErrorKind>,
}

impl SampleFile {
    /// Locks the file, passes its samples to `admit`, and makes it ready for more. Unless all are
    /// admitted, the file is left as it is.
    pub(crate) fn open(
        path: &Path,
        admit: impl FnMut(EarlierSample) -> Result<(), String>,
    ) -> Result<Self, Error> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::input(path, "is not a regular file"));
        }
        let file = open_or_create(path).map_err(Error::reading(path))?;
        // A file system without locks is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::input(path, "another run is writing to it"));
        }

        let mut samples = Self {
            path: path.to_owned(),
            file,
            failed_write: None,
        };
        let intact_bytes = samples.read_earlier(admit)?;
        samples.end_with_whole_line(intact_bytes)?;
        Ok(samples)
    }

    pub(crate) fn append(&mut self, sample: &Sample) -> Result<(), Error> {
        self.write_line(sample).map_err(Error::writing(&self.path))
    }

    fn write_line(&mut self, sample: &Sample) -> io::Result<()> {
        if let Some(kind) = self.failed_write {
            return Err(kind.into());
        }
        let mut line = serde_json::to_vec(sample)?;
        line.push(b'\n');
        if let Err(cause) = self.file.write_all(&line) {
            self.failed_write = Some(cause.kind());
            return Err(cause);
        }
        Ok(())
    }

    /// Passes each sample to `admit`. Returns the file's length without a torn last line.
    fn read_earlier(
        &self,
        mut admit: impl FnMut(EarlierSample) -> Result<(), String>,
    ) -> Result<u64, Error> {
        let file = self.file.try_clone().map_err(Error::reading(&self.path))?;
        let lines = LineFile::new(&self.path, file);
        let size = lines.size()?;

        let mut intact_bytes = size;
        let mut end = 0;
        lines.for_each_line(|line| {
            let start = line.span.start();
            // The reader passes over blank lines and byte order marks. We never write such a mark.
            if start != end && !self.is_start_of_line(start)? {
                return Err(lines.error(line.span, FOREIGN_LINE));
            }
            end = start + line.text.len() as u64;

            match serde_json::from_slice(line.text) {
                Ok(sample) => admit(sample).map_err(|cause| lines.error(line.span, cause)),
                Err(cause) if end == size && is_torn(line.text, &cause) => {
                    intact_bytes = start;
                    Ok(())
                }
                Err(_) => Err(lines.error(line.span, FOREIGN_LINE)),
            }
        })?;
        Ok(intact_bytes)
    }

    /// Cuts off a torn last line, or adds the line break that an intact one lacks.
    fn end_with_whole_line(&mut self, intact_bytes: u64) -> Result<(), Error> {
        let mended = if self.is_start_of_line(intact_bytes)? {
            self.file.set_len(intact_bytes)
        } else {
            self.file.write_all(b"\n")
        };
        mended.map_err(Error::writing(&self.path))
    }

    fn is_start_of_line(&self, offset: u64) -> Result<bool, Error> {
        if offset == 0 {
            return Ok(true);
        }
        let mut before = [0];
        self.file
            .read_exact_at(&mut before, offset - 1)
            .map_err(Error::reading(&self.path))?;
        Ok(before == *b"\n")
    }
}

fn open_or_create(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
}

/// Whether a line that could not be parsed is one of ours whose end was never written.
fn is_torn(line: &[u8], cause: &serde_json::Error) -> bool {
    let starts_as_ours = line.starts_with(LINE_START) || LINE_START.starts_with(line);
    starts_as_ours && cause.is_eof() && !line.ends_with(b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "{\"instance_id\":\"i\",\"mode\":\"clean\",\"method\":\"naive\",\
        \"model\":\"m\",\"index\":0,\"prefix_hash\":\"\",\"settings\":{}}";

    /// What a file holds after it was opened, or the error. `$` stands for a sample.
    fn opened(text: &str) -> Result<String, String> {
        let stored = tempfile::NamedTempFile::new().unwrap();
        fs::write(&stored, text.replace('$', SAMPLE)).unwrap();
        let result = SampleFile::open(stored.path(), |_| Ok(()));
        let after = fs::read_to_string(&stored).unwrap().replace(SAMPLE, "$");
        if let Err(error) = result {
            assert_eq!(after, text);
            return Err(error.to_string());
        }
        Ok(after)
    }

    #[test]
    fn a_file_is_made_to_end_with_a_whole_line() {
        for (before, after) in [
            ("", ""),
            ("$\n\n$\n", "$\n\n$\n"),
            ("$", "$\n"),
            ("$\n  ", "$\n  \n"),
            ("{\"inst", ""),
            ("$\n\n{\"instance_id\":\"i", "$\n\n"),
        ] {
            assert_eq!(opened(before).as_deref(), Ok(after), "{before:?}");
        }
    }

    #[test]
    fn a_foreign_line_is_named_and_left_alone() {
        for (text, line) in [
            ("$\n\nnotes", 3),
            ("$\n{\"other\":", 2),
            ("{\"instance_id\":\n", 1),
            ("{\"instance_id\":\n$\n", 1),
            ("\u{feff}$\n", 1),
        ] {
            let error = opened(text).unwrap_err();
            assert!(error.ends_with(&format!("line {line}: {FOREIGN_LINE}")));
        }
    }
}
