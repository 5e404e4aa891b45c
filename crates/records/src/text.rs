//! Opens a user's file whatever its compression and encoding. Both are told by content, never by name.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use sha2::{Digest, Sha256};

use crate::{Error, FileDigest};

type Stream = Box<dyn Read + Send>;

/// A file being read. It is hashed on the way, since a pipe cannot be read twice.
pub struct Input {
    stream: Stream,
    hasher: Arc<Mutex<Sha256>>,
    name: String,
}

impl Input {
    /// The hash of the file as stored. Call it after reading to the end.
    pub fn digest(&self) -> FileDigest {
        let hasher = self
            .hasher
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        FileDigest {
            name: self.name.clone(),
            sha256: hex::encode(hasher.finalize()),
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream
            .read(buffer)
            .map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => io::Error::other("the compressed data is cut off"),
                _ => error,
            })
    }
}

/// Opens `path`, undoing gzip.
pub fn open_bytes(path: &Path) -> Result<Input, Error> {
    if path.is_dir() {
        return Err(Error::input(path, "is a folder, where a file is needed"));
    }
    let fault = |cause| Error::input(path, cause);
    let hasher = Arc::new(Mutex::new(Sha256::new()));
    let file = Hashing {
        file: File::open(path).map_err(fault)?,
        hasher: Arc::clone(&hasher),
    };
    let (head, mut stream) = peek(Box::new(file)).map_err(fault)?;
    if head.starts_with(&[0x1f, 0x8b]) {
        stream = Box::new(MultiGzDecoder::new(BufReader::with_capacity(
            1 << 16,
            stream,
        )));
    }
    Ok(Input {
        stream,
        hasher,
        name: path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
    })
}

/// The hash of a file as stored.
pub fn digest_of(path: &Path) -> Result<FileDigest, Error> {
    let mut input = open_bytes(path)?;
    io::copy(&mut input, &mut io::sink()).map_err(|cause| Error::input(path, cause))?;
    Ok(input.digest())
}

/// Opens `path` as UTF-8, undoing gzip, UTF-16 and a byte order mark. Invalid UTF-8 passes through.
pub fn open_text(path: &Path) -> Result<Input, Error> {
    let input = open_bytes(path)?;
    let (hasher, name) = (Arc::clone(&input.hasher), input.name.clone());
    let (head, stream) = peek(Box::new(input)).map_err(|cause| Error::input(path, cause))?;
    let refuse = |what| {
        Err(Error::input(
            path,
            format!("is {what}; save it as UTF-8 text, plain or gzip"),
        ))
    };
    let encoding = match head[..] {
        [b'P', b'K', 3, 4] => return refuse("a zip archive or a spreadsheet"),
        [b'P', b'A', b'R', b'1'] => return refuse("a Parquet file"),
        [0xfd, b'7', b'z', b'X'] | [0x28, 0xb5, 0x2f, 0xfd] | [b'B', b'Z', b'h', b'1'..=b'9'] => {
            return refuse("compressed with xz, zstd or bzip2");
        }
        [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => return refuse("UTF-32"),
        [1..=0x7f, 0, _, 0] => Some(UTF_16LE),
        [0, 1..=0x7f, 0, _] => Some(UTF_16BE),
        _ => None,
    };
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream);
    Ok(Input {
        stream: Box::new(decoder),
        hasher,
        name,
    })
}

/// The first four bytes, and a stream that still starts with them.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

struct Hashing {
    file: File,
    hasher: Arc<Mutex<Sha256>>,
}

impl Read for Hashing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.hasher
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .update(&buffer[..count]);
        Ok(count)
    }
}
