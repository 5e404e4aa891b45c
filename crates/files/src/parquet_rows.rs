//! Reads a Parquet file as JSON Lines, so that its rows are parsed like any other records.

use std::cell::Cell;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::os::unix::fs::FileExt;
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use serde_json::{Map, Value, json};

use crate::gzip::{MAX_RATIO, allowed_bytes};
use crate::parquet_lists::ListSizes;
use crate::record::NOT_TEXT;

const MAGIC: [u8; 4] = *b"PAR1";
/// So many rows are decoded at once. One may hold megabytes of tests.
const BATCH_ROWS: usize = 32;
/// If a row's lists may take more memory than this, rows are decoded one by one.
const BATCHED_LIST_BYTES: u64 = 1 << 20;

thread_local! {
    /// Whether a panic on this thread will be reported as an error, and so need not be printed.
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// A pipe never counts as one, since a Parquet file is read from its end.
pub(crate) fn is_parquet(file: &File) -> bool {
    let mut head = [0; MAGIC.len()];
    file.read_exact_at(&mut head, 0).is_ok() && head == MAGIC
}

/// A line of JSON for each row.
pub(crate) struct ParquetRows {
    rows: RowIter<'static>,
    line: Cursor<Vec<u8>>,
    /// How much more text the file may give.
    bytes_left: u64,
}

impl ParquetRows {
    pub(crate) fn open(file: File) -> io::Result<Self> {
        let bytes_left = allowed_bytes(file.metadata()?.len());
        let reader = decode(|| SerializedFileReader::new(file))?;

        let mut declared_bytes = 0_u64;
        for group in reader.metadata().row_groups() {
            for column in group.columns() {
                let start = column
                    .dictionary_page_offset()
                    .unwrap_or(column.data_page_offset());
                if start < 0 || column.compressed_size() < 0 {
                    return Err(unreadable("its index is damaged"));
                }
                let size = column.uncompressed_size().unsigned_abs();
                declared_bytes = declared_bytes.saturating_add(size);
            }
        }
        if declared_bytes > bytes_left {
            return Err(expands_too_far());
        }

        let lists = decode(|| ListSizes::measure(&reader, bytes_left))?;
        if lists.of_all_rows > bytes_left {
            return Err(expands_too_far());
        }
        let batch_rows = if lists.of_one_row > BATCHED_LIST_BYTES {
            1
        } else {
            BATCH_ROWS
        };

        Ok(Self {
            rows: RowIter::from_file_into(Box::new(reader)).with_batch_size(batch_rows),
            line: Cursor::default(),
            bytes_left,
        })
    }

    /// After the last row, the line is empty.
    fn next_line(&mut self) -> io::Result<Vec<u8>> {
        let row = decode(|| Ok(self.rows.next().transpose()?.map(|row| row_as_json(&row))))?;
        let Some(row) = row else {
            return Ok(Vec::new());
        };
        let mut line = serde_json::to_vec(&row)?;
        line.push(b'\n');

        let left = self.bytes_left.checked_sub(line.len() as u64);
        self.bytes_left = left.ok_or_else(expands_too_far)?;
        Ok(line)
    }
}

impl Read for ParquetRows {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 {
            self.line = Cursor::new(self.next_line()?);
        }
        self.line.read(buffer)
    }
}

fn row_as_json(row: &Row) -> Value {
    let mut object = Map::new();
    for (name, field) in row.get_column_iter() {
        object.insert(name.clone(), field_as_json(field));
    }
    object.into()
}

/// Some writers store text as `binary`, which the library would give as base64.
fn field_as_json(field: &Field) -> Value {
    match field {
        Field::Bytes(bytes) => match bytes.as_utf8() {
            Ok(text) => text.into(),
            // It is an error only where the column is needed.
            Err(_) => json!({ NOT_TEXT: bytes.len() }),
        },
        Field::Group(row) => row_as_json(row),
        Field::ListInternal(list) => list.elements().iter().map(field_as_json).collect(),
        Field::MapInternal(map) => {
            let mut object = Map::new();
            for (key, value) in map.entries() {
                let name = match field_as_json(key) {
                    Value::String(text) => text,
                    other => other.to_string(),
                };
                object.insert(name, field_as_json(value));
            }
            object.into()
        }
        other => other.to_json_value(),
    }
}

/// The library panics on some damaged files, and on a few rare types of column.
fn decode<T>(step: impl FnOnce() -> Result<T, ParquetError>) -> io::Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                print(panic);
            }
        }));
    });

    IS_DECODING.set(true);
    let caught = catch_unwind(AssertUnwindSafe(step));
    IS_DECODING.set(false);
    match caught {
        Ok(Err(ParquetError::General(cause))) => Err(unreadable(cause)),
        Ok(result) => result.map_err(unreadable),
        Err(_) => Err(unreadable("it is damaged, or has a rare type of column")),
    }
}

fn unreadable(cause: impl Display) -> io::Error {
    io::Error::other(format!("cannot be read as Parquet: {cause}"))
}

fn expands_too_far() -> io::Error {
    io::Error::other(format!(
        "the Parquet data expands past the limit of {MAX_RATIO} times its size; if it is meant to, \
         save it as JSON Lines"
    ))
}
