//! Writes the table as CSV that a spreadsheet opens safely.

use std::io::Write;
use std::path::Path;

use bugsmith_files::Error;
use bugsmith_messages::{Progress, counted, thousands};
use bugsmith_records::{Dataset, Row};

use super::columns::{Cell, Column, columns_of};

/// Without this mark, Excel reads the file in the locale's encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The most characters that Excel holds in one cell.
const MAX_CELL_CHARS: usize = 32_767;

/// Returns the number of rows.
pub(super) fn write(
    dataset: &Dataset,
    mut out: impl Write,
    path: &Path,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    out.write_all(BYTE_ORDER_MARK.as_bytes())
        .map_err(Error::writing(path))?;
    let columns = columns_of(dataset);
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    writer
        .write_record(columns.iter().map(|column| column.name))
        .map_err(|cause| write_error(path, cause))?;

    let mut row_count = 0;
    let mut long_cells = 0;
    for row in dataset.rows()? {
        let row = row?;
        let cells: Vec<String> = columns
            .iter()
            .map(|column| cell_text(column, &row))
            .collect();
        long_cells += cells.iter().filter(|cell| is_too_long(cell)).count();
        writer
            .write_record(&cells)
            .map_err(|cause| write_error(path, cause))?;
        row_count += 1;
    }

    if long_cells > 0 {
        progress.warn(&format!(
            "{} longer than the {} characters that Excel holds; Parquet has no such limit",
            counted(long_cells, "cell is", "cells are"),
            thousands(MAX_CELL_CHARS),
        ));
    }
    writer.flush().map_err(Error::writing(path))?;
    Ok(row_count)
}

fn cell_text(column: &Column, row: &Row) -> String {
    let text = match column.cell {
        Cell::Text(read) => read(row).map(escape_formula),
        Cell::Number(read) => read(row).map(|number| number.to_string()),
        Cell::Flag(read) => read(row).map(|flag| flag.to_string()),
    };
    text.unwrap_or_default()
}

/// A leading apostrophe keeps a spreadsheet from evaluating the cell.
fn escape_formula(cell: String) -> String {
    let could_be_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if could_be_formula {
        format!("'{cell}")
    } else {
        cell
    }
}

fn is_too_long(cell: &str) -> bool {
    cell.chars().count() > MAX_CELL_CHARS
}

fn write_error(path: &Path, cause: csv::Error) -> Error {
    Error::writing(path)(cause.into())
}
