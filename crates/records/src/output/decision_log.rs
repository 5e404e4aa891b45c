//! Appends a decision to its file, so that a kill or a second writer loses none.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use bugsmith_files::{Error, to_python_json};

use crate::schema::Decision;

impl Decision {
    /// Appends this to the file at `path`, and returns once it is on the disk.
    pub fn append_to(&self, path: &Path) -> Result<(), Error> {
        append(self, path).map_err(Error::writing(path))
    }
}

fn append(decision: &Decision, path: &Path) -> io::Result<()> {
    let mut file = File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(path)?;
    // Where there are no locks, one appending write is still whole.
    let _ = file.lock();
    if is_compressed_or_utf16(&file)? {
        return Err(io::Error::other(
            "it is compressed or UTF-16; save it as plain UTF-8",
        ));
    }

    let mut line = Vec::new();
    // A torn last line must not swallow this one.
    if ends_inside_a_line(&file)? {
        line.push(b'\n');
    }
    to_python_json(&mut line, decision)?;
    line.push(b'\n');
    file.write_all(&line)?;
    file.sync_all()?;

    // A new file survives a power cut only once its folder is on the disk too.
    let absolute = std::path::absolute(path)?;
    File::open(absolute.parent().unwrap_or(path))?.sync_all()
}

/// We can read such a file, but a plain line at its end would spoil it.
fn is_compressed_or_utf16(file: &File) -> io::Result<bool> {
    let mut buffer = [0; 5];
    let count = file.read_at(&mut buffer, 0)?;
    let head = &buffer[..count];

    let is_gzip = matches!(head, [0x1f, 0x8b, ..]);
    let has_utf16_mark = matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let has_utf16_zeros = matches!(head, [0, 1..=0x7f, ..] | [_, 0, 1..=0x7f, 0, ..]);
    Ok(is_gzip || has_utf16_mark || has_utf16_zeros)
}

fn ends_inside_a_line(file: &File) -> io::Result<bool> {
    let mut last = [0];
    let count = file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
    Ok(count > 0 && last != [b'\n'])
}
