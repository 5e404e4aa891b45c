//! Walks the files of a folder, or of a tar, tar.gz or zip archive. Nothing is unpacked, so no entry can escape.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::sync_channel;

use bugsmith_records::{Error, FileDigest, open_bytes};
use sha2::{Digest, Sha256};

const BATCH_BYTES: usize = 1 << 20;

/// A file of the tree.
pub(crate) struct Entry {
    /// Relative to the tree, with `/` between its parts.
    pub(crate) name: String,
    /// An error is this file's alone: it cannot be opened, or it is over its limit (`FileTooLarge`).
    pub(crate) content: io::Result<Vec<u8>>,
}

pub(crate) struct Selection<'a> {
    /// The most bytes to read of the named file, or `None` to pass over it.
    pub(crate) limit: &'a (dyn Fn(&str) -> Option<u64> + Sync),
    /// Whether the named folder is worth listing. It only saves time: archives do not ask.
    pub(crate) enter: &'a (dyn Fn(&str) -> bool + Sync),
}

/// Calls `visit` on each selected file, in no promised order, while another thread reads ahead.
///
/// An archive's digest is that of its file. A folder's covers the names and contents that were read.
pub(crate) fn walk(
    path: &Path,
    selection: &Selection<'_>,
    mut visit: impl FnMut(Entry) -> Result<(), Error>,
) -> Result<FileDigest, Error> {
    let (sender, batches) = sync_channel::<Vec<Entry>>(4);
    std::thread::scope(|scope| {
        let reader = std::thread::Builder::new().spawn_scoped(scope, move || {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            let mut emit = |entry: Entry| {
                bytes += entry.name.len() + entry.content.as_ref().map_or(0, Vec::len);
                batch.push(entry);
                if bytes > BATCH_BYTES {
                    bytes = 0;
                    sender
                        .send(std::mem::take(&mut batch))
                        .map_err(|_| io::ErrorKind::Interrupted)?;
                }
                Ok(())
            };
            let digest = if path.is_dir() {
                folder(path, selection, &mut emit)
            } else {
                archive(path, selection, &mut emit)
            }?;
            let _ = sender.send(batch);
            Ok(digest)
        });
        let reader = reader.map_err(|cause| Error::input(path, cause))?;
        batches.into_iter().flatten().try_for_each(&mut visit)?;
        reader
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

type Emit<'a> = &'a mut dyn FnMut(Entry) -> io::Result<()>;

fn folder(root: &Path, selection: &Selection<'_>, emit: Emit<'_>) -> Result<FileDigest, Error> {
    let relative = |path: &Path| {
        path.strip_prefix(root)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    };
    let mut hasher = Sha256::new();
    let entries = walkdir::WalkDir::new(root)
        .follow_links(true)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    for entry in entries.into_iter().filter_entry(|entry| {
        !entry.file_type().is_dir() || (selection.enter)(&relative(entry.path()))
    }) {
        let entry = match entry {
            Ok(entry) => entry,
            // A broken or circular link hides nothing.
            Err(error)
                if error
                    .io_error()
                    .is_none_or(|cause| cause.kind() == io::ErrorKind::NotFound) =>
            {
                continue;
            }
            Err(error) => return Err(Error::input(root, error)),
        };
        let name = relative(entry.path());
        if let Some(limit) = (selection.limit)(&name).filter(|_| entry.file_type().is_file()) {
            let content = File::open(entry.path()).and_then(|file| read_up_to(file, limit));
            let bytes = content.as_deref().unwrap_or_default();
            hasher.update(format!("{name}\0{}\0", bytes.len()));
            hasher.update(bytes);
            emit(Entry { name, content }).map_err(|cause| Error::input(root, cause))?;
        }
    }
    let name = root
        .canonicalize()
        .ok()
        .and_then(|root| Some(root.file_name()?.to_string_lossy().into_owned()));
    Ok(FileDigest {
        name: name.unwrap_or_default(),
        sha256: hex::encode(hasher.finalize()),
    })
}

fn archive(path: &Path, selection: &Selection<'_>, emit: Emit<'_>) -> Result<FileDigest, Error> {
    let damaged = |cause: io::Error| {
        Error::input(path, format!("the archive is cut off or damaged: {cause}"))
    };
    let mut input = open_bytes(path)?;
    let mut head = Vec::new();
    input
        .by_ref()
        .take(512)
        .read_to_end(&mut head)
        .map_err(damaged)?;
    if head.starts_with(b"PK") {
        zip_entries(path, selection, emit).map_err(damaged)?;
        io::copy(&mut input, &mut io::sink()).map_err(damaged)?;
    } else if head.get(257..262) == Some(b"ustar") {
        tar_entries(
            BufReader::with_capacity(1 << 18, Cursor::new(head).chain(&mut input)),
            selection,
            emit,
        )
        .map_err(damaged)?;
    } else {
        return Err(Error::input(
            path,
            "is neither a folder nor a tar, tar.gz or zip archive",
        ));
    }
    Ok(input.digest())
}

fn tar_entries(stream: impl Read, selection: &Selection<'_>, emit: Emit<'_>) -> io::Result<()> {
    let mut archive = tar::Archive::new(stream);
    for entry in archive.entries()? {
        let entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if let Some(limit) =
            (selection.limit)(&name).filter(|_| entry.header().entry_type().is_file())
        {
            emit(member(name, entry.size(), entry, limit)?)?;
        }
    }
    // An archive closes with two empty blocks, of which one has been read. Reading on also checks gzip's sum.
    match io::copy(&mut archive.into_inner(), &mut io::sink())? {
        0 => Err(io::Error::other("it ends without its closing blocks")),
        _ => Ok(()),
    }
}

fn zip_entries(path: &Path, selection: &Selection<'_>, emit: Emit<'_>) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?))?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        if let Some(limit) = (selection.limit)(&name).filter(|_| entry.is_file()) {
            emit(member(name, entry.size(), entry, limit)?)?;
        }
    }
    Ok(())
}

fn member(name: String, size: u64, stream: impl Read, limit: u64) -> io::Result<Entry> {
    if size > limit {
        return Ok(Entry {
            name,
            content: Err(too_large(limit)),
        });
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    match stream.take(size + 1).read_to_end(&mut bytes)? as u64 == size {
        true => Ok(Entry {
            name,
            content: Ok(bytes),
        }),
        false => Err(io::Error::other(format!("it ends inside {name}"))),
    }
}

fn read_up_to(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1024);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        Err(too_large(limit))
    } else {
        Ok(bytes)
    }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it is larger than the limit of {limit} bytes"),
    )
}
