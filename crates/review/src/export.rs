//! Instances joined with their evidence, as one flat table.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use bugsmith_records::{Dataset, Error, Evidence, Progress, Row, counted};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

/// A row group is closed once it holds this much text.
const GROUP_BYTES: usize = 64 << 20;
const SPREADSHEET_CELL: usize = 32_767;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Parquet,
    Csv,
}

enum Column {
    Text(fn(&Row) -> Option<String>),
    Number(fn(&Evidence) -> Option<usize>),
}

use Column::{Number, Text};

const COLUMNS: [(&str, Column); 28] = [
    ("task_id", Text(|row| Some(row.instance.task_id.clone()))),
    ("prompt", Text(|row| Some(row.instance.prompt.clone()))),
    (
        "entry_point",
        Text(|row| Some(row.instance.entry_point.clone())),
    ),
    (
        "canonical_solution",
        Text(|row| Some(row.instance.canonical_solution.clone())),
    ),
    ("test", Text(|row| Some(row.instance.test.clone()))),
    (
        "clean_prompt",
        Text(|row| Some(row.instance.clean_prompt.clone())),
    ),
    (
        "buggy_prompt",
        Text(|row| Some(row.instance.buggy_prompt.clone())),
    ),
    (
        "instance_id",
        Text(|row| Some(row.instance.instance_id.clone())),
    ),
    ("key", Text(|row| Some(row.evidence.as_ref()?.key.clone()))),
    ("suffix", Text(Row::suffix)),
    (
        "family",
        Text(|row| Some(row.evidence.as_ref()?.change.family.clone())),
    ),
    (
        "change_from",
        Text(|row| Some(row.evidence.as_ref()?.change.from.clone())),
    ),
    (
        "change_to",
        Text(|row| Some(row.evidence.as_ref()?.change.to.clone())),
    ),
    ("line", Number(|evidence| Some(evidence.position.line))),
    ("column", Number(|evidence| Some(evidence.position.column))),
    (
        "header_line",
        Number(|evidence| Some(evidence.position.header_line)),
    ),
    ("lines", Number(|evidence| Some(evidence.position.lines))),
    ("cut_line", Number(|evidence| Some(evidence.cut_line))),
    (
        "verdict",
        Text(|row| Some(row.evidence.as_ref()?.verdict.to_string())),
    ),
    (
        "failing_test",
        Text(|row| row.evidence.as_ref()?.failing_test.test.clone()),
    ),
    (
        "failing_input",
        Text(|row| row.evidence.as_ref()?.failing_test.input.clone()),
    ),
    (
        "expected",
        Text(|row| row.evidence.as_ref()?.failing_test.expected.clone()),
    ),
    (
        "actual",
        Text(|row| row.evidence.as_ref()?.failing_test.actual.clone()),
    ),
    (
        "message",
        Text(|row| row.evidence.as_ref()?.failing_test.message.clone()),
    ),
    (
        "rejected_id",
        Text(|row| Some(row.evidence.as_ref()?.pair.as_ref()?.rejected_id.clone())),
    ),
    (
        "accepted_id",
        Text(|row| Some(row.evidence.as_ref()?.pair.as_ref()?.accepted_id.clone())),
    ),
    (
        "distance",
        Number(|evidence| evidence.pair.as_ref()?.distance),
    ),
    (
        "tests",
        Text(|row| Some(row.evidence.as_ref()?.pair.as_ref()?.tests.join("\n"))),
    ),
];

/// Writes the table to `out`, which messages call `path`, and returns the number of rows.
pub fn export(
    dataset: &Dataset,
    format: Format,
    out: impl Write + Send,
    path: &Path,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    match format {
        Format::Parquet => to_parquet(dataset, out, path),
        Format::Csv => to_csv(dataset, out, path, progress),
    }
}

