//! Opens a user's file whatever its compression and encoding. Its content tells both, and never
//! its name.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::error::Error;
use crate::gzip::{Expansion, Gunzip};
use crate::hash::FileDigest;
use crate::parquet_rows::{ParquetRows, is_parquet};

const GZIP_START: [u8; 2] = [0x1f, 0x8b];

type Stream = Box<dyn Read + Send>;

/// A file being read. It is hashed on the way, since a pipe cannot be read twice.
pub struct Input {
    stream: Stream,
    hasher: SharedHasher,
    name: String,
}

/// Opens `path`, undoing gzip.
pub fn open_bytes(path: &Path) -> Result<Input, Error> {
    Input::bytes(path, open_file(path)?, Expansion::Any)
}

/// Opens `path` as UTF-8, undoing gzip, UTF-16 and a byte order mark. Invalid UTF-8 passes through.
pub fn open_text(path: &Path) -> Result<Input, Error> {
    Input::text(path, open_file(path)?)
}

/// Like [`open_text`], and gives the rows of a Parquet file as JSON Lines.
pub(crate) fn open_records(path: &Path) -> Result<Input, Error> {
    let file = open_file(path)?;
    if !is_parquet(&file) {
        return Input::text(path, file);
    }

    // Its parts are read out of order, so it is hashed first.
    let unreadable = Error::reading(path);
    let mut stored = Input::as_stored(path, file.try_clone().map_err(&unreadable)?);
    io::copy(&mut stored, &mut io::sink()).map_err(&unreadable)?;
    let stream = Box::new(ParquetRows::open(file).map_err(&unreadable)?);
    Ok(Input { stream, ..stored })
}

/// The hash of a file as stored.
pub fn digest_of(path: &Path) -> Result<FileDigest, Error> {
    let mut input = Input::as_stored(path, open_file(path)?);
    io::copy(&mut input, &mut io::sink()).map_err(Error::reading(path))?;
    Ok(input.digest())
}

fn open_file(path: &Path) -> Result<File, Error> {
    if path.is_dir() {
        return Err(Error::input(path, "is a folder, where a file is needed"));
    }
    File::open(path).map_err(Error::reading(path))
}

impl Input {
    /// The bytes of `source`, which is the file at `path`.
    fn as_stored(path: &Path, source: impl Read + Send + 'static) -> Self {
        let hasher = Arc::new(Mutex::new(Some(Sha256::new())));
        let hashing = HashingReader {
            source,
            hasher: hasher.clone(),
        };
        let name = path.file_name().unwrap_or_default();
        Self {
            stream: Box::new(hashing),
            hasher,
            name: name.to_string_lossy().into_owned(),
        }
    }

    /// The same with gzip undone.
    fn bytes(
        path: &Path,
        source: impl Read + Send + 'static,
        expansion: Expansion,
    ) -> Result<Self, Error> {
        let stored = Self::as_stored(path, source);
        let (head, mut stream) = peek(stored.stream).map_err(Error::reading(path))?;
        if head.starts_with(&GZIP_START) {
            stream = Box::new(Gunzip::new(stream, expansion));
        }
        Ok(Self { stream, ..stored })
    }

    /// The same as UTF-8.
    pub fn text(path: &Path, source: impl Read + Send + 'static) -> Result<Self, Error> {
        let bytes = Self::bytes(path, source, Expansion::Limited)?;
        let hasher = bytes.hasher.clone();
        let name = bytes.name.clone();
        let (head, stream) = peek(Box::new(bytes)).map_err(Error::reading(path))?;
        if let Some(format) = other_format(&head) {
            let cause = format!("is {format}; save it as UTF-8 text, plain or gzip");
            return Err(Error::input(path, cause));
        }
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(unmarked_utf16(&head))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(stream);
        Ok(Self {
            stream: Box::new(decoder),
            hasher,
            name,
        })
    }

    /// Hashing takes longer than all else that a reader does, on a processor with no help for it.
    pub(crate) fn stop_hashing(&self) {
        *self.hasher.lock() = None;
    }

    /// The hash of the file as stored. Call it after reading to the end.
    pub fn digest(&self) -> FileDigest {
        let hasher = self.hasher.lock().clone().unwrap_or_default();
        FileDigest {
            name: self.name.clone(),
            sha256: hex::encode(hasher.finalize()),
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.stream.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(io::Error::other("the compressed data is cut off"))
            }
            result => result,
        }
    }
}

/// What a file with these first bytes is, if it is no text that we can read.
fn other_format(head: &[u8]) -> Option<&'static str> {
    match head {
        [b'P', b'K', 3, 4] => Some("a zip archive or a spreadsheet"),
        [b'P', b'A', b'R', b'1'] => {
            Some("Parquet, which is read neither from a pipe nor from gzip")
        }
        [0xfd, b'7', b'z', b'X'] | [0x28, 0xb5, 0x2f, 0xfd] | [b'B', b'Z', b'h', b'1'..=b'9'] => {
            Some("compressed with xz, zstd or bzip2")
        }
        [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => Some("UTF-32"),
        _ => None,
    }
}

/// UTF-16 without a byte order mark shows in the zero beside each ASCII character.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    match head {
        [1..=0x7f, 0, _, 0] => Some(UTF_16LE),
        [0, 1..=0x7f, 0, _] => Some(UTF_16BE),
        _ => None,
    }
}

/// The first four bytes, and a stream that still starts with them.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut head)?;
    let whole = Cursor::new(head.clone()).chain(stream);
    Ok((head, Box::new(whole)))
}

/// The bytes are hashed beneath the decoders, and the hash is asked for above them.
type SharedHasher = Arc<Mutex<Option<Sha256>>>;

struct HashingReader<R> {
    source: R,
    hasher: SharedHasher,
}

impl<R: Read> Read for HashingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        if let Some(hasher) = &mut *self.hasher.lock() {
            hasher.update(&buffer[..count]);
        }
        Ok(count)
    }
}
