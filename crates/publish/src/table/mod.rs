//! Writes instances joined with their evidence as one flat table.

mod columns;
mod csv_table;
mod hub_table;
mod parquet_table;

use std::io::Write;
use std::path::Path;

use bugsmith_files::Error;
use bugsmith_messages::Progress;
use bugsmith_records::{Dataset, files};

use self::columns::{EMPTY_IN_A_BARE_FILE, columns_of};
use self::parquet_table::Table;

pub(crate) use self::hub_table::write_hub_table;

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
    out: &mut (dyn Write + Send),
    path: &Path,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    let rows = match format {
        Format::Parquet => {
            Table::new(out, path, columns_of(dataset), "")?.write_all(dataset.rows()?)?
        }
        Format::Csv => csv_table::write(dataset, out, path, progress)?,
    };

    match dataset.manifest() {
        None => progress.warn(&format!(
            "a bare file has no evidence, so {EMPTY_IN_A_BARE_FILE} columns are empty, such as \
             `key`, `family` and `verdict`; a built folder fills them"
        )),
        Some(manifest) if manifest.outputs.contains_key(files::TESTS) => {
            progress.note("the table only names the tests; the rows of --format hub hold them");
        }
        Some(_) => {}
    }
    Ok(rows)
}