fn to_csv(
    dataset: &Dataset,
    mut out: impl Write,
    path: &Path,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    let fault = |cause: csv::Error| Error::writing(path)(cause.into());
    // Without the mark, Excel takes the file for the locale's encoding.
    out.write_all("\u{feff}".as_bytes())
        .map_err(Error::writing(path))?;
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    writer
        .write_record(COLUMNS.iter().map(|(name, _)| name))
        .map_err(fault)?;
    let (mut count, mut long) = (0, 0);
    for row in dataset.rows()? {
        let row = row?;
        let cells = COLUMNS.iter().map(|(_, column)| match column {
            Text(text) => as_text(text(&row).unwrap_or_default()),
            Number(number) => row
                .evidence
                .as_ref()
                .and_then(number)
                .map(|number| number.to_string())
                .unwrap_or_default(),
        });
        writer
            .write_record(
                cells.inspect(|cell| long += usize::from(cell.chars().count() > SPREADSHEET_CELL)),
            )
            .map_err(fault)?;
        count += 1;
    }
    if long > 0 {
        progress.warn(&format!(
            "{} longer than the 32,767 characters that Excel holds; Parquet has no such limit",
            counted(long, "cell is", "cells are")
        ));
    }
    writer.flush().map_err(Error::writing(path))?;
    Ok(count)
}

/// A leading apostrophe keeps a spreadsheet from evaluating the cell.
fn as_text(cell: String) -> String {
    let could_be_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if could_be_formula {
        format!("'{cell}")
    } else {
        cell
    }
}

fn to_parquet(dataset: &Dataset, out: impl Write + Send, path: &Path) -> Result<usize, Error> {
    let fault = |cause: ParquetError| Error::writing(path)(io::Error::other(cause));
    let fields = COLUMNS.iter().map(|(name, column)| match column {
        Text(_) => format!("optional binary {name} (STRING);"),
        Number(_) => format!("optional int64 {name};"),
    });
    let schema = parse_message_type(&format!(
        "message instance {{ {} }}",
        fields.collect::<String>()
    ))
    .map_err(fault)?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .build();
    let mut writer =
        SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties)).map_err(fault)?;
    let (mut group, mut bytes, mut count) = (Vec::new(), 0, 0);
    let mut rows = dataset.rows()?.peekable();
    while let Some(row) = rows.next().transpose()? {
        bytes += row.instance.test.len() + 4 * row.instance.clean_prompt.len();
        count += 1;
        group.push(row);
        if bytes > GROUP_BYTES || rows.peek().is_none() {
            write_group(&mut writer, &group).map_err(fault)?;
            (group, bytes) = (Vec::new(), 0);
        }
    }
    writer.close().map_err(fault)?;
    Ok(count)
}

fn write_group(
    writer: &mut SerializedFileWriter<impl Write + Send>,
    rows: &[Row],
) -> Result<(), ParquetError> {
    /// The values that are there, and for each row whether its value is.
    fn split<T>(cells: impl Iterator<Item = Option<T>>) -> (Vec<T>, Vec<i16>) {
        let mut levels = Vec::new();
        (
            cells
                .inspect(|cell| levels.push(cell.is_some().into()))
                .flatten()
                .collect(),
            levels,
        )
    }
    let mut group = writer.next_row_group()?;
    for (_, column) in &COLUMNS {
        let Some(mut chunk) = group.next_column()? else {
            break;
        };
        match column {
            Text(text) => {
                let (values, levels) = split(
                    rows.iter()
                        .map(|row| text(row).map(|text| ByteArray::from(text.into_bytes()))),
                );
                chunk
                    .typed::<ByteArrayType>()
                    .write_batch(&values, Some(&levels), None)?;
            }
            Number(number) => {
                let (values, levels) = split(rows.iter().map(|row| {
                    row.evidence
                        .as_ref()
                        .and_then(number)
                        .map(|number| number as i64)
                }));
                chunk
                    .typed::<Int64Type>()
                    .write_batch(&values, Some(&levels), None)?;
            }
        }
        chunk.close()?;
    }
    group.close().map(drop)
}
