//! A file that is open only while it is being read.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

/// A merge reads from all its shards in turn, and there can be more of them than a process may have
/// open files. This reader opens its file anew for each read, so it belongs under a buffer.
pub struct ReopeningFile {
    path: PathBuf,
    inode: u64,
    offset: u64,
}

impl ReopeningFile {
    pub fn new(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            inode: path.metadata()?.ino(),
            offset: 0,
        })
    }
}

impl Read for ReopeningFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let file = File::open(&self.path)?;
        if file.metadata()?.ino() != self.inode {
            return Err(io::Error::other("was replaced while it was being read"));
        }
        let count = file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn reading_goes_on_where_it_stopped_but_not_in_another_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows");
        fs::write(&path, "abcdef").unwrap();
        let mut file = ReopeningFile::new(&path).unwrap();
        let mut two = [0; 2];

        file.read_exact(&mut two).unwrap();
        file.read_exact(&mut two).unwrap();
        assert_eq!(&two, b"cd");

        let other = folder.path().join("other");
        fs::write(&other, "uvwxyz").unwrap();
        fs::rename(&other, &path).unwrap();
        let error = file.read_exact(&mut two).unwrap_err();
        assert!(error.to_string().contains("was replaced"), "{error}");
    }
}
