//! Writes a table as Parquet, one group of rows at a time.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use bugsmith_files::Error;
use bugsmith_records::Row;
use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use super::columns::{Cell, Column};

/// A row group is closed once it holds this much text.
pub(super) const GROUP_BYTES: usize = 64 << 20;
/// A row holds its program's text about this many times: in two prefixes, and in the reference and
/// the evidence.
const PROGRAM_COPIES: usize = 4;

/// Parquet's "definition levels", which say for each row whether its cell has a value.
const ABSENT: i16 = 0;
pub(super) const PRESENT: i16 = 1;

/// A table that is being written.
pub(super) struct Table<'a, W: Write + Send> {
    writer: SerializedFileWriter<W>,
    columns: Vec<&'static Column>,
    /// What messages call the file.
    path: &'a Path,
    row_count: usize,
}

impl<'a, W: Write + Send> Table<'a, W> {
    /// `more_fields` declares the columns that follow the plain ones, in Parquet's own language.
    pub(super) fn new(
        out: W,
        path: &'a Path,
        columns: Vec<&'static Column>,
        more_fields: &str,
    ) -> Result<Self, Error> {
        let mut fields = String::new();
        for Column { name, cell } in &columns {
            fields += &match cell {
                Cell::Text(_) => format!("optional binary {name} (STRING);"),
                Cell::Number(_) => format!("optional int64 {name};"),
                Cell::Flag(_) => format!("optional boolean {name};"),
            };
        }
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .build();
        let writer = parse_message_type(&format!("message instance {{ {fields} {more_fields} }}"))
            .and_then(|schema| {
                SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
            })
            .map_err(write_error(path))?;
        Ok(Self {
            writer,
            columns,
            path,
            row_count: 0,
        })
    }

    /// Writes the plain columns of these `rows`, and has `write_more` write the others.
    pub(super) fn write_group(
        &mut self,
        rows: &[Row],
        write_more: impl FnOnce(&mut SerializedRowGroupWriter<'_, W>) -> Result<(), ParquetError>,
    ) -> Result<(), Error> {
        if rows.is_empty() {
            return Ok(());
        }
        let unwritable = write_error(self.path);
        let mut group = self.writer.next_row_group().map_err(&unwritable)?;
        for column in &self.columns {
            write_plain_column(&mut group, column, rows).map_err(&unwritable)?;
        }
        write_more(&mut group).map_err(&unwritable)?;
        group.close().map_err(&unwritable)?;
        self.row_count += rows.len();
        Ok(())
    }

    /// Returns the number of rows.
    pub(super) fn close(self) -> Result<usize, Error> {
        self.writer.close().map_err(write_error(self.path))?;
        Ok(self.row_count)
    }

    /// Writes a table that has only plain columns, and returns the number of rows.
    pub(super) fn write_all(
        mut self,
        rows: impl Iterator<Item = Result<Row, Error>>,
    ) -> Result<usize, Error> {
        let mut group = Vec::new();
        let mut bytes = 0;
        for row in rows {
            let row = row?;
            bytes += rough_bytes(&row);
            group.push(row);
            if bytes > GROUP_BYTES {
                self.write_group(&group, |_| Ok(()))?;
                group.clear();
                bytes = 0;
            }
        }
        self.write_group(&group, |_| Ok(()))?;
        self.close()
    }
}

/// About how much text a row's plain columns hold.
pub(super) fn rough_bytes(row: &Row) -> usize {
    row.instance.test.len() + PROGRAM_COPIES * row.instance.clean_prompt.len()
}

fn write_plain_column(
    group: &mut SerializedRowGroupWriter<'_, impl Write + Send>,
    column: &Column,
    rows: &[Row],
) -> Result<(), ParquetError> {
    match column.cell {
        Cell::Text(read) => {
            let cells = rows
                .iter()
                .map(|row| read(row).map(|text| ByteArray::from(text.into_bytes())));
            write_column::<ByteArrayType>(group, cells)
        }
        Cell::Number(read) => {
            let cells = rows.iter().map(|row| read(row).map(|number| number as i64));
            write_column::<Int64Type>(group, cells)
        }
        Cell::Flag(read) => write_column::<BoolType>(group, rows.iter().map(read)),
    }
}

/// Writes the group's next column, which must be `optional`.
pub(super) fn write_column<Type: DataType>(
    group: &mut SerializedRowGroupWriter<'_, impl Write + Send>,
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
    write_values::<Type>(group, &values, &levels, None)
}

/// Writes the group's next column. `repetitions` are for a column within a list.
pub(super) fn write_values<Type: DataType>(
    group: &mut SerializedRowGroupWriter<'_, impl Write + Send>,
    values: &[Type::T],
    definitions: &[i16],
    repetitions: Option<&[i16]>,
) -> Result<(), ParquetError> {
    let Some(mut chunk) = group.next_column()? else {
        return Err(ParquetError::General("a column is not declared".to_owned()));
    };
    chunk
        .typed::<Type>()
        .write_batch(values, Some(definitions), repetitions)?;
    chunk.close()
}

fn write_error(path: &Path) -> impl Fn(ParquetError) -> Error + '_ {
    move |cause| Error::writing(path)(io::Error::other(cause))
}
