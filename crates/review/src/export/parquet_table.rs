//! Writes the table as Parquet, one group of rows at a time.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use bugsmith_records::{Dataset, Error, Row};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

use super::columns::{COLUMNS, Cell};

/// A row group is closed once it holds this much text.
const GROUP_BYTES: usize = 64 << 20;
/// A row holds its program's text about this many times: in two prefixes, and in the reference and
/// the evidence.
const PROGRAM_COPIES: usize = 4;

/// Parquet's "definition levels", which say for each row whether its cell has a value.
const ABSENT: i16 = 0;
const PRESENT: i16 = 1;

/// Returns the number of rows.
pub(super) fn write(
    dataset: &Dataset,
    out: impl Write + Send,
    path: &Path,
) -> Result<usize, Error> {
    let mut writer = new_writer(out).map_err(|cause| write_error(path, cause))?;
    let mut rows = dataset.rows()?;
    let mut row_count = 0;
    loop {
        let group = read_group(&mut rows)?;
        if group.is_empty() {
            break;
        }
        write_group(&mut writer, &group).map_err(|cause| write_error(path, cause))?;
        row_count += group.len();
    }
    writer.close().map_err(|cause| write_error(path, cause))?;
    Ok(row_count)
}

fn new_writer<W: Write + Send>(out: W) -> Result<SerializedFileWriter<W>, ParquetError> {
    let mut fields = String::new();
    for column in &COLUMNS {
        let name = column.name;
        fields += &match column.cell {
            Cell::Text(_) => format!("optional binary {name} (STRING);"),
            Cell::Number(_) => format!("optional int64 {name};"),
        };
    }
    let schema = parse_message_type(&format!("message instance {{ {fields} }}"))?;

    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .build();
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
}

/// Takes rows until they fill a group, or there are no more.
fn read_group(rows: &mut impl Iterator<Item = Result<Row, Error>>) -> Result<Vec<Row>, Error> {
    let mut group = Vec::new();
    let mut bytes = 0;
    for row in rows {
        let row = row?;
        bytes += row.instance.test.len() + PROGRAM_COPIES * row.instance.clean_prompt.len();
        group.push(row);
        if bytes > GROUP_BYTES {
            break;
        }
    }
    Ok(group)
}

fn write_group(
    writer: &mut SerializedFileWriter<impl Write + Send>,
    rows: &[Row],
) -> Result<(), ParquetError> {
    let mut group = writer.next_row_group()?;
    for column in &COLUMNS {
        let Some(chunk) = group.next_column()? else {
            break;
        };
        match column.cell {
            Cell::Text(read) => {
                let cells = rows.iter().map(|row| read(row).map(into_byte_array));
                write_column::<ByteArrayType>(chunk, cells)?;
            }
            Cell::Number(read) => {
                let cells = rows.iter().map(|row| read(row).map(|number| number as i64));
                write_column::<Int64Type>(chunk, cells)?;
            }
        }
    }
    group.close()?;
    Ok(())
}

fn write_column<Type: DataType>(
    mut chunk: SerializedColumnWriter<'_>,
    cells: impl Iterator<Item = Option<Type::T>>,
) -> Result<(), ParquetError> {
    let mut values = Vec::new();
    let mut levels = Vec::new();
    for cell in cells {
        match cell {
            Some(value) => {
                values.push(value);
                levels.push(PRESENT);
            }
            None => levels.push(ABSENT),
        }
    }
    chunk
        .typed::<Type>()
        .write_batch(&values, Some(&levels), None)?;
    chunk.close()
}

fn into_byte_array(text: String) -> ByteArray {
    ByteArray::from(text.into_bytes())
}

fn write_error(path: &Path, cause: ParquetError) -> Error {
    Error::writing(path)(io::Error::other(cause))
}
