//! Writes instances joined with their evidence as one flat table.

mod columns;
mod csv_table;
mod parquet_table;

use std::io::Write;
use std::path::Path;

use bugsmith_records::{Dataset, Error, Progress};

/// The kind of file that [`export`] writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Parquet,
    Csv,
}

/// Writes the table to `out`, which messages call `path`, and returns the number of rows.
pub fn export(
    dataset: &Dataset,
    format: Format,
    out: impl Write + Send,
    path: &Path,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    match format {
        Format::Parquet => parquet_table::write(dataset, out, path),
        Format::Csv => csv_table::write(dataset, out, path, progress),
    }
}
