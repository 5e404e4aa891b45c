//! Reads the selected files of a tar, tar.gz or zip archive.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::ops::Range;
use std::path::Path;

use bugsmith_files::{Error, FileDigest, open_bytes};

use super::batches::BatchSender;
use super::entry::{Entry, Selection, too_large};
use super::rationed::{MAX_HEADER_BYTES, Rationed};

/// How much of an archive is read to tell its format. This is the size of a tar header.
const HEAD_BYTES: u64 = 512;

const ZIP_MAGIC: &[u8] = b"PK";
const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_PLACE: Range<usize> = 257..262;

/// tar reads one small block at a time, so a large buffer saves calls to the decompressor.
const TAR_BUFFER_BYTES: usize = 1 << 18;

/// Sends each selected file of the archive, and returns the digest of the archive's own file.
///
/// The format is told from the content, since downloads are often named wrongly.
pub(super) fn read(
    path: &Path,
    selection: &dyn Selection,
    sender: &mut BatchSender,
) -> Result<FileDigest, Error> {
    // This stream undoes gzip, and hashes the file as it goes.
    let mut input = open_bytes(path)?;
    let head = read_head(&mut input).map_err(|cause| damaged(path, cause))?;

    if head.starts_with(ZIP_MAGIC) {
        // A zip file needs seeking, so it is opened again. The stream is read only for its hash.
        read_zip(path, selection, sender).map_err(|cause| damaged(path, cause))?;
        io::copy(&mut input, &mut io::sink()).map_err(|cause| damaged(path, cause))?;
    } else if head.get(TAR_MAGIC_PLACE) == Some(TAR_MAGIC) {
        let whole = Cursor::new(head).chain(&mut input);
        let stream = BufReader::with_capacity(TAR_BUFFER_BYTES, whole);
        read_tar(stream, selection, sender).map_err(|cause| damaged(path, cause))?;
    } else {
        return Err(Error::input(
            path,
            "is neither a folder nor a tar, tar.gz or zip archive",
        ));
    }
    Ok(input.digest())
}

pub(super) fn is_archive(path: &Path) -> bool {
    let Ok(Ok(head)) = open_bytes(path).map(read_head) else {
        return false;
    };
    head.starts_with(ZIP_MAGIC) || head.get(TAR_MAGIC_PLACE) == Some(TAR_MAGIC)
}

fn read_head(input: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

fn read_tar(
    stream: impl Read,
    selection: &dyn Selection,
    sender: &mut BatchSender,
) -> io::Result<()> {
    let bytes_left = Cell::new(MAX_HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed {
        source: stream,
        bytes_left: &bytes_left,
    });
    for member in archive.entries()? {
        let member = member?;
        bytes_left.set(stored_size(&member)?.saturating_add(MAX_HEADER_BYTES));

        let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
        if let Some(max_bytes) = selection.max_bytes(&name)
            && member.header().entry_type().is_file()
        {
            sender.send(read_member(name, member.size(), member, max_bytes)?)?;
        }
    }

    // A whole archive closes with two empty blocks, of which only one has been read so far.
    // Reading to the end also checks gzip's checksum.
    let remaining_bytes = io::copy(&mut archive.into_inner().source, &mut io::sink())?;
    if remaining_bytes == 0 {
        return Err(io::Error::other("it ends without its closing blocks"));
    }
    Ok(())
}

/// How many bytes of the archive a member's content takes. A sparse one has a greater size.
fn stored_size(member: &tar::Entry<'_, impl Read>) -> io::Result<u64> {
    if member.header().entry_type().is_gnu_sparse() {
        return member.header().entry_size();
    }
    Ok(member.size())
}

fn read_zip(path: &Path, selection: &dyn Selection, sender: &mut BatchSender) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?))?;
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let name = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
        if let Some(max_bytes) = selection.max_bytes(&name)
            && member.is_file()
        {
            sender.send(read_member(name, member.size(), member, max_bytes)?)?;
        }
    }
    Ok(())
}

/// Reads a member whose header announces `size` bytes. An error means that the archive is damaged.
fn read_member(name: String, size: u64, stream: impl Read, max_bytes: u64) -> io::Result<Entry> {
    if size > max_bytes {
        return Ok(Entry {
            name,
            content: Err(too_large(max_bytes)),
        });
    }

    // Asking for one byte more shows up a member that is longer than its header says.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    stream.take(size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 != size {
        return Err(io::Error::other(format!("it ends inside {name}")));
    }

    Ok(Entry {
        name,
        content: Ok(bytes),
    })
}

fn damaged(path: &Path, cause: io::Error) -> Error {
    Error::input(path, format!("the archive is cut off or damaged: {cause}"))
}
