//! Shares long passes among the cores, so that the page starts quickly on a large data set.

use bugsmith_files::{Error, Line, LineFile};

/// So many threads leave most of a large shared machine alone.
const MAX_WORKERS: usize = 8;

/// How many threads share a scan or a search.
pub(super) fn workers() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_WORKERS))
}

/// Gives each worker one range of the file's bytes, and returns their rows in the file's order.
///
/// `parse` gets each line that is not blank, with the rows that its worker has made so far. It may
/// add a row, change the last one, or do neither.
pub(super) fn scan<T: Send>(
    file: &LineFile,
    parse: impl Fn(&mut Vec<T>, Line<'_>) -> serde_json::Result<()> + Sync,
) -> Result<Vec<T>, Error> {
    let workers = workers();
    let size = file.size()?;
    let parts = workers as u64;
    let ranges = (0..parts).map(|part| size * part / parts..size * (part + 1) / parts);

    let rows_by_part = bugsmith_workers::map(workers, ranges, |bytes| {
        let mut rows = Vec::new();
        file.for_each_line_in(bytes, |line| {
            parse(&mut rows, line).map_err(|cause| file.parse_error(line, &cause))
        })?;
        Ok(rows)
    })?;

    let mut all = Vec::new();
    for mut rows in rows_by_part {
        all.append(&mut rows);
    }
    Ok(all)
}
